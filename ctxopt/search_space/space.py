"""What every search space offers: Optuna distributions, and a configuration for their values."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, ClassVar, NamedTuple, TypeVar

from optuna.distributions import CategoricalDistribution
from optuna.trial import BaseTrial

from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.progress import Progress, no_progress
from ctxopt.search_space.bag_pool import BagPool
from ctxopt.search_space.blends import Blends
from ctxopt.search_space.settings import SpaceSettings

Params = Mapping[str, Any]
"""The Optuna parameters of one trial."""

POOL_ALL = "pool-all"
"""The baseline that is the pool from which a fold's search started."""

SomeSettings = TypeVar("SomeSettings", bound=SpaceSettings)


class Allowance(NamedTuple):
    """What a new study may spend."""

    seconds: float  # infinite without a budget
    workers: int
    progress: Progress = no_progress  # to which slow work reports


@dataclass(frozen=True)
class Preparation:
    """What a space works out once, when its study is created."""

    facts: dict[str, Any] = field(default_factory=dict)  # JSON; stored, and handed back to it
    settings: dict[str, Any] = field(default_factory=dict)  # defaults to store with the user's keys
    notes: list[str] = field(default_factory=list)


class SearchSpace(ABC):
    """The configurations that a study searches. It needs no corpus once it has been prepared."""

    samplers: ClassVar[tuple[str, ...]]  # names from sampling.py, the default first
    description: ClassVar[str] = "definitions of context"  # it follows "The study searches"
    own_keys: ClassVar[tuple[str, ...]] = ()  # keys of a study file that no other space takes
    needs_heads: ClassVar[bool] = False
    blends_models: ClassVar[bool] = False  # and so has `blends`
    joins_terms: ClassVar[bool] = False  # whether its benchmarks' terms become phrases
    # The tables and figures that it has beside those of every study, by their names in reporting/.
    tables: ClassVar[tuple[str, ...]] = ()
    figures: ClassVar[tuple[str, ...]] = ()

    def __init__(self, settings: SpaceSettings, facts: Mapping[str, Any]) -> None:
        self.settings = settings
        self.facts = facts
        self.sampler_name = self.sampler_in(settings)
        self.blends: Blends | None = None  # of a space whose trials blend kept tables
        self.pool: BagPool | None = None  # of a space whose trials are subsets of bags

    @classmethod
    def sampler_in(cls, settings: SpaceSettings) -> str:
        """Return the sampler that the settings name, or else this space's default."""
        return settings.sampler or cls.samplers[0]

    @classmethod
    def with_defaults(cls, settings: SomeSettings) -> SomeSettings:
        """Return a new study's settings with this space's own defaults."""
        return settings

    @classmethod  # noqa: B027 - a space need not have checks
    def check(cls, settings: SpaceSettings) -> None:
        """Refuse the settings of a new study, before its corpus is read."""

    @classmethod
    def prepare(
        cls, settings: SpaceSettings, models: ModelFactory, allowance: Allowance
    ) -> Preparation:
        """Look at the corpus of a new study."""
        return Preparation()

    @classmethod
    def default_blend_name(cls) -> str | None:
        """Return the baseline from which a search of blends starts."""
        return None

    @classmethod
    def without_corpus(cls, settings: SpaceSettings) -> "SearchSpace":
        """Return the space as it is for any corpus, which serves to suggest configurations."""
        return cls(settings, {})

    @classmethod
    @abstractmethod
    def default_baselines(cls, settings: SpaceSettings) -> list[str]:
        """Return the names of the baselines of a study that names none."""

    @property
    @abstractmethod
    def distributions(self) -> dict[str, CategoricalDistribution]:
        """The distribution of each Optuna parameter."""

    @abstractmethod
    def configuration(self, params: Params) -> Configuration:
        """Return the configuration that a trial's parameters stand for."""

    def canonical(self, params: Params) -> dict[str, Any] | None:
        """Return the one set of parameters that stands for these, or None if they train nothing."""
        return dict(params)

    def logged_parameters(self, params: Params) -> dict[str, Any]:
        """Return a trial's parameters under the names, and in the form, that MLflow shows."""
        return dict(params)

    def typical_configuration(self) -> Configuration:
        """Return a configuration of middling cost, by which the plan estimates time."""
        choices = self.choices.items()
        return self.configuration({name: values[len(values) // 2] for name, values in choices})

    def largest_configuration(self) -> Configuration:
        """Return the configuration that needs the most memory."""
        return self.typical_configuration()

    @cached_property
    def choices(self) -> dict[str, Sequence[Any]]:
        """The values of each parameter."""
        return {name: distribution.choices for name, distribution in self.distributions.items()}

    @cached_property
    def cells(self) -> list[tuple[dict[str, Any], Configuration]]:
        """Every combination of the parameters' values, with its configuration."""
        choices = self.choices
        cells = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
        return [(cell, self.configuration(cell)) for cell in cells]

    def suggest(self, trial: BaseTrial) -> Configuration | None:
        """Have a trial suggest each parameter. Return None if they train nothing."""
        choices = self.choices.items()
        params = {name: trial.suggest_categorical(name, values) for name, values in choices}
        return None if self.canonical(params) is None else self.configuration(params)
