"""Algorithm 1 of Vulić et al. (2017), Best Configuration Search, and its variants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Literal, get_args

from optuna.samplers import BaseSampler

from ctxopt.samplers.claiming import Fitness
from ctxopt.samplers.proposals import WORST, Infeasible, Search, SearchState, best_of, if_feasible
from ctxopt.samplers.subsets import Subset, SubsetSampler, in_tie_order

Variant = Literal["beam", "greedy", "persistent", "exhaustive"]
Scores = Mapping[Subset, float]
MAX_EXHAUSTIVE = 16


@dataclass(frozen=True)
class BeamSearch:
    """The search, as a function of the scores so far. Line numbers are the paper's."""

    bags: Sequence[str]
    threshold: float
    variant: Variant = "beam"
    min_pool: int = 0

    def __call__(self, scores: Scores) -> SearchState[Subset]:
        singles = [frozenset([bag]) for bag in self.bags]
        if needed := [single for single in singles if single not in scores]:
            return SearchState(needed, [single for single in singles if single in scores], None)

        pool = self.pool(scores)  # line 1
        asked, kept = dict.fromkeys(singles), []
        level: list[Subset] = []
        candidates = [pool] if pool else []  # lines 2 and 3
        while candidates:  # lines 5 to 15
            asked |= dict.fromkeys(c for c in candidates if c in scores)
            if needed := [config for config in candidates if config not in scores]:
                break
            level = self._keep(candidates, level, scores) if level else candidates
            kept += level
            candidates = self._children(level, pool)
        return SearchState(needed, list(asked), _best(kept, scores), kept)  # line 7

    def pool(self, scores: Scores) -> Subset:
        """Return the bags that reach the threshold alone, topped up to `min_pool`."""
        alone = {bag: scores[frozenset([bag])] for bag in sorted(self.bags)}
        ranked = sorted((b for b in alone if alone[b] > WORST), key=lambda bag: -alone[bag])
        passing = sum(alone[bag] >= self.threshold for bag in ranked)
        return frozenset(ranked[: max(passing, self.min_pool)])

    def _children(self, level: list[Subset], pool: Subset) -> list[Subset]:
        if self.variant == "exhaustive":  # nothing depends on scores, so all is one level
            sizes = range(len(pool) - 1, 0, -1) if level == [pool] else ()
            return [frozenset(bags) for size in sizes for bags in combinations(sorted(pool), size)]
        return list(dict.fromkeys(child for parent in level for child in _one_bag_fewer(parent)))

    def _keep(self, children: list[Subset], parents: list[Subset], scores: Scores) -> list[Subset]:
        if self.variant == "exhaustive":
            return children
        if isinstance(scores[parents[0]], Infeasible):
            return _nearest_to_feasible(children, scores)
        if self.variant == "greedy":
            best = _best(children, scores)
            return [best] if best and scores[best] > scores[parents[0]] else []
        passing = {  # line 11
            child
            for parent in parents
            for child in _one_bag_fewer(parent)
            if scores[child] >= scores[parent] and not isinstance(scores[child], Infeasible)
        }
        if not passing and self.variant == "persistent":  # footnote 4
            best = _best(children, scores)
            return [best] if best else []
        return [child for child in children if child in passing]


@lru_cache(maxsize=2**13)  # every trial replays the search from its start
def _one_bag_fewer(parent: Subset) -> tuple[Subset, ...]:
    """Return a configuration's children (line 10). The empty set is no configuration."""
    return tuple(parent - {bag} for bag in sorted(parent) if len(parent) > 1)


def _best(configs: list[Subset], scores: Scores) -> Subset | None:
    feasible = {config: if_feasible(scores[config]) for config in configs}
    top = max(feasible.values(), default=WORST)
    return best_of(in_tie_order(c for c in configs if feasible[c] == top), feasible)


def _nearest_to_feasible(configs: list[Subset], scores: Scores) -> list[Subset]:
    """Return the best of those that break the constraints least, or nothing if all failed."""

    def rank(config: Subset) -> tuple[float, float]:
        score = scores[config]
        return score.violation if isinstance(score, Infeasible) else 0, -score

    return sorted(in_tie_order(c for c in configs if scores[c] > WORST), key=rank)[:1]


class BeamSearchSampler(SubsetSampler):
    """Searches the subsets of `bags`, which the objective suggests as booleans.

    Each bag is scored alone, and those that reach `threshold` form the pool, topped up with the
    best others to `min_pool`. With no threshold, all do. From the full pool, the search keeps
    each child with one bag fewer that scores at least as well as a kept parent. The winner is not
    sure to be the best subset. `study.optimize` stops by itself when the search has ended.

    While the pool breaks a constraint (`trial.set_constraint`), the search follows the one child
    that breaks them least. After that it keeps only feasible children.

    Args:
        bags: The names to choose among.
        threshold: The score that a bag needs alone. In a study that minimises, its greatest value.
        variant: `greedy` keeps only a level's best, strictly better child. `persistent` follows
            the level's best child when none is kept. `exhaustive` tries every subset of the pool.
        min_pool: The least size of the pool.
        searches: Several searches over the same trials: by name, a function of a complete trial,
            higher being better. The default is one search on the trial's value.
        fallback: The sampler of any other parameters. The default is `RandomSampler`.
        lease: The seconds after which a silent worker is taken for dead.

    Raises:
        ValueError: A name is repeated, the variant is unknown, or `exhaustive` has over 16 bags.

    Example:
        >>> worth = {"a": 0.5, "b": 0.3, "c": -0.1}
        >>> def objective(trial):
        ...     return sum(worth[n] for n in worth if trial.suggest_categorical(n, [False, True]))
        >>> sampler = BeamSearchSampler(list(worth))
        >>> study = optuna.create_study(direction="maximize", sampler=sampler)
        >>> study.optimize(objective)
        >>> sorted(sampler.best_subset(study))
        ['a', 'b']
    """

    def __init__(
        self,
        bags: Sequence[str],
        threshold: float | None = 0.2,
        *,
        variant: Variant = "beam",
        min_pool: int = 0,
        searches: Mapping[str, Fitness] | None = None,
        fallback: BaseSampler | None = None,
        lease: float = 30.0,
    ) -> None:
        if variant not in get_args(Variant):
            raise ValueError(f"Unknown variant {variant!r}. The choices are {get_args(Variant)}.")
        if variant == "exhaustive" and len(bags) > MAX_EXHAUSTIVE:
            raise ValueError(
                f"An exhaustive search is limited to {MAX_EXHAUSTIVE} bags, not {len(bags)}."
            )
        self._threshold, self._variant, self._min_pool = threshold, variant, min_pool
        super().__init__(bags, searches, fallback, lease)

    def _new_search(self, sign: int) -> Search[Subset]:
        threshold = WORST if self._threshold is None else sign * self._threshold
        return BeamSearch(self._names, threshold, self._variant, self._min_pool)
