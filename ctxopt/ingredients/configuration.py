"""A configuration, which is what one trial scores, and its canonical text.

    amod+conj                                        one training on these contexts
    deps-all negative=40 unit=lemma                  with settings of its own
    word2vec                                         a named model
    deps-all weight=2 & window:size=2 whiten=0.25    a blend, then post-processing of the whole

Texts that mean the same are parsed to equal objects, whose `text` is the canonical one.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, field_validator

from ctxopt.contexts.schemes import BAGS
from ctxopt.errors import CtxoptError, unknown
from ctxopt.ingredients.corpora import MAX_CUT, BaseSettings
from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.ingredients.kinds import parse_ingredient
from ctxopt.settings import OneOrMore, PathText, Settings

# A setting starts after white space, unless that follows the comma or colon of a window.
_BEFORE_A_SETTING = re.compile(r"(?<![,:\s])\s+(?=\w+=)")


class PostProcessing(Settings):
    """What is done to the whole. `whiten=0` only centres it, and `max_dim` cuts it by PCA.

    `spread` comes last: see `embedder/spreading.py`.
    """

    whiten: float | None = Field(default=None, ge=0, le=1)
    max_dim: int | None = Field(default=None, ge=1, le=MAX_CUT)
    spread: float | None = Field(default=None, ge=0, le=4)

    @field_validator("spread")
    @classmethod
    def _none_for_zero(cls, spread: float | None) -> float | None:
        return spread or None


class _Weight(Settings):
    weight: float = Field(default=1.0, ge=1e-6, le=1e6)


@dataclass(frozen=True)
class Configuration:
    """One ingredient or a weighted blend of several, with post-processing."""

    members: tuple[tuple[Ingredient, float], ...]  # sorted by text; the least weight is 1
    post_processing: PostProcessing = field(default_factory=PostProcessing)

    @classmethod
    def blend(cls, weights: Mapping[Ingredient, float]) -> "Configuration":
        """Return the blend of some ingredients. Only the ratios of their weights matter."""
        least = min(weights.values())
        ordered = sorted(weights, key=lambda ingredient: ingredient.text)
        return cls(tuple((each, float(f"{weights[each] / least:g}")) for each in ordered))

    @cached_property
    def text(self) -> str:
        """The canonical text, which `parse_configuration` turns into an equal object."""
        members = [
            ingredient.text if weight == 1 else f"{ingredient.text} weight={weight:g}"
            for ingredient, weight in self.members
        ]
        steps = self.post_processing.model_dump(exclude_none=True)
        return " ".join([" & ".join(members), *(f"{key}={steps[key]:g}" for key in steps)])

    def __str__(self) -> str:
        return self.text

    @property
    def ingredients(self) -> list[Ingredient]:
        """The ingredients, without their weights."""
        return [ingredient for ingredient, _ in self.members]

    @property
    def shares(self) -> dict[Ingredient, float]:
        """Each ingredient's share of the whole weight."""
        total = sum(weight for _, weight in self.members)
        return {ingredient: weight / total for ingredient, weight in self.members}

    @property
    def version(self) -> int:
        """The highest of its ingredients' versions."""
        return max(ingredient.version for ingredient in self.ingredients)

    @property
    def can_be_exported(self) -> bool:
        """Whether it makes a model, and is more than a baseline."""
        return all(ingredient.has_table for ingredient in self.ingredients)

    @property
    def is_for_search(self) -> bool:
        """Whether it is put together for finding documents."""
        return any(ingredient.is_for_search for ingredient in self.ingredients)

    @property
    def is_single(self) -> bool:
        """Whether this is one ingredient without whitening or spreading. It may be cut."""
        steps = self.post_processing
        return len(self.members) == 1 and steps.whiten is None and steps.spread is None

    @property
    def is_plain(self) -> bool:
        """Whether this is one ingredient without any post-processing."""
        return self.is_single and self.post_processing.max_dim is None

    @property
    def ingredient(self) -> Ingredient:
        """The ingredient of a single one. Any other configuration is refused."""
        if not self.is_single:
            raise CtxoptError(
                f"This needs a single model without whitening or spreading, not {self.text!r}."
            )
        return self.members[0][0]

    @property
    def contexts_text(self) -> str:
        """A plain configuration's text without its settings, and any other's whole text."""
        return self.ingredient.name if self.is_plain else self.text

    @property
    def own_settings(self) -> dict[str, Any]:
        """The settings that `contexts_text` leaves out."""
        return dict(self.ingredient.own_settings) if self.is_plain else {}

    def width(self, base: BaseSettings) -> int | None:
        """Return its dimensions before any cut, or None if only a built table can tell."""
        dims = [ingredient.width(base) for ingredient in self.ingredients]
        return None if None in dims else sum(filter(None, dims))

    def whitened(self, whiten: float | None, spread: float | None = None) -> "Configuration":
        """Return the same blend with this whitening and spreading."""
        steps = PostProcessing(whiten=whiten, max_dim=self.post_processing.max_dim, spread=spread)
        return replace(self, post_processing=steps)

    def cut(self, max_dim: int | None, base: BaseSettings) -> "Configuration":
        """Return it with at most so many dimensions. A limit that cuts nothing is not written."""
        steps, width = self.post_processing, self.width(base)
        if max_dim is None or width == 0:
            return self
        if max_dim >= min(filter(None, [steps.max_dim, width, max_dim + 1])):
            return self
        return replace(self, post_processing=steps.model_copy(update={"max_dim": max_dim}))

    def completed(self, base: BaseSettings) -> "Configuration":
        """Return it with the base settings written in, so that its text alone builds the same."""
        return self.changed(lambda ingredient: ingredient.completed(base)).cut(base.max_dim, base)

    def pinned(self) -> "Configuration":
        """Return it with the present revision of each pretrained source."""
        return self.changed(lambda ingredient: ingredient.pinned())

    def with_settings(self, settings: Mapping[str, Any]) -> "Configuration":
        """Return the configuration with these settings in each ingredient that has them."""
        return self.changed(lambda ingredient: ingredient.with_settings(settings))

    def changed(self, change: Callable[[Ingredient], Ingredient]) -> "Configuration":
        """Return the configuration with each of its ingredients changed."""
        weights: dict[Ingredient, float] = {}
        for ingredient, weight in self.members:
            changed = change(ingredient)
            weights[changed] = weights.get(changed, 0) + weight
        return replace(Configuration.blend(weights), post_processing=self.post_processing)


