"""What every search space offers: Optuna distributions, and a configuration for their values."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, ClassVar, NamedTuple, TypeVar

from optuna.distributions import CategoricalDistribution
from optuna.trial import BaseTrial

from ctxopt.samplers.blends import BlendProblem
from ctxopt.search_space.configuration import Configuration, Model
from ctxopt.search_space.models import ModelFactory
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
    # Whether trials blend models. Those are then kept in the cache, and since their units differ,
    # all are scored by word form.
    blends_models: ClassVar[bool] = False
    # The tables and figures that it has beside those of every study, by their names in reporting/.
    tables: ClassVar[tuple[str, ...]] = ()
    figures: ClassVar[tuple[str, ...]] = ()

    def __init__(self, settings: SpaceSettings, facts: Mapping[str, Any]) -> None:
        self.settings = settings
        self.facts = facts
        self.sampler_name = self.sampler_in(settings)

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

    def parameters_of(self, configuration: Configuration) -> dict[str, Any]:
        """Return each parameter's value for any configuration, such as a baseline.

        One that does not apply is 0, or "none" if it is no number.
        """
        return {
            name: "none" if isinstance(values[0], str) else 0
            for name, values in self.choices.items()
        }

    def typical_configuration(self) -> Configuration:
        """Return a configuration of middling cost, by which the plan estimates time."""
        choices = self.choices.items()
        return self.configuration({name: values[len(values) // 2] for name, values in choices})

    def largest_configuration(self) -> Configuration:
        """Return the configuration that needs the most memory."""
        return self.typical_configuration()

    def costs(self) -> Mapping[str, float] | None:
        """Return the relative cost of switching each parameter on, if they differ."""
        return None

    def full_pool(self) -> Configuration | None:
        """Return POOL_ALL for a sampler that forms no pool, or None if the space has none."""
        return None

    def own_baselines(self) -> dict[str, Configuration | None]:
        """Return, by name, the baselines that its search trains anyway. None is left out."""
        return {}

    @cached_property
    def models(self) -> dict[str, Model]:
        """The models that it blends, by their parameters' names."""
        return {}

    def planned_seconds(self) -> Mapping[Model, float]:
        """Return how long each of `models` was expected to train when the study was created."""
        return {}

    def blend_problem(self) -> BlendProblem:
        """Return what the sampler `blend` searches, if that is one of `samplers`."""
        raise NotImplementedError

    def penalty(self, configuration: Configuration, items: int) -> float:
        """Return what is taken off a configuration's score when so many items choose."""
        return 0.0

    def needed_lead(self, configuration: Configuration, items: int) -> float:
        """Return the lead, on so many items, that a procedure needs for this to be the answer."""
        return 0.0

    def gain_steps(self, chosen: Configuration) -> dict[str, list[Configuration]]:
        """Return the steps from a baseline to a fold's choice, each with what it picks among."""
        return {}

    def search_note(
        self, pool: Configuration | None, scores: Mapping[Configuration, float], has_ended: bool
    ) -> str | None:
        """Return what a user should know of one search, given its development scores."""
        return None

    @cached_property
    def choices(self) -> dict[str, Sequence[Any]]:
        """The values of each parameter."""
        return {name: distribution.choices for name, distribution in self.distributions.items()}

    def cells(self) -> Iterator[dict[str, Any]]:
        """Yield every combination of the parameters' values."""
        for values in product(*self.choices.values()):
            yield dict(zip(self.choices, values, strict=True))

    def suggest(self, trial: BaseTrial) -> Configuration | None:
        """Have a trial suggest each parameter. Return None if they train nothing."""
        choices = self.choices.items()
        params = {name: trial.suggest_categorical(name, values) for name, values in choices}
        return None if self.canonical(params) is None else self.configuration(params)
