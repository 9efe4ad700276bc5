"""Runs a search when `PartialFixedSampler` holds some of its parameters at fixed values."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from ctxopt.samplers.proposals import WORST, Config, Search, SearchState


def search_with_fixed_values(
    search: Search[Config], fix: Callable[[Config], Config], scores: Mapping[Config, float]
) -> SearchState[Config]:
    """Run a search in which each configuration stands for the one that `fix` makes of it."""

    def fix_all(configs: Iterable[Config]) -> list[Config]:
        return list(dict.fromkeys(filter(None, map(fix, configs))))

    state = search(_FixedScores(fix, scores))
    best = None if state.best is None else fix(state.best)
    return SearchState(fix_all(state.needed), fix_all(state.asked), best, fix_all(state.kept))


class _FixedScores(Mapping[Config, float]):
    """Scores that are looked up after fixing. A subset that this empties scores worst, unrun."""

    def __init__(self, fix: Callable[[Config], Config], scores: Mapping[Config, float]) -> None:
        self._fix = fix
        self._scores = scores

    def __getitem__(self, config: Config) -> float:
        fixed = self._fix(config)
        return self._scores[fixed] if fixed else WORST

    def __iter__(self) -> Iterator[Config]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)
