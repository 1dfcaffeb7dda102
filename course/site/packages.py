"""Fetch the browser's locked packages, and prepare them once in the user's cache.

Deno checks the npm packages against `deno.lock`, and pip checks NumPy against `requirements.txt`.
"""

import gzip
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from deno import find_deno_bin
from filelock import FileLock
from platformdirs import user_cache_path

from course.errors import CourseError

BROWSER = Path(__file__).parent / "browser"
PACKING = BROWSER / "packing"
WHEEL_TAGS = "--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"


def bundled_scripts() -> Path:
    """A folder with each of `browser/vendor/*.js`, bundled with the packages that it imports."""
    entries = sorted((BROWSER / "vendor").glob("*.js"))

    def bundle(folder: Path) -> None:
        _deno("bundle", "--platform=browser", "--minify", f"--outdir={folder}", *entries)

    return _cached("scripts", [BROWSER / "deno.lock", *entries], bundle)


def disk_script() -> Path:
    """`browser/disk.js` with all that it imports, as one plain script."""

    def bundle(folder: Path) -> None:
        options = "--platform=browser", "--format=iife", "--minify"
        _deno("bundle", *options, f"--outdir={folder}", BROWSER / "disk.js")

    sources = [*sorted(BROWSER.glob("*.js")), *sorted(BROWSER.glob("features/*.js"))]
    return _cached("reading-script", sources, bundle) / "disk.js"


def fonts() -> Path:
    """A folder with the typefaces, cut by script, and the `fonts.css` that declares them."""
    script = PACKING / "fonts.js"

    def gather(folder: Path) -> None:
        _deno("install")
        _deno("run", "--allow-read", f"--allow-write={folder}", script, folder)

    return _cached("fonts", [BROWSER / "deno.lock", script], gather)


def packed_python() -> Path:
    """A folder with Pyodide, its standard library and NumPy, each gzipped."""

    def pack(folder: Path) -> None:
        options = (
            "--quiet",
            "--no-deps",
            "--only-binary=:all:",
            "--require-hashes",
            *WHEEL_TAGS,
        )
        wanted = PACKING / "requirements.txt"
        _run(sys.executable, "-m", "pip", "download", *options, "-r", wanted, "-d", folder)
        (wheel,) = folder.iterdir()
        _deno(
            "run",
            "--allow-read",
            "--allow-env",
            f"--allow-write={folder}",
            PACKING / "pack.js",
            wheel,
            folder,
        )
        wheel.unlink()
        for path in list(folder.iterdir()):
            Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
            path.unlink()

    return _cached("python", [BROWSER / "deno.lock", *sorted(PACKING.glob("*.*"))], pack)


def _cached(name: str, inputs: Iterable[Path], make: Callable[[Path], None]) -> Path:
    """The folder that `make` fills, made again only when one of the inputs changes."""
    digest = hashlib.sha256(
        b"".join(path.name.encode() + path.read_bytes() for path in inputs)
    )
    cache = user_cache_path("unsupervised-course", ensure_exists=True)
    folder = cache / f"{name}-{digest.hexdigest()[:16]}"
    with FileLock(cache / f"{name}.lock"):
        if not folder.exists():
            print(f"Preparing the {name} for the browser, once, into {cache}", flush=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                (unfinished := Path(scratch, name)).mkdir()
                make(unfinished)
                unfinished.rename(folder)
    return folder


def _deno(command: str, *arguments: str | Path) -> None:
    _run(
        find_deno_bin(),
        command,
        "--frozen",
        f"--config={BROWSER / 'deno.json'}",
        *arguments,
    )


def _run(*command: str | Path) -> None:
    quiet = {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1"}
    result = subprocess.run(
        command,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | quiet,
    )
    if result.returncode:
        raise CourseError(
            "The packages for the browser could not be prepared. The first build "
            f"needs to reach PyPI and npm.\n{result.stderr[-3000:]}"
        )
