"""A study's budget of wall time, which counts its creation and all its runs."""

import math
import time

# Models are trained until the first share has passed, so that the last can still be blended. One
# that runs late is given up at the second, and no trial starts after the third.
TRAINING_SHARE, LATE_TRAINING_SHARE, SEARCH_SHARE = 0.88, 0.94, 0.97


class Budget:
    """The budget as one process counts it, from the seconds that were spent before it started.

    Its last `reserved` seconds are for the analysis and the logging, and shares are of the rest.
    """

    def __init__(self, seconds: float | None, spent: float = 0.0, reserved: float = 0.0) -> None:
        self.seconds = seconds or math.inf
        self.reserved = reserved
        self._started = time.monotonic() - spent

    @property
    def is_limited(self) -> bool:
        """Whether the study has a budget at all."""
        return self.seconds < math.inf

    def spent(self) -> float:
        """Return the seconds that have been spent."""
        return time.monotonic() - self._started

    def left(self, share: float = 1.0) -> float:
        """Return the seconds until a share of the budget is spent, which may be negative."""
        return share * (self.seconds - self.reserved) - self.spent()

    def refund(self, seconds: float) -> None:
        """Take back some seconds that were counted as spent."""
        self._started += seconds

    def reserve(self, seconds: float) -> None:
        """Keep at least so many seconds for the end."""
        self.reserved = max(self.reserved, seconds)

    def catch_up(self, other: "Budget") -> None:
        """Count at least as much as spent and as reserved as another count does."""
        self.refund(min(self.spent() - other.spent(), 0))
        self.reserve(other.reserved)
