"""A configuration, which is what one trial scores, and its canonical text.

    amod+conj                                        one model on these contexts
    deps-all negative=40 unit=lemma                  with settings of its own
    word2vec                                         a named model
    deps-all weight=2 & window:size=2 whiten=0.25    a blend, then post-processing of the whole

Texts that mean the same are parsed to equal objects, whose `text` is the canonical one.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from pydantic import Field

from ctxopt.contexts.context import Context
from ctxopt.contexts.kinds import parse_context
from ctxopt.contexts.schemes import BAGS
from ctxopt.corpus.settings import Reading, Unit
from ctxopt.errors import CtxoptError, unknown
from ctxopt.settings import Settings
from ctxopt.training.settings import Training

# A setting starts after white space, unless that follows the comma or colon of a window.
_BEFORE_A_SETTING = re.compile(r"(?<![,:\s])\s+(?=\w+=)")


class ModelSettings(Training):
    """The settings that one model of a configuration may have of its own."""

    unit: Unit = "form"
    subsample: Literal["pairs"] | None = None  # for windows, which otherwise subsample tokens


class PostProcessing(Settings):
    """What is done to the trained vectors. `whiten=0` only centres them."""

    whiten: float | None = Field(default=None, ge=0, le=1)


class _Weight(Settings):
    weight: float = Field(default=1.0, ge=1e-6, le=1e6)


@dataclass(frozen=True)
class Model:
    """One training: its contexts, and the settings in which it differs from the study."""

    contexts: Context
    own_settings: tuple[tuple[str, Any], ...] = ()  # sorted by key

    @property
    def text(self) -> str:
        """The canonical text."""
        name, settings = self.contexts.text, self.own_settings
        for model_name, named in NAMED_MODELS.items():
            if self.contexts == named.contexts and set(named.own_settings) <= set(settings):
                name = model_name
                settings = tuple(each for each in settings if each not in named.own_settings)
        return " ".join([name, *(f"{key}={value}" for key, value in settings)])

    @property
    def subsamples_pairs(self) -> bool:
        """Whether windows are formed before subsampling."""
        return ("subsample", "pairs") in self.own_settings

    @property
    def supports_cbow(self) -> bool:
        """Whether CBOW can be trained on these contexts."""
        return self.contexts.supports_cbow and not self.subsamples_pairs

    def with_settings(self, settings: Mapping[str, Any]) -> "Model":
        """Return the model with these settings added to its own, or in their place."""
        merged = {**dict(self.own_settings), **settings}
        return Model(self.contexts, tuple(sorted(merged.items())))

    def training(self, base: Training) -> Training:
        """Return `base` with this model's own training settings."""
        own = {key: value for key, value in self.own_settings if key in Training.model_fields}
        return base.model_copy(update=own)

    def reading(self, base: Reading) -> Reading:
        """Return `base` with this model's own unit."""
        return base.model_copy(update={"unit": dict(self.own_settings).get("unit", base.unit)})


# The defaults of gensim's Word2Vec, whose window is linear too.
_WORD2VEC = Model(parse_context("window:size=5")).with_settings(
    {"dim": 100, "negative": 5, "epochs": 5, "lr": 0.025, "sample": 1e-3, "min_count": 5}
)
NAMED_MODELS = {
    "word2vec": _WORD2VEC.with_settings({"model": "cbow"}),
    "word2vec-sg": _WORD2VEC.with_settings({"model": "sgns"}),
}


