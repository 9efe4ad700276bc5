"""Works out which columns of a table of ratings hold the words, the score and the class."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import correlation

import numpy as np

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Numbers, is_word_class
from ctxopt.evaluation.rows import Row, column_name, is_number, named_columns, to_number

_FORM = "WORD,WORD,SCORE[,CLASS]"
_WORD = re.compile(r"(word|w|term|wort|concept|verb)[ _-]?[12ab]")
_CLASS = re.compile(r"(word[ _-]?)?(pos|upos|class|category)|part.of.speech")
_CLASS_OF_ONE_WORD = re.compile(r"(u?pos|class|tag)[ _-]?[12ab]")
_RATINGS = re.compile(r".*(scores|ratings|raters|annotations|annotators|judge?ments|\.\.|…).*")
_INDEX = re.compile(r"|(pair|row|item)?[ _-]?(id|index|no\.?|nr\.?|number)|unnamed: 0")
_NOT_A_SCORE = re.compile(r"(?<![a-z])(sd|std|stdev|dev|var|variance|conc|assoc|freq)|rater.?\d")
_SCORES = (
    re.compile(r"sim.?lex(.?999)?"),
    re.compile(r".*(?<![a-z])(mean|average|avg)(?![a-z]).*"),
    re.compile(r"(human |gold )?(score|similarity|sim|rating|relatedness|gold)"),
)
# What a missing or mistyped score looks like, so that its row is not taken for a header.
_NO_LABEL = re.compile(r"n/?a|nan|null|none|-?inf(inity)?|[-?.]+|[#\d].*|[^(]*\d[.,]\d.*")
_SAME_SCORE = 0.999  # the correlation of one score with itself on another scale, after rounding
_MEAN_TOLERANCE = 0.2  # of the scores' spread; a published mean may leave out some raters


@dataclass(frozen=True)
class Layout:
    """A table's header and rows of ratings, and the number of each column in them."""

    header: Row | None
    body: list[Row]
    words: tuple[int, int]
    score: int
    classes: tuple[int, ...]  # none, the pair's, or that of each word

    def __str__(self) -> str:
        name = partial(column_name, header=self.header)
        text = f"words in {name(self.words[0])} and {name(self.words[1])}"
        text += f", score in {name(self.score)}"
        return f"{text}, class in {' and '.join(map(name, self.classes))}" if self.classes else text


def find_layout(path: Path, rows: list[Row], columns: str | None) -> Layout:
    """Return a table's layout. `columns` are the user's WORD,WORD,SCORE[,CLASS], if given."""
    table = _Table(path, rows)
    table.check_widths()
    if columns is not None:
        headed = [table.header or Row(0, []), *table.body]
        first, second, score, *rest = named_columns(path, columns, headed, _FORM)
        words, classes = (first, second), tuple(rest)
    else:
        score = table.score_column()
        classes = table.class_columns(score)
        words = table.word_columns(score, classes)
    table.check_widths(score)
    return Layout(table.header, table.body, words, score, classes)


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
        return row.filled >= 3 and (named or all(is_number(row.cell(c)) for c in self._text))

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
            return bool(_INDEX.fullmatch(self._labels[column]))
        counting = [str(number) for number in range(len(self.body) + 1)]
        return column == 0 and self._values(column) in (counting[:-1], counting[1:])

    def score_column(self) -> int:
        """Return the one numeric column, the one headed as the score, or the others' mean."""
        candidates = [column for column in self._numeric if not self._is_index(column)]
        if self.header is None:
            # A stray number can be the second half of a decimal comma.
            candidates += [
                column
                for column in self._columns
                if column > max(candidates, default=0) and any(map(is_number, self._values(column)))
            ]
        if len(candidates) == 1:
            return candidates[0]
        plausible = [c for c in candidates if not _NOT_A_SCORE.search(self._labels[c])]
        for pattern in _SCORES:
            matches = [column for column in plausible if pattern.fullmatch(self._labels[column])]
            if matches and all(self._is_same_score(matches[0], other) for other in matches[1:]):
                return matches[0]
            if matches:
                break
        if (mean := self._mean_column(plausible)) is not None:
            return mean
        raise self._ambiguous("the score", candidates)

    def _numbers(self, columns: list[int]) -> Numbers:
        """Return some columns as the rows of an array, with NaN for a cell that is no number."""
        cells = [self._values(column) for column in columns]
        numbers = [[to_number(c) if is_number(c) else np.nan for c in each] for each in cells]
        return np.nan_to_num(numbers, nan=np.nan, posinf=np.nan, neginf=np.nan)

    def _is_same_score(self, first: int, second: int) -> bool:
        """Return whether two columns hold one score on two scales."""
        numbers = self._numbers([first, second])
        if len(self.body) < 3 or not (numbers.std(axis=1) > 0).all():
            return False
        return correlation(*numbers.tolist()) > _SAME_SCORE

    def _mean_column(self, candidates: list[int]) -> int | None:
        """Return the first or the last of three or more columns, if it is the mean of the rest."""
        if len(candidates) < 3:
            return None
        with_gaps = self._numbers(candidates)
        numbers = np.ma.masked_invalid(with_gaps)
        errors = np.ma.filled(abs(numbers - numbers.mean(axis=0)).mean(axis=1), np.inf)
        # A column that most rows lack is a rater's, and says too little to compare with.
        errors[2 * numbers.count(axis=1) <= len(self.body)] = np.inf
        best, second = np.argsort(errors, kind="stable")[:2]
        is_near = errors[best] <= _MEAN_TOLERANCE * np.nanstd(with_gaps[best])
        if (
            best in (0, len(candidates) - 1)
            and is_near
            and 2 * errors[best] < errors[second] < np.inf
        ):
            return candidates[int(best)]
        return None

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
        for candidates in (named, text, [column for column in text if column < score]):
            if len(candidates) == 2 and (named or not candidates[0] < score < candidates[1]):
                return candidates[0], candidates[1]
        raise self._ambiguous("the two words", text)

    def _ambiguous(self, what: str, candidates: list[int]) -> CtxoptError:
        listed = ", ".join(f"{c + 1} {self._labels[c]}".strip() for c in candidates) or "none"
        return CtxoptError(
            f"It is unclear which columns of {self._path} hold {what} (candidates: {listed}). "
            f"Name them, by header or number, with --columns {_FORM}."
        )


def _are_ratings(cells: list[str]) -> bool:
    return all(not cell or is_number(cell) or _NO_LABEL.fullmatch(cell.lower()) for cell in cells)
