"""Works out which columns of a table of ratings hold the words, the score and the class."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import correlation

import numpy as np

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Numbers, is_word_class
from ctxopt.evaluation.numbering import INDEX_HEADER
from ctxopt.evaluation.raters import MIN_UNNAMED_RATERS, are_raters, mean_place
from ctxopt.evaluation.rows import Row, column_name, is_missing, is_number, named_columns, to_number

_FORM = "WORD,WORD,SCORE[,CLASS]"
_WORD = re.compile(r"(word|w|term|wort|concept|verb)[ _-]?[12ab]")
_CLASS = re.compile(r"(word[ _-]?)?(pos|upos|class|category)|part.of.speech")
_CLASS_OF_ONE_WORD = re.compile(r"(u?pos|class|tag)[ _-]?[12ab]")
_RATINGS = re.compile(r".*(scores|ratings|raters|annotations|annotators|judge?ments|\.\.|…).*")
_NUMBERED_LABEL = re.compile(r"(?:(?P<name>\D+?)[ _.#-]*)?(?P<number>[0-9]+|(?<=[ _.-])[a-z])")
_RATER = re.compile(r"rater|annotator|judge|subject|participant|worker|coder|rating|score|[rsap]")
_NOT_A_SCORE = re.compile(r"(?<![a-z])(sd|std|stdev|dev|var|variance|conc|assoc|freq)")
_ONE_RATER = re.compile(r"rater.?\d")
_SCORES = (
    re.compile(r"sim.?lex(.?999)?"),
    re.compile(r".*(?<![a-z])(mean|average|avg)(?![a-z]).*"),
    re.compile(r"(human |gold )?(score|similarity|sim|rating|relatedness|gold)"),
    re.compile(r"median|mittelwert|durchschnitt|moyenne|media|média|promedio|gemiddelde|среднее"),
)
# What a missing or mistyped score looks like, so that its row is not taken for a header.
_NO_LABEL = re.compile(r"n/?a|nan|null|none|-?inf(inity)?|[-?.]+|[#\d].*|[^(]*\d[.,]\d.*")
_SAME_SCORE = 0.999  # the correlation of one score with itself on another scale, after rounding


@dataclass(frozen=True)
class Layout:
    """A table's header and rows of ratings, and the number of each column in them."""

    header: Row | None
    body: list[Row]
    words: tuple[int, int]
    scores: tuple[int, ...]  # one, or those of the raters whose mean is the score
    classes: tuple[int, ...]  # none, the pair's, or that of each word

    def __str__(self) -> str:
        name = partial(column_name, header=self.header)
        text = f"words in {name(self.words[0])} and {name(self.words[1])}"
        first, *others = self.scores
        if others:
            text += f", score as the mean of {len(self.scores)} raters"
            text += f" from {name(first)} to {name(others[-1])}"
        else:
            text += f", score in {name(first)}"
        return f"{text}, class in {' and '.join(map(name, self.classes))}" if self.classes else text


def find_layout(path: Path, rows: list[Row], columns: str | None) -> Layout:
    """Return a table's layout. `columns` are the user's WORD,WORD,SCORE[,CLASS], if given."""
    table = _Table(path, rows)
    table.check_widths()
    if columns is not None:
        headed = [table.header or Row(0, []), *table.body]
        words, scores, classes = _named_layout(path, columns, headed)
    else:
        scores = table.score_columns()
        classes = table.class_columns(scores[0])
        words = table.word_columns(scores[0], classes)
    if len(scores) == 1:
        table.check_widths(scores[0])
    return Layout(table.header, table.body, words, scores, classes)


def _named_layout(
    path: Path, columns: str, rows: list[Row]
) -> tuple[tuple[int, int], tuple[int, ...], tuple[int, ...]]:
    """Return the user's columns of words, scores and classes. `ann+bob` names two raters."""
    names = columns.split(",")
    score = "".join(names[2:3])
    is_header = score.strip().lower() in map(str.lower, rows[0].cells)
    found = [
        named_columns(path, ",".join([*names[:2], rater, *names[3:]]), rows, _FORM)
        for rater in ([] if is_header or "+" not in score else score.split("+"))
    ] or [named_columns(path, columns, rows, _FORM)]
    first, second, _, *classes = found[0]
    return (first, second), tuple(each[2] for each in found), tuple(classes)