@dataclass(frozen=True)
class Configuration:
    """One model or a weighted blend of several, with post-processing."""

    members: tuple[tuple[Model, float], ...]  # sorted by text; the least weight is 1
    post_processing: PostProcessing = field(default_factory=PostProcessing)

    @classmethod
    def of(cls, contexts: Context, settings: Mapping[str, Any] | None = None) -> "Configuration":
        """Return the configuration of one model."""
        return cls.blend({Model(contexts).with_settings(settings or {}): 1.0})

    @classmethod
    def blend(cls, weights: Mapping[Model, float]) -> "Configuration":
        """Return the blend of some models. Only the ratios of their weights matter."""
        least = min(weights.values())
        models = sorted(weights, key=lambda model: model.text)
        return cls(tuple((model, float(f"{weights[model] / least:g}")) for model in models))

    @cached_property
    def text(self) -> str:
        """The canonical text, which `parse_configuration` turns into an equal object."""
        members = [
            model.text if weight == 1 else f"{model.text} weight={weight:g}"
            for model, weight in self.members
        ]
        steps = self.post_processing.model_dump(exclude_none=True)
        return " ".join([" & ".join(members), *(f"{key}={steps[key]:g}" for key in steps)])

    def __str__(self) -> str:
        return self.text

    @property
    def models(self) -> list[Model]:
        """The models to train."""
        return [model for model, _ in self.members]

    @property
    def shares(self) -> dict[Model, float]:
        """Each model's share of the whole weight."""
        total = sum(weight for _, weight in self.members)
        return {model: weight / total for model, weight in self.members}

    @property
    def is_plain(self) -> bool:
        """Whether this is one model without post-processing."""
        return len(self.members) == 1 and self.post_processing.whiten is None

    @property
    def model(self) -> Model:
        """The model of a plain configuration. Any other is refused."""
        if not self.is_plain:
            raise CtxoptError(f"This needs a single model without whitening, not {self.text!r}.")
        return self.members[0][0]

    @property
    def contexts_text(self) -> str:
        """A plain configuration's text without its settings, and any other's whole text."""
        return self.model.contexts.text if self.is_plain else self.text

    @property
    def own_settings(self) -> dict[str, Any]:
        """The settings that `contexts_text` leaves out."""
        return dict(self.model.own_settings) if self.is_plain else {}

    def dim(self, base: Training) -> int:
        """Return the dimensions of its vectors, which are those of all its models together."""
        return sum(model.training(base).dim for model in self.models)

    def whitened(self, whiten: float | None) -> "Configuration":
        """Return the same models with this post-processing."""
        return replace(self, post_processing=PostProcessing(whiten=whiten))

    def with_settings(self, settings: Mapping[str, Any]) -> "Configuration":
        """Return the configuration with these settings in each of its models."""
        return self.with_models(lambda model: model.with_settings(settings))

    def with_models(self, change: Callable[[Model], Model]) -> "Configuration":
        """Return the configuration with each of its models changed."""
        weights: dict[Model, float] = {}
        for model, weight in self.members:
            changed = change(model)
            weights[changed] = weights.get(changed, 0) + weight
        return replace(Configuration.blend(weights), post_processing=self.post_processing)


def parse_configuration(text: str, bags: Collection[str] = BAGS) -> Configuration:
    """Return the configuration that a text names. `bags` are the names in the table of bags."""
    place = f"the configuration {text!r}"
    weights: dict[Model, float] = {}
    steps: dict[str, str] = {}
    for member in text.split("&"):
        if steps:
            raise CtxoptError(
                f"{', '.join(steps)} applies to the whole blend, so write it last in {place}."
            )
        contexts, *assignments = _BEFORE_A_SETTING.split(member.strip())
        given = _parse_assignments(assignments, place)
        steps = _select(given, PostProcessing)
        own = ModelSettings.parse(_select(given, ModelSettings), place)
        if contexts in NAMED_MODELS and contexts not in bags:
            model = NAMED_MODELS[contexts]
        else:
            model = Model(parse_context(contexts, bags))
        model = model.with_settings(own.model_dump(exclude_unset=True))
        weight = _Weight.parse(_select(given, _Weight), place).weight
        weights[model] = weights.get(model, 0) + weight
    post_processing = PostProcessing.parse(steps, place)
    return replace(Configuration.blend(weights), post_processing=post_processing)


def _parse_assignments(assignments: list[str], place: str) -> dict[str, str]:
    known = [*ModelSettings.model_fields, *_Weight.model_fields, *PostProcessing.model_fields]
    given = {}
    for assignment in assignments:
        key, _, value = assignment.partition("=")
        if key not in known:
            raise unknown("setting", key, known, place)
        if key in given:
            raise CtxoptError(f"The setting {key} stands twice in {place}.")
        given[key] = value
    return given


def _select(given: Mapping[str, str], group: type[Settings]) -> dict[str, str]:
    return {key: value for key, value in given.items() if key in group.model_fields}
