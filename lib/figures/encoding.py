"""RGBA pixels as an image file: a small one for the site, and a quick one for a live control."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

# A lossless frame above this size is a photo, which a lossy format stores in a fraction of it.
LOSSLESS_BYTES = 90_000


def webp(pixels: np.ndarray, has_images: bool) -> bytes:
    """Lossless, unless the figure holds an image and turns out to be a photo."""
    data = _encoded(pixels, "webp", lossless=True, quality=0, method=1)
    if len(data) > LOSSLESS_BYTES and has_images:
        return _encoded(pixels, "webp", quality=92, method=2)
    return data


def data_url(pixels: np.ndarray, is_photo: bool) -> str:
    """The quickest encoding that keeps lines sharp, or a JPEG for a photo."""
    if is_photo:
        kind, data = "jpeg", _encoded(pixels, "jpeg", quality=92, subsampling=0)
    else:
        kind, data = "webp", _encoded(pixels, "webp", lossless=True, quality=0, method=0)
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _encoded(pixels: np.ndarray, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).convert("RGB").save(file, kind, **options)
    return file.getvalue()
