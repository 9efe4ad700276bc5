"""The keys of a study file that shape its search."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from ctxopt.contexts.windows import WindowShape
from ctxopt.errors import unknown
from ctxopt.ingredients.configuration import ModelSettings
from ctxopt.settings import Duration, OneOrMore, Settings
from ctxopt.training.settings import Training

# min_count is no axis, since all trials are scored on the same items.
TRAINING_AXES = ("dim", "negative", "epochs", "lr", "sample", "model")


class SearchSettings(Settings):
    """The `search` section of a study file."""

    threshold: float = 0.2
    min_pool: int = Field(default=5, ge=0)
    bags: Annotated[list[str], OneOrMore] | None = None
    weights: list[Annotated[float, Field(ge=0, le=1)]] | None = None
    trials: int = Field(default=30, ge=1)
    models: int | None = Field(default=None, ge=1)
    fixed: Annotated[list[str], OneOrMore] | None = None  # settings that `auto` may not choose
    lease: float = Field(default=30.0, gt=0)


class SpaceSettings(ModelSettings):
    """All that a search space and its sampler may depend on."""

    space: str = "bags"
    sampler: str | None = None
    seed: int = Field(default=1, ge=0, lt=2**32)
    budget: Duration | None = None
    search: SearchSettings = Field(default_factory=SearchSettings)
    grid: dict[str, Annotated[list[Any], OneOrMore]] = Field(default={})

    @property
    def needs_all_words(self) -> bool:
        """Whether scoring may fail on a model that lacks the corpus's common words."""
        return False

    @field_validator("grid")
    @classmethod
    def _check_grid(cls, grid: dict[str, list[Any]]) -> dict[str, list[Any]]:
        axes = [*WindowShape.model_fields, *TRAINING_AXES]
        checked = {}
        for axis, values in grid.items():
            if axis not in axes:
                raise unknown("axis", axis, axes, "the grid")
            if not values:
                raise ValueError(f"The axis {axis} has no values.")
            group = Training if axis in TRAINING_AXES else WindowShape
            parsed = [getattr(group.parse({axis: value}, "the grid"), axis) for value in values]
            checked[axis] = list(dict.fromkeys(parsed))
        return checked
