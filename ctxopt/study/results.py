"""What a study found: the fields of `study show --json`. A score of None is missing."""

from dataclasses import asdict, dataclass, field
from typing import Any

GAIN_SHOWN, NO_GAIN_SHOWN, BELOW_BASELINE = "gain shown", "no gain shown", "below the baseline"


@dataclass(frozen=True)
class Comparison:
    """The fold winners against the baseline that each development half chose."""

    held_out: float
    gain: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class TargetResult:
    """The result for one target. docs/method.md defines its figures."""

    target: str
    benchmark: str
    scored: int  # items, of `total`
    total: int
    trainings: int  # that its searches asked for
    # The best of those on all items, as its contexts and its own settings. Its score is optimistic.
    recommended: str | None = None
    recommended_training: dict[str, Any] = field(default_factory=dict)
    recommended_score: float | None = None
    fold_winners: list[str] = field(default_factory=list)
    pools: list[str] = field(default_factory=list)
    held_out: float | None = None  # estimates the search
    baselines: dict[str, float | None] = field(default_factory=dict)  # their held-out scores
    fold_baselines: list[str] = field(default_factory=list)  # what `gain` is taken against
    gain: float | None = None
    interval: tuple[float, float] | None = None
    verdict: str | None = None
    reseeded: Comparison | None = None

    @property
    def recommended_text(self) -> str:
        """The text of the recommended configuration, or "" if there is none."""
        settings = [f"{key}={value}" for key, value in sorted(self.recommended_training.items())]
        return " ".join([self.recommended or "", *settings])


@dataclass(frozen=True)
class StudyResult:
    """The result of a study, with a TargetResult for each target."""

    name: str
    finished: bool
    trainings: int
    training_seconds: float
    results: list[TargetResult]
    failed: dict[str, str]  # the reason, by configuration
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        """Return the result as dicts and lists, as `study show --json` prints it."""
        return asdict(self)