class _Table:
    """The rows of a file, with its columns sorted into numeric ones and those of text."""

    def __init__(self, path: Path, rows: list[Row]) -> None:
        self._path = path
        wide = [row for row in rows if row.filled >= 3]
        if not any(is_number(cell) for row in wide for cell in row.cells):
            raise CtxoptError(f"There is no row of two words and a score in {path}.")
        self._columns = range(max(len(row.cells) for row in wide))
        late = wide[len(wide) // 2 :]  # clear of titles and headers
        self._numeric = [
            column
            for column in self._columns
            if 2 * sum(is_number(row.cell(column)) for row in late)
            > sum(bool(row.cell(column)) for row in late)
        ]
        self._text = [
            column
            for column in self._columns
            if column not in self._numeric and any(row.cell(column) for row in late)
        ]
        self.header, self.body = self._header_and_body(rows)
        self._labels = [self.header.cell(c).lower() if self.header else "" for c in self._columns]

    def _is_header(self, row: Row) -> bool:
        labels = [row.cell(column).lower() for column in self._numeric]
        named = any(
            cell and not is_number(cell) and not _NO_LABEL.fullmatch(cell) for cell in labels
        )
        named = named or self._counts_words_and_raters(row)
        return row.filled >= 3 and (named or all(is_number(row.cell(c)) for c in self._text))

    def _counts_words_and_raters(self, row: Row) -> bool:
        """Return whether a row is a header such as `word1, word2, 1, 2, 3`."""
        raters = [cell for cell in row.cells if is_number(cell)]
        words = [_NUMBERED_LABEL.fullmatch(row.cell(column).lower()) for column in self._text]
        counts_words = [word["number"] for word in words if word] == ["1", "2"]
        return (
            counts_words and len(raters) > 1 and raters == [str(n + 1) for n in range(len(raters))]
        )

    def _header_and_body(self, rows: list[Row]) -> tuple[Row | None, list[Row]]:
        header, start = None, 0
        for index, row in enumerate(rows):
            has_score = any(is_number(row.cell(column)) for column in self._numeric)
            if self._is_header(row) and not (header and has_score):
                header, start = row, index + 1
            elif row.filled == 1 and index == start:  # a title
                start += 1
            elif row.filled >= 3 and has_score:
                break
        body = [row for row in rows[start:] if header is None or row.cells != header.cells]
        if not body:
            raise CtxoptError(f"There is no row of two words and a score in {self._path}.")
        return header, body

    def check_widths(self, score: int | None = None) -> None:
        """Refuse a row that is wider than the header, unless its last column lists raters.

        Such a row may have an unquoted delimiter, which would move or cut its score.
        """
        if self.header is None:
            return
        width = len(self.header.cells)
        has_raters = bool(_RATINGS.fullmatch(self.header.cells[-1].lower()))
        if score is not None:  # a mean without fractions has lost them to a decimal comma
            has_raters &= score < width - 1 and not all(map(str.isdecimal, self._values(score)))
        for row in self.body:
            if len(row.cells) > width and not (has_raters and _are_ratings(row.cells[width - 1 :])):
                raise CtxoptError(
                    f"{self._path}, line {row.line}: there are {len(row.cells)} cells under a "
                    f"header of {width}. Quote cells that hold the delimiter."
                )

    def _values(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.body]

    def _is_index(self, column: int) -> bool:
        """Return whether a column only numbers the rows."""
        if self.header and column < min(self._text, default=0):
            return bool(INDEX_HEADER.fullmatch(self._labels[column]))
        values = self._values(column)
        if column or not all(value.isdecimal() and len(value) < 10 for value in values):
            return False
        # Rows may have been left out, but scores that come first may be sorted too.
        steps = {after - before for before, after in pairwise(map(int, values))}
        counts = values[0] in ("0", "1") and steps <= {1}
        return counts or (len(self._numeric) > 1 and len(values) > 2 and min(steps) == 1)

    def score_columns(self) -> tuple[int, ...]:
        """Return the only numeric column, that of the score or the mean, or else the raters'."""
        candidates = [column for column in self._numeric if not self._is_index(column)]
        if self.header is None or len(self.header.cells) < len(self._columns):
            # A stray number is a further rater's, or the second half of a decimal comma.
            candidates += [
                column
                for column in self._columns
                if column > max(candidates, default=0) and any(map(is_number, self._values(column)))
            ]
        if len(candidates) == 1:
            return (candidates[0],)
        plausible = [c for c in candidates if not _NOT_A_SCORE.search(self._labels[c])]
        raters = self._named_raters()
        others = [
            c for c in plausible if c not in raters and not _ONE_RATER.search(self._labels[c])
        ]
        for pattern in _SCORES:
            matches = [column for column in others if pattern.fullmatch(self._labels[column])]
            if matches and all(self._is_same_score(matches[0], other) for other in matches[1:]):
                return (matches[0],)
            if matches:
                break
        numbers = self._numbers(plausible)
        place = mean_place(numbers)
        # R heads all columns V1, V2 and so on, so only a rater's own name rules out a mean.
        if place is not None and not self._is_rater(plausible[place]):
            return (plausible[place],)
        if raters and not matches and self._is_rater(raters[0]):
            return tuple(raters)
        if not matches and are_raters(numbers):
            return tuple(raters or self._with_sparse(plausible))
        raise self._ambiguous("the score", candidates)

    def _with_sparse(self, raters: list[int]) -> list[int]:
        """Return raters' columns with those of any who stopped early or skipped most rows."""
        sparse = [c for c in self._columns if c > raters[0] and c not in self._numeric]
        return sorted({*raters, *filter(self._has_ratings, sparse)})

    def _has_ratings(self, column: int) -> bool:
        """Return whether most of what a column holds, apart from its gaps, is numbers."""
        values = [value for value in self._values(column) if not is_missing(value)]
        return 2 * sum(map(is_number, values)) > len(values)

    def _is_rater(self, column: int) -> bool:
        """Return whether a header is such as `rater 1`, or a bare number beside `word 1`."""
        label = _NUMBERED_LABEL.fullmatch(self._labels[column])
        if not label or not label["number"]:
            return False
        if label["name"]:
            return bool(_RATER.fullmatch(label["name"]))
        return not any(is_number(self._labels[other]) for other in self._text)

    def _numbers(self, columns: list[int]) -> Numbers:
        """Return some columns as the rows of an array, with NaN for a cell that is no number."""
        cells = [self._values(column) for column in columns]
        numbers = [[to_number(c) if is_number(c) else np.nan for c in each] for each in cells]
        array = np.array(numbers, np.float64).reshape(len(columns), len(self.body))
        return np.nan_to_num(array, nan=np.nan, posinf=np.nan, neginf=np.nan)

    def _is_same_score(self, first: int, second: int) -> bool:
        """Return whether two columns hold one score on two scales."""
        numbers = self._numbers([first, second])
        if len(self.body) < 3 or not (numbers.std(axis=1) > 0).all():
            return False
        return correlation(*numbers.tolist()) > _SAME_SCORE

    def _named_raters(self) -> list[int]:
        """Return the columns whose headers number them, as `rater 1` and `rater 2` do."""
        series = defaultdict(list)
        for column, label in enumerate(self._labels):
            numbered = _NUMBERED_LABEL.fullmatch(label)
            if numbered and self._has_ratings(column) and not self._is_index(column):
                series[numbered["name"] or ""].append(column)
        found = [
            columns
            for name, columns in series.items()
            if len(columns) >= (2 if self._is_rater(columns[0]) else MIN_UNNAMED_RATERS)
            and not _NOT_A_SCORE.search(name)
        ]
        return found[0] if len(found) == 1 else []

    def class_columns(self, score: int) -> tuple[int, ...]:
        """Return the column of the pair's class or those of each word's, by header or by values."""
        for column in self._columns:
            if _CLASS.fullmatch(self._labels[column]) and column != score:
                return (column,)
        if len(self._text) <= 2:
            return ()
        values = {column: set(self._values(column)) - {""} for column in self._text}
        tagged = [column for column in self._text if all(map(is_word_class, values[column]))]
        headed = [c for c in self._text if _CLASS_OF_ONE_WORD.fullmatch(self._labels[c])]
        for pair in (headed, tagged):
            if len(pair) == 2 <= len(self._text) - 2:
                return tuple(pair)
        third = self._text[2]
        if self.header is None and third < score and 4 * len(values[third]) <= len(self.body):
            tagged.append(third)
        return (min(tagged),) if tagged else ()

    def word_columns(self, score: int, classes: tuple[int, ...]) -> tuple[int, int]:
        """Return the two columns headed as words, or else the only two that can be them."""
        text = [column for column in self._text if column not in classes]
        named = [column for column in self._columns if _WORD.fullmatch(self._labels[column])]
        named.sort(key=lambda column: self._labels[column][-1])
        for candidates in (named, text, [column for column in text if column < score]):
            if len(candidates) == 2 and (named or not candidates[0] < score < candidates[1]):
                return candidates[0], candidates[1]
        raise self._ambiguous("the two words", text)

    def _ambiguous(self, what: str, candidates: list[int]) -> CtxoptError:
        listed = ", ".join(f"{c + 1} {self._labels[c]}".strip() for c in candidates) or "none"
        return CtxoptError(
            f"It is unclear which columns of {self._path} hold {what} (candidates: {listed}). "
            f"Name them, by header or number, with --columns {_FORM}. "
            "A SCORE such as 3+4 is the mean of those columns."
        )


def _are_ratings(cells: list[str]) -> bool:
    return all(not cell or is_number(cell) or _NO_LABEL.fullmatch(cell.lower()) for cell in cells)
