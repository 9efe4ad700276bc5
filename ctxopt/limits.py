"""The limits on new settings and options, which `docs/limits.md` lists.

They are checked where a setting enters, and not by its class, since the classes also read stored
studies, which an earlier release may have let past them.
"""

import math
from collections.abc import Iterable

from ctxopt.errors import CtxoptError

# The least and the greatest value of a setting, or of a count of something.
LIMITS: dict[str, tuple[float, float]] = {
    "training.epochs": (1, 1_000_000),
    "training.lr": (1e-6, math.inf),  # one that is too high diverges, which the trainer reports
    "training.sample": (0, 1),
    "training.min_count": (1, 10**9),
    "training.seed": (0, 2**64 - 1),
    "search.min_pool": (0, 1000),
    "search.trials": (1, 10_000),
    "search.models": (1, 1000),
    "search.lease": (0.1, 86_400),
    "evaluation.reseeds": (0, 100),
    "--workers": (0, 1024),
    "--max-trials": (0, 10**9),
    "the number of targets": (0, 200),
    "the number of baselines": (0, 200),
    "the number of baseline sizes": (0, 100),
    "the number of search weights": (0, 100),
    "the number of values on an axis": (0, 1000),
    "the number of cells in a grid": (0, 10_000),
    "the number of models in a blend": (0, 32),
    "the number of patterns": (0, 10_000),
    "the number of words in a pattern": (0, 100),
}

Amounts = Iterable[tuple[str, float]]
"""Some names in LIMITS, each with a value."""


def check_limits(amounts: Amounts) -> None:
    """Refuse the first value that is past its limit."""
    for name, value in amounts:
        least, greatest = LIMITS[name]
        if not value >= least:
            raise CtxoptError(f"The least that {name} can be is {least:,}, not {value:,}.")
        if value > greatest:
            raise CtxoptError(f"The most that {name} can be is {greatest:,}, not {value:,}.")
