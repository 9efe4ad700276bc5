"""A search for the best subset that is guided by a Bayesian model of each member's effect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
from optuna.samplers import BaseSampler

from ctxopt.samplers.claiming import Fitness
from ctxopt.samplers.proposals import WORST, GeneratorSearch, Search, SearchGenerator
from ctxopt.samplers.subsets import Subset, SubsetSampler

Rows = NDArray[np.bool_]  # a subset in each row
Numbers = NDArray[np.float64]
TOLERANCE = 1.0
_RANDOM_CANDIDATES = 512


@dataclass(frozen=True)
class Priors:
    """The model's prior standard deviations, in units of that of one member's effect."""

    size: float = 3.0  # of the slope on the logarithm of a subset's cost
    pair: float = 0.2  # of the extra effect of two members together
    noise: float = 0.5
    level: float = 100.0


class EffectModel:
    """A model of a subset's score.

        score = level + slope × log cost + members' effects + pairs' effects + noise

    All terms are normal, so this is a Gaussian process. Its one unknown scale is that of
    maximum likelihood, which makes the search blind to the units of the score.
    """

    def __init__(self, seen: Rows, scores: Numbers, shares: Numbers, priors: Priors) -> None:
        self._seen, self._shares, self._priors = seen, shares, priors
        noise = priors.noise**2 * np.eye(len(seen))
        self._precision = np.linalg.inv(self._covariance(seen, seen) + noise)
        centred = scores - scores.mean()
        self._weights = self._precision @ centred
        self.scale = float(np.sqrt(centred @ self._weights / max(len(seen) - 1, 1)))

    def _covariance(self, a: Rows, b: Rows) -> Numbers:
        priors = self._priors
        sizes = np.outer(np.log(a @ self._shares), np.log(b @ self._shares))
        members = (a - 0.5) @ (b - 0.5).T
        pairs = (members**2 - a.shape[1] / 16) / 2  # the sum over i < j of the products
        total: Numbers = priors.level**2 + priors.size**2 * sizes + members + priors.pair**2 * pairs
        return total

    def mean(self, rows: Rows) -> Numbers:
        """Return each row's expected score, less the mean of those seen."""
        return np.asarray(self._covariance(rows, self._seen) @ self._weights)

    def expected_improvement(self, rows: Rows, best: Rows) -> Numbers:
        """Return the expected positive part of each row's lead over the one row of `best`."""
        lead = self.mean(rows) - self.mean(best)
        own = np.array([self._covariance(row[None], row[None])[0, 0] for row in rows])
        prior = own + self._covariance(best, best)[0] - 2 * self._covariance(rows, best)[:, 0]
        link = self._covariance(rows, self._seen) - self._covariance(best, self._seen)
        variance = prior - ((link @ self._precision) * link).sum(axis=1)
        deviation = self.scale * np.sqrt(np.maximum(variance, 0)) + 1e-12
        z = lead / deviation
        below = np.array([NormalDist().cdf(value) for value in z])
        improvement: Numbers = lead * below + deviation * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        return improvement


