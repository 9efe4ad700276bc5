"""The settings of a study, as a study file holds them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BeforeValidator, Field, field_validator, model_validator

from ctxopt.contexts.source import ContextSettings
from ctxopt.contexts.windows import Window
from ctxopt.corpus.reading import Reading
from ctxopt.errors import CtxoptError, unknown
from ctxopt.evaluation.loading import BenchmarkFile
from ctxopt.files import reading
from ctxopt.settings import OneOrMore, Settings, apply_overrides
from ctxopt.training.settings import Training

SIBLINGS = ("baselines", "reseeds")
SAMPLERS = {
    "bags": ("beam", "greedy", "persistent", "exhaustive", "guided", "tpe", "random"),
    "windows": ("grid", "tpe", "random"),
}
TRAINING_AXES = ("dim", "negative", "epochs", "lr", "sample", "model")
PAPER_GRID: dict[str, list[Any]] = {
    "size": [1, 2, 5, 10],
    "weighting": ["linear", "sqrt"],
    "position": ["left", "right", "symmetric"],
    "cross": ["no", "yes"],
    "stop": ["keep", "remove"],
}
PathText = Annotated[str, BeforeValidator(lambda p: str(p) if isinstance(p, Path) else p)]


class SearchSettings(Settings):
    threshold: float = 0.2
    min_pool: int = Field(default=5, ge=0)
    bags: Annotated[list[str], OneOrMore] | None = None
    weights: list[Annotated[float, Field(ge=0, le=1)]] | None = None
    trials: int = Field(default=30, ge=1)
    lease: float = Field(default=30.0, gt=0)


class EvaluationSettings(Settings):
    test: BenchmarkFile | None = None
    baselines: Annotated[list[str], OneOrMore] | None = None
    baseline_sizes: Annotated[list[int], OneOrMore, Field(min_length=1)] = Field(default=[2])
    reseeds: int = Field(default=0, ge=0)


class StudySettings(Settings):
    name: str
    corpus: Annotated[list[PathText], OneOrMore, Field(min_length=1)]
    benchmarks: Annotated[list[BenchmarkFile], OneOrMore] = Field(default=[])
    objective: str | None = None
    targets: Annotated[list[str], OneOrMore, Field(min_length=1)] = Field(default=["all"])
    space: Literal["bags", "windows"] = "bags"
    sampler: str | None = None
    seed: int = Field(default=1, ge=0, lt=2**32)
    reading: Reading = Field(default_factory=Reading)
    contexts: ContextSettings = Field(default_factory=ContextSettings)
    training: Training = Field(default_factory=Training)
    search: SearchSettings = Field(default_factory=SearchSettings)
    grid: dict[str, Annotated[list[Any], OneOrMore]] = Field(default={})
    evaluation: EvaluationSettings = Field(default_factory=EvaluationSettings)

    @property
    def sampler_name(self) -> str:
        return self.sampler or SAMPLERS[self.space][0]

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not (name.strip() and name.isprintable() and len(name) <= 200):
            raise ValueError(f"A name is 1 to 200 printable characters, not {name!r}.")
        if name.endswith(tuple(f"-{sibling}" for sibling in SIBLINGS)):
            raise ValueError(f"The ending of {name!r} is kept for a study's sibling studies.")
        return name

    @field_validator("grid")
    @classmethod
    def _check_grid(cls, grid: dict[str, list[Any]]) -> dict[str, list[Any]]:
        checked = {}
        for axis, values in grid.items():
            if axis not in (*PAPER_GRID, *TRAINING_AXES):
                raise unknown("axis", axis, [*PAPER_GRID, *TRAINING_AXES], "the grid")
            if not values:
                raise ValueError(f"The axis {axis} has no values.")
            model = Window if axis in PAPER_GRID else Training
            parsed = (getattr(model.parse({axis: value}, "the grid"), axis) for value in values)
            checked[axis] = list(dict.fromkeys(parsed))
        return checked

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.sampler_name not in SAMPLERS[self.space]:
            raise unknown(f"sampler for {self.space}", self.sampler_name, SAMPLERS[self.space])
        if not self.benchmarks and not self.objective:
            raise ValueError("A study needs a benchmark (--benchmark) or an objective.")
        if self.evaluation.test and self.objective:
            raise ValueError("evaluation.test goes with a benchmark that steers, not an objective.")
        if self.space == "bags" and self.grid:
            raise ValueError('A grid needs space = "windows".')
        if self.space == "windows" and (self.search.bags or self.search.weights):
            raise ValueError('search.bags and search.weights need space = "bags".')
        if self.space == "bags" and self.training.model == "cbow":
            raise ValueError('The model cbow needs space = "windows".')
        if self.search.weights and self.sampler_name not in ("tpe", "random"):
            raise ValueError("Weights are searched by the samplers tpe and random.")
        if self.search.weights and not any(self.search.weights):
            raise ValueError("search.weights needs a weight above 0.")
        return self


def load_settings(file: Path | None, overrides: Mapping[str, Any]) -> StudySettings:
    """Read a study file, if any. `overrides` has dotted keys, and wins over the file."""
    document: dict[str, Any] = {}
    if file is not None:
        with reading(file, "utf-8") as text:
            try:
                document = {"name": file.stem} | tomllib.loads(text.read())
            except tomllib.TOMLDecodeError as error:
                raise CtxoptError(f"{file} is not valid TOML: {error}.") from None
    apply_overrides(document, overrides)
    if "seed" in document and isinstance(document.setdefault("training", {}), dict):
        document["training"].setdefault("seed", document["seed"])
    return StudySettings.parse(document, str(file or "the study's settings"))


def as_toml(settings: StudySettings) -> str:
    """Return a study file that gives these settings again."""
    return tomli_w.dumps(settings.model_dump(exclude_none=True))
