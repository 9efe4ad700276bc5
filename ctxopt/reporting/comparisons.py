"""What `ctxopt.compare` returns, and its table for a paper."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.comparison import SubsetComparison
from ctxopt.evaluation.kinds import KINDS
from ctxopt.reporting.notebook import notebook_html
from ctxopt.reporting.score_table import (
    Entry,
    Row,
    ScoreTable,
    mark_of,
    marks_sentences,
    measures_of,
)


class Comparisons(list[SubsetComparison]):
    """A list with an entry for each subset of each benchmark, which a notebook shows as a table."""

    def __init__(
        self, entries: Iterable[SubsetComparison], names: Sequence[str], kinds: Mapping[str, str]
    ) -> None:
        super().__init__(entries)
        self._names = names  # of A and B
        self._kinds = kinds  # by benchmark

    def to_json(self) -> list[dict[str, Any]]:
        """Return the entries as dicts, as `compare --json` prints them."""
        return [asdict(each) for each in self]

    def latex(self, names: Sequence[str] | None = None) -> str:
        """Return a table for a paper, as `compare --latex` prints it. `names` are A's and B's."""
        names = self._names if names is None else names
        if isinstance(names, str) or [isinstance(name, str) for name in names] != [True, True]:
            raise CtxoptError(f"names is two strings, for A and for B, not {names!r:.60}.")
        return self._table(*names).latex()

    def _repr_html_(self) -> str:
        return notebook_html(table=self._table(*self._names))

    def _table(self, a: str, b: str) -> ScoreTable:
        shown = self._headlines()
        headings = [
            each.benchmark if each.subset == "all" else f"{each.benchmark} {each.subset}"
            for each in shown
        ]
        rows = [
            Row(a, [_entry(each.scores[0], mark=mark_of(each.interval)) for each in shown]),
            Row(b, [_entry(each.scores[1]) for each in shown]),
            Row("difference", [_entry(each.difference, each.interval) for each in shown]),
        ]
        measures = measures_of(self._kinds.values())
        sizes = ", ".join(
            f"{heading} ({each.items:,} of {each.total:,})"
            for heading, each in zip(headings, shown, strict=True)
        )
        caption = f"{measures} on the items that both systems can score: "
        caption += f"{sizes}. The difference is the first row minus the second."
        if any(each.interval for each in shown):
            caption += f" Brackets give its 95% interval. {marks_sentences(b)}"
        if not all(each.interval for each in shown):
            caption += " Where there is no interval, the items are too few for one."
        return ScoreTable("comparison", headings, rows, caption)

    def _headlines(self) -> list[SubsetComparison]:
        """Return the entries that a table has room for."""
        shown = []
        for benchmark, kind in self._kinds.items():
            own = [each for each in self if each.benchmark == benchmark]
            subsets = KINDS[kind].headline_subsets([each.subset for each in own]) or ["all"]
            shown += [each for each in own if each.subset in subsets]
        return shown


def _entry(
    score: float | None, interval: tuple[float, float] | None = None, mark: str = ""
) -> Entry | None:
    return None if score is None else Entry(score, interval, mark)
