"""Runs inside Pyodide, to repack its standard library and NumPy for a quick start.

Compiling is most of the time that an import takes, so the modules that pages import are stored as
bytecode. The archives are left uncompressed, since gzip does better on the whole of each.
"""

import importlib
import py_compile
import re
import sys
import zipfile
from pathlib import Path

USUAL_IMPORTS = """
    numpy numpy.linalg numpy.ma numpy.random ast base64 concurrent.futures.thread csv
    dataclasses decimal dis encodings.cp437 html inspect json linecache pkgutil pyodide.ffi random
    shutil signal textwrap threading traceback typing
"""
UNUSED = re.compile(
    r"/(tests|f2py|include|_examples|_pyinstaller)/|\.(pyi|pxd|a|ini|pc)$|/RECORD$"
    r"|^(pydoc_data|_pyrepl|xml|xmlrpc|wsgiref|_pydatetime|_pydecimal|_pyio)\b"
    r"|^encodings/(cp(?!437|1252)|mac_|iso|koi)"
)


def repack(source: str, target: str, imported: set[str]) -> None:
    """Copy an archive without its unused files, and with the imported modules compiled."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in sorted(old.namelist()):
            if UNUSED.search(name):
                continue
            data = old.read(name)
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            if name.endswith(".py") and module in imported:
                name, data = f"{name}c", compiled(name, data)
            new.writestr(zipfile.ZipInfo(name), data)


def compiled(name: str, source: bytes) -> bytes:
    """The contents of a .pyc file that stands in for this source."""
    Path("module.py").write_bytes(source)
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    level = (
        0 if name.startswith(("numpy", "pyodide", "_pyodide")) else 2
    )  # 2 drops docstrings
    py_compile.compile("module.py", "module.pyc", name, True, level, unchecked)
    return Path("module.pyc").read_bytes()


with zipfile.ZipFile("numpy.whl") as wheel:
    wheel.extractall("packages")
sys.path.append(str(Path("packages").resolve()))
for usual in USUAL_IMPORTS.split():
    importlib.import_module(usual)
repack("python_stdlib.zip", "stdlib.zip", set(sys.modules))
repack("numpy.whl", "numpy.zip", set(sys.modules))
