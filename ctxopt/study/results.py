"""What a study found: the fields of `study show --json`. A score of None is missing."""

from dataclasses import asdict, dataclass, field
from typing import Any

GAIN_SHOWN, NO_GAIN_SHOWN, BELOW_BASELINE = "gain shown", "no gain shown", "below the baseline"
SEARCH_SOURCE = "search"
# By the method of a target's split.
CHOSEN_BY = {"drawn": "held-out halves", "given": "development file", "none": "all items"}
CHOSEN_BY_TEST = "test file"  # where that shows the development file's choice to be clearly worse


@dataclass(frozen=True)
class Comparison:
    """A procedure's held-out score, and its gain over another's."""

    held_out: float
    gain: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Versus:
    """The answer against one baseline, on held-out items."""

    gain: float
    interval: tuple[float, float]
    verdict: str
    covered: int | None  # the items whose words the baseline has; None for a user's function
    # The baseline's own held-out score, and its interval, which a result of format 2 lacks.
    held_out: float | None = None
    held_out_interval: tuple[float, float] | None = None
    configuration: str | None = None  # its choice from all the items, if it can be exported


@dataclass(frozen=True)
class Step:
    """One step on the way from a baseline, which is the first, to an answer."""

    name: str
    held_out: float
    gain: float  # over the step before


@dataclass(frozen=True)
class Answer:
    """The configuration to use for a target, which `export` saves."""

    configuration: str
    full_configuration: str  # with the study's settings written in, for `train --contexts`
    source: str  # SEARCH_SOURCE, or the name of a baseline
    held_out: float | None  # None if nothing was held out
    interval: tuple[float, float] | None  # of that. A result of format 2 has none.
    score: float | None  # on all the items that chose it, and so too high
    covered: int | None  # the items whose words it has; None for a user's function
    chosen_by: str  # the scores that decided between the search and the baselines
    provisional: bool  # whether the study has yet to finish
    versus: dict[str, Versus]
    steps: list[Step] = field(default_factory=list)  # where its gain came from, in `auto`


@dataclass(frozen=True)
class TargetResult:
    """The result for one target. docs/method.md defines its figures."""

    target: str
    benchmark: str
    scored: int  # items, of `total`
    total: int
    trainings: int  # that its searches asked for
    search_best: str | None = None  # the best of those on all items; a baseline may beat it
    fold_winners: list[str] = field(default_factory=list)
    pools: list[str] = field(default_factory=list)
    held_out: float | None = None  # estimates the search
    baselines: dict[str, float | None] = field(default_factory=dict)  # their held-out scores
    fold_baselines: list[str] = field(default_factory=list)  # what `gain` is taken against
    comparator: float | None = None  # their held-out score
    gain: float | None = None
    interval: tuple[float, float] | None = None
    verdict: str | None = None
    reseeded: Comparison | None = None
    answer: Answer | None = None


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
