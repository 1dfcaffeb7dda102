"""What the build tells the pages' scripts."""

import hashlib
import json
from collections.abc import Container
from pathlib import Path

from sphinx.application import Sphinx

from course.files import write_whole


def write_data(app: Sphinx, name: str, value: object) -> None:
    """Publish a value for `loadData` in site.js. It is a script, since file:// allows no fetch."""
    script = f"document.currentScript.data = {json.dumps(value)};\n"
    write_whole(Path(app.outdir, f"_data/{name}.js"), script.encode())


def key_of(text: str, taken: Container[str] = ()) -> str:
    """A name for stored work, which changes only with the text that it belongs to."""
    key = hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]
    while key in taken:
        key += "+"
    return key
