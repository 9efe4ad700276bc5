"""What is known of how a model was made, and of how it scores."""

from dataclasses import dataclass, field, replace
from typing import Any, Self


@dataclass(frozen=True)
class TrainingRecord:
    """What making one table or several cost, and how it went."""

    seconds: float = 0.0
    pairs: int = 0  # of one epoch, before subsampling
    updates: int = 0  # the pairs of all epochs, after subsampling
    # Per pair, by epoch. It is None where subsampling left no pair.
    losses: list[float | None] = field(default_factory=list)
    kernel: str = ""


@dataclass(frozen=True)
class CardScore:
    """One row of the table of scores on a model's card."""

    benchmark: str
    model: str  # a baseline's name, or "" for the model itself
    items: str  # which ones were scored
    score: float | None
    interval: tuple[float, float] | None = None
    gain: float | None = None  # of the model over this baseline
    gain_interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Provenance:
    """The facts on a model's card. None of them is a sentence of the corpus, or a path."""

    configuration: str = ""
    tokens: int = 0  # of the corpus
    training: TrainingRecord = field(default_factory=TrainingRecord)
    licences: dict[str, str] = field(default_factory=dict)  # by pretrained source
    scores: list[CardScore] = field(default_factory=list)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        """Return the object that `dataclasses.asdict` was given."""
        training = TrainingRecord(**fields["training"])
        scores = [CardScore(**score) for score in fields["scores"]]
        return replace(cls(**fields), training=training, scores=scores)
