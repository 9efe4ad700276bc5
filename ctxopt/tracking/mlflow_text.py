"""Fits a user's names and texts into what MLflow takes."""

import re
import zlib

MAX_VALUE_LENGTH = 6000  # of a parameter, and so of a tag, which takes more


def safe_name(name: str, unsafe: str, max_length: int) -> str:
    """Return a name cut to a length, with `_` for each match of the pattern `unsafe`.

    A name that this changes gets a checksum, so that different ones stay different.
    """
    safe = re.sub(unsafe, "_", name)[:max_length]
    return name if safe == name else f"{safe}-{zlib.crc32(name.encode()):08x}"
