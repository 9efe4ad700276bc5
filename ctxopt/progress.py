"""The callback through which long work reports its progress, and the units of its messages."""

import math
from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Takes a line that describes the current work, and the share of it that is done."""


def no_progress(message: str, share: float) -> None:
    """The progress callback that shows nothing."""


def duration_text(seconds: float) -> str:
    """Return a length of time for a message, such as `45 s`, `12 min` or `2.5 h`."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def bytes_text(count: float) -> str:
    """Return an amount of memory or disk for a message, such as `540 MB` or `1.5 GB`."""
    if count < 1e9:
        return f"{math.ceil(count / 1e6)} MB"
    return f"{count / 1e9:.1f} GB"