@dataclass(frozen=True)
class GuidedSearch:
    """The search, as a generator that yields subsets and is sent their scores."""

    names: Sequence[str]
    costs: Sequence[float]
    max_trials: int
    seed: int
    tolerance: float = TOLERANCE
    priors: Priors = field(default_factory=Priors)

    def __call__(self) -> SearchGenerator[Subset]:
        random = np.random.default_rng(self.seed)
        shares = np.array(self.costs) / sum(self.costs)
        # The opening, the full set and each member left out of it, is the same for all searches.
        opening = ~np.eye(len(shares) + 1, len(shares), -1, bool)
        tried = _distinct(opening, opening[:0])[: self.max_trials]
        scores = np.array((yield self._subsets(tried), None))
        while True:
            sound = scores > WORST
            if not sound.any():
                return None
            model = EffectModel(tried[sound], scores[sound], shares, self.priors)
            best = tried[sound][[model.mean(tried[sound]).argmax()]]
            candidates = self._candidates(best[0], tried, random)
            if len(tried) >= self.max_trials or not len(candidates):
                return self._subsets(best)[0]
            promise = model.expected_improvement(candidates, best)
            if promise.max() <= self.tolerance * model.scale + 1e-9:
                # Exploring no longer pays, but a subset that the model prefers is still tried.
                promise = model.mean(candidates) - model.mean(best)
                if promise.max() <= self.tolerance * model.scale / 4 + 1e-9:
                    return self._subsets(best)[0]
            # A trial costs its pairs, and as much again as a full one's for being a trial at all.
            chosen = candidates[[(promise / (1 + candidates @ shares)).argmax()]]
            tried = np.vstack([tried, chosen])
            new_scores = yield self._subsets(chosen), self._subsets(best)[0]
            scores = np.append(scores, new_scores)

    def _candidates(self, best: Rows, tried: Rows, random: np.random.Generator) -> Rows:
        """Return the untried subsets that differ from the best in one member or a random few."""
        flips = random.random((_RANDOM_CANDIDATES, len(best))) < 3 / max(len(best), 6)
        return _distinct(best ^ np.vstack([np.eye(len(best), dtype=bool), flips]), tried)

    def _subsets(self, rows: Rows) -> list[Subset]:
        return [frozenset(compress(self.names, row)) for row in rows]


def _distinct(rows: Rows, known: Rows) -> Rows:
    """Return the rows that are new and not empty, in their order."""
    stacked = np.vstack([known, rows])
    first = np.sort(np.unique(stacked, axis=0, return_index=True)[1])
    new: Rows = stacked[first[first >= len(known)]]
    return new[new.any(axis=1)]


class GuidedSampler(SubsetSampler):
    """Searches the subsets of `bags` in few trials, where their effects roughly add up.

    It opens with the full set and each bag left out of it. Each later trial is the subset with the
    most expected improvement for its cost. The winner is the tried subset that the model ranks
    first, which need not have the best score. A search stops at `max_trials`, or when no subset
    promises `tolerance` times the effect of a typical bag. So it may miss small effects; lower
    `tolerance` to look for them.

    Args:
        bags: The names to choose among, which the objective suggests as booleans.
        costs: The relative cost of each bag. The default is equal costs.
        max_trials: The most configurations that one search tries.
        tolerance: The least promise that is worth a trial, in units of a typical bag's effect.
        seed: Of the random candidates that the model ranks.
        searches: Several searches over the same trials: by name, a function of a complete trial,
            higher being better. The default is one search on the trial's value.
        fallback: The sampler of any other parameters. The default is `RandomSampler`.
        lease: The seconds after which a silent worker is taken for dead.

    Raises:
        ValueError: A name is repeated, a cost is not above 0, or `max_trials` is below 1.

    Example:
        >>> worth = {"a": 0.5, "b": 0.3, "c": -0.4}
        >>> def objective(trial):
        ...     return sum(worth[n] for n in worth if trial.suggest_categorical(n, [False, True]))
        >>> sampler = GuidedSampler(list(worth))
        >>> study = optuna.create_study(direction="maximize", sampler=sampler)
        >>> study.optimize(objective)
        >>> sorted(sampler.best_subset(study))
        ['a', 'b']
    """

    def __init__(
        self,
        bags: Sequence[str],
        *,
        costs: Mapping[str, float] | None = None,
        max_trials: int = 30,
        tolerance: float = TOLERANCE,
        seed: int = 0,
        searches: Mapping[str, Fitness] | None = None,
        fallback: BaseSampler | None = None,
        lease: float = 30.0,
    ) -> None:
        super().__init__(bags, searches, fallback, lease)
        prices = [costs.get(bag, 0) if costs else 1 for bag in bags]
        if min(prices) <= 0 or max_trials < 1:
            raise ValueError("Each bag needs a cost above 0, and max_trials is at least 1.")
        self._search = GuidedSearch(self._names, prices, max_trials, seed, tolerance)

    def _new_search(self, sign: int) -> Search[Subset]:
        return GeneratorSearch(self._search)
