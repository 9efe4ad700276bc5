"""A table of systems by targets, with intervals and marks of significance, and its LaTeX."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ctxopt.reporting.formats import LATEX_RULES, latex_text

ABOVE, BELOW = "↑", "↓"
# By kind of benchmark.
MEASURES = {
    "analogy": "accuracy",
    "choice": "accuracy",
    "function": "the objective's value",
    "groups": "mean reciprocal rank",
    "labels": "accuracy",
    "retrieval": "nDCG@10",
    "similarity": "Spearman's ρ",
}

# Widths are in characters of LaTeX's \small, in which a column of a two-column page holds 46.
_COLUMN_WIDTH, _SCORE_WIDTH, _NAME_WIDTH = 46, 15, 26
_MAX_TARGETS = 3  # side by side, which fit the text of LaTeX's narrowest class


class Entry(NamedTuple):
    """One system's score on one target."""

    score: float
    interval: tuple[float, float] | None = None
    mark: str = ""  # ABOVE or BELOW
    is_bold: bool = False

    @property
    def score_text(self) -> str:
        """The score as it is shown."""
        return _number(self.score)

    @property
    def interval_text(self) -> str:
        """The interval as it is shown, or nothing."""
        return f"[{', '.join(map(_number, self.interval))}]" if self.interval else ""


class Row(NamedTuple):
    """A system, with an entry for each target that it has a score on."""

    name: str
    entries: Sequence[Entry | None]


@dataclass(frozen=True)
class ScoreTable:
    """Rows of systems under columns of targets. All its text is plain."""

    name: str  # for LaTeX's label
    targets: Sequence[str]
    rows: Sequence[Row]
    caption: str

    def latex(self) -> str:
        """Return a float that needs no package. With booktabs, it has that package's rules."""
        longest = min(max((len(row.name) for row in self.rows), default=0), _NAME_WIDTH)
        count = len(self.targets)
        across = math.ceil(count / math.ceil(count / _MAX_TARGETS))  # 4 targets stand 2 and 2
        width = longest + _SCORE_WIDTH * across
        environment = "table" if width <= _COLUMN_WIDTH else "table*"
        blocks = [self._tabular(slice(start, start + across)) for start in range(0, count, across)]
        label = re.sub(r"[^A-Za-z0-9]+", "-", self.name).strip("-") or "scores"
        lines = [
            rf"\begin{{{environment}}}",
            r"\centering\small",
            LATEX_RULES,
            "\n\\par\\medskip\n".join(blocks),
            rf"\caption{{{latex_text(self.caption)}}}",
            rf"\label{{tab:{label}}}",
            rf"\end{{{environment}}}",
        ]
        return "\n".join(lines) + "\n"

    def _tabular(self, part: slice) -> str:
        targets = self.targets[part]
        header = ["System", *(_wrapped(target, _SCORE_WIDTH, "c", "b") for target in targets)]
        lines = [rf"\begin{{tabular}}{{l{'c' * len(targets)}}}", r"\toprule", _line(header)]
        lines.append(r"\midrule")
        width = max(_NAME_WIDTH, _COLUMN_WIDTH - _SCORE_WIDTH * len(self.targets))
        for name, entries in self.rows:
            lines.append(_line([_wrapped(name, width, "l", "t"), *map(_cell, entries[part])]))
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def mark_of(difference: tuple[float, float] | None) -> str:
    """Return the mark for the interval of a system's score less that of its reference."""
    low, high = difference or (0, 0)
    return ABOVE if low > 0 else BELOW if high < 0 else ""


def marks_sentences(reference: str) -> str:
    """Return what a caption says of the marks and the intervals."""
    return (
        f"{ABOVE} and {BELOW} mark a score significantly above or below that of {reference}: the "
        "95% interval of the paired difference excludes 0. Intervals come from 2,000 bootstrap "
        "resamples of the items. They leave out the variance between training seeds, and are not "
        "corrected for multiple comparisons."
    )


def measures_of(kinds: Iterable[str]) -> str:
    """Return the measures of some kinds of benchmark, as the start of a sentence."""
    text = " and ".join(dict.fromkeys(MEASURES[kind] for kind in kinds))
    return text if text.startswith("nDCG") else text[:1].upper() + text[1:]


def _number(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(entry: Entry | None) -> str:
    """Return a score with its mark, which takes no width, and its interval below."""
    if entry is None:
        return "--"
    text = latex_text(entry.score_text)
    if entry.is_bold:
        text = rf"\textbf{{{text}}}"
    if entry.mark:
        text += rf"\rlap{{\textsuperscript{{{latex_text(entry.mark)}}}}}"
    if not entry.interval:
        return text
    interval = entry.interval_text.replace("−", "$-$")
    return _stacked([text, rf"[-2pt]\scriptsize{interval}"], "c", "t")  # [-2pt] follows \\


def _wrapped(text: str, width: int, alignment: str, position: str) -> str:
    """Return a name on as many lines as it needs. A long word breaks after one of its signs."""
    lines = [""]
    for piece in re.findall(rf"[^\s/+_:,-]{{0,{width - 1}}}.", " ".join(text.split())):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    escaped = [latex_text(line) for line in lines]
    return escaped[0] if len(lines) == 1 else _stacked(escaped, alignment, position)


def _stacked(lines: Sequence[str], alignment: str, position: str) -> str:
    body = r"\\".join(lines)
    return rf"\begin{{tabular}}[{position}]{{@{{}}{alignment}@{{}}}}{body}\end{{tabular}}"