class ModelSettings(BaseSettings):
    """The base settings, with which a configuration's text is read."""

    pretrained: Annotated[list[PathText], OneOrMore] = Field(default=[])  # sources for `auto`

    def configuration(self, text: str) -> Configuration:
        """Parse the text of a configuration, with these settings' table of bags."""
        return parse_configuration(text, self.contexts.bag_names)


def parse_configuration(text: str, bags: Collection[str] = BAGS) -> Configuration:
    """Return the configuration that a text names. `bags` are the names in the table of bags."""
    place = f"the configuration {text!r}"
    weights: dict[Ingredient, float] = {}
    steps: dict[str, str] = {}
    for member in text.split("&"):
        if steps:
            raise CtxoptError(
                f"{', '.join(steps)} applies to the whole blend, so write it last in {place}."
            )
        name, *assignments = _BEFORE_A_SETTING.split(member.strip())
        ingredient = parse_ingredient(name, bags)
        given = _parse_assignments(assignments, ingredient.settings_type, place)
        steps = _select(given, PostProcessing)
        own = ingredient.settings_type.parse(_select(given, ingredient.settings_type), place)
        ingredient = ingredient.with_settings(own.model_dump(exclude_unset=True))
        weight = _Weight.parse(_select(given, _Weight), place).weight
        weights[ingredient] = weights.get(ingredient, 0) + weight
    post_processing = PostProcessing.parse(steps, place)
    configuration = replace(Configuration.blend(weights), post_processing=post_processing)
    if post_processing.spread and configuration.is_for_search:
        raise CtxoptError(f"spread is for comparing words, and {place} is for finding documents.")
    return configuration


def _parse_assignments(assignments: list[str], own: type[Settings], place: str) -> dict[str, str]:
    known = [*own.model_fields, *_Weight.model_fields, *PostProcessing.model_fields]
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
