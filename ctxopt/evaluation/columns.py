"""Works out which columns of a table of ratings hold the words, the score and the class."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import is_word_class
from ctxopt.evaluation.rows import Row, column_name, is_number, named_columns

_FORM = "WORD,WORD,SCORE[,CLASS]"
_WORD = re.compile(r"(word|w|term|wort|concept|verb)[ _-]?[12ab]")
_CLASS = re.compile(r"(word[ _-]?)?(pos|upos|class|category)|part.of.speech")
_INDEX = re.compile(r"|(pair|row|item)?[ _-]?(id|index|no\.?|nr\.?|number)|unnamed: 0")
_NOT_A_SCORE = re.compile(r"(?<![a-z])(sd|std|stdev|dev|var|variance|conc|assoc|freq)|rater.?\d")
_SCORES = (
    re.compile(r"sim.?lex(.?999)?"),
    re.compile(r".*(?<![a-z])(mean|average|avg)(?![a-z]).*"),
    re.compile(r"(human |gold )?(score|similarity|sim|rating|relatedness|gold)"),
)
# What a missing or mistyped score looks like, so that its row is not taken for a header.
_NO_LABEL = re.compile(r"n/?a|nan|null|none|-?inf(inity)?|[-?.]+|[#\d].*|[^(]*\d[.,]\d.*")


@dataclass(frozen=True)
class Layout:
    """A table's header and rows of ratings, and the number of each column in them."""

    header: Row | None
    body: list[Row]
    words: tuple[int, int]
    score: int
    word_class: int | None

    def __str__(self) -> str:
        name = partial(column_name, header=self.header)
        text = f"words in {name(self.words[0])} and {name(self.words[1])}"
        text += f", score in {name(self.score)}"
        return text if self.word_class is None else f"{text}, class in {name(self.word_class)}"


def find_layout(path: Path, rows: list[Row], columns: str | None) -> Layout:
    """Return a table's layout. `columns` are the user's WORD,WORD,SCORE[,CLASS], if given."""
    table = _Table(path, rows)
    if columns is not None:
        headed = [table.header or Row(0, []), *table.body]
        first, second, score, *rest = named_columns(path, columns, headed, _FORM)
        return Layout(table.header, table.body, (first, second), score, rest[0] if rest else None)
    score = table.score_column()
    word_class = table.class_column(score)
    words = table.word_columns(score, word_class)
    return Layout(table.header, table.body, words, score, word_class)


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
        for row in body:
            if header and len(row.cells) > len(header.cells):
                raise CtxoptError(
                    f"{self._path}, line {row.line}: there are {len(row.cells)} cells under a "
                    f"header of {len(header.cells)}. Quote cells that hold the delimiter."
                )
        return header, body

    def _values(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.body]

    def _is_index(self, column: int) -> bool:
        """Return whether a column only numbers the rows."""
        if self.header and column < min(self._text, default=0):
            return bool(_INDEX.fullmatch(self._labels[column]))
        counting = [str(number) for number in range(len(self.body) + 1)]
        return column == 0 and self._values(column) in (counting[:-1], counting[1:])

    def score_column(self) -> int:
        """Return the one numeric column, or the one whose header says that it is the score."""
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
            if len(matches) == 1:
                return matches[0]
            if matches:
                break
        raise self._ambiguous("the score", candidates)

    def class_column(self, score: int) -> int | None:
        """Return the column that is headed as the class, or whose values look like classes."""
        for column in self._columns:
            if _CLASS.fullmatch(self._labels[column]) and column != score:
                return column
        for column in self._text if len(self._text) > 2 else ():
            values = set(self._values(column)) - {""}
            few = 4 * len(values) <= len(self.body) and column == self._text[2] < score
            if all(map(is_word_class, values)) or (few and self.header is None):
                return column
        return None

    def word_columns(self, score: int, word_class: int | None) -> tuple[int, int]:
        """Return the two columns headed as words, or else the only two that can be them."""
        text = [column for column in self._text if column != word_class]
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
