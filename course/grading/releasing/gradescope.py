"""Write a lab's autograder package, in the form that Gradescope specifies."""

import io
import sys
import zipfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from course.grading.running import autograder
from course.grading.running.grader import Key
from course.grading.running.sandbox import OWN_PACKAGES

SCRIPTS = Path(__file__).with_name("scripts")
# What `lib` and the grader import.
REQUIREMENTS = [
    "anywidget",
    "ipython",
    "ipywidgets",
    "markdown-it-py",
    "matplotlib",
    "mdit-py-plugins",
    "numpy",
    "pandas",
    "psutil",
    "scikit-learn",
    "scipy",
    "threadpoolctl",
]


def package(
    name: str, key: Key, site: str = "", variants: autograder.Variants = ()
) -> bytes:
    """The zip to upload. It pins this Python and its packages, and holds no dates."""
    texts = {
        autograder.KEY_FILE: autograder.key_text(name, key, site, variants),
        "python-version.txt": "{}.{}\n".format(*sys.version_info),
        "requirements.txt": "".join(f"{one}=={version(one)}\n" for one in REQUIREMENTS),
        # Read as text, since a checkout on Windows may have line ends that bash refuses.
        **{script.name: script.read_text("utf-8") for script in SCRIPTS.iterdir()},
    }
    files = {path: text.encode() for path, text in texts.items()} | dict(_code())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in sorted(files.items()):
            entry = zipfile.ZipInfo(path)
            entry.create_system = 3  # Unix, or a zip made on Windows would lose the mode
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _code() -> Iterator[tuple[str, bytes]]:
    for name, patterns in {"lib": ["**/*"], "course": ["*.py", "grading/**/*.py"]}.items():
        root = OWN_PACKAGES[name]
        for path in (path for pattern in patterns for path in root.glob(pattern)):
            if path.is_file() and "__pycache__" not in path.parts:
                yield f"code/{name}/{path.relative_to(root).as_posix()}", path.read_bytes()
