"""Reads labelled texts from a table, from records, or from lines that start with a label."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

from ctxopt.embedder.segmentation import words_of_pieces
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.labels import Labels
from ctxopt.evaluation.records import has_records, read_records
from ctxopt.evaluation.rows import (
    Row,
    column_name,
    is_number,
    is_sheet,
    named_columns,
    one_spelling_each,
    sheet_rows,
    split_texts,
    table_lines,
    usual_width,
    without_titles,
)

MAX_LABELS = 1000

_TEXT = re.compile(r"text|sentence|review|question|content|document|tweet|body|message|comment")
_LABEL = re.compile(r"(gold[ _-]?)?(labels?|class|category|sentiment|target|topic|intent|y)")
_NO_VALUE = re.compile(r"n/?a|nan|null|-?inf|#.+")
_MAX_HEADER_ROWS = 3
_FASTTEXT_MARK = "__label__"


def read_labels(path: Path, encoding: str, columns: str | None, language: str | None) -> Labels:
    """Read labelled texts. `columns` are the user's TEXT,LABEL, if given."""
    rows = _from_header(without_titles(_read_rows(path, encoding, columns)))
    if len(rows) < 2:
        raise CtxoptError(f"There are no labelled texts in {path}. Write a label and a text a row.")
    if columns is None:
        text, label = _find_columns(path, rows)
    else:
        text, label = named_columns(path, columns, rows, "TEXT,LABEL")
    header = rows[0] if _is_header(rows, text, label) else None
    layout = f"texts in {column_name(text, header)}, labels in {column_name(label, header)}"
    advice = f"It was read with {layout}; --columns TEXT,LABEL names others."
    width = len(header.cells) if header else usual_width(rows)
    body = [row for row in rows if header is None or row.cells != header.cells]
    kept = [row for row in body if row.cell(text)]
    if 2 * sum(not is_number(row.cell(text)) for row in kept) <= len(body):
        raise CtxoptError(f"Most rows of {path} have no text. {advice}")
    if fault := _first_fault(kept, label, width):
        raise CtxoptError(f"{path}, {fault}. The file was read with {layout}.")

    labels = one_spelling_each(row.cell(label) for row in kept)
    counts = Counter(labels)
    if not 2 <= len(counts) <= min(MAX_LABELS, len(kept) - 1):
        raise CtxoptError(
            f"{path} has {len(counts):,} labels for {len(kept):,} texts. It needs 2 to "
            f"{MAX_LABELS:,}, and fewer than texts. {advice}"
        )
    note = f"{layout}; {len(kept):,} texts with {len(counts):,} labels"
    note += f", the commonest on {max(counts.values()) / len(kept):.0%}"
    if lone := [name for name, count in counts.items() if count == 1]:
        note += f"; labels of one text only: {len(lone):,}, such as {lone[0][:40]!r}"
    if len(kept) < len(body):
        note += f"; rows skipped for having no text: {len(body) - len(kept):,}"
    texts = [row.cell(text) for row in kept]
    return Labels(_tokenised(texts, language), labels, note, texts)


def _from_header(rows: list[Row]) -> list[Row]:
    """Return the rows from an early one that is headed as texts and labels, if there is one."""
    for start, row in enumerate(rows[:_MAX_HEADER_ROWS]):
        names = [cell.lower() for cell in row.cells]
        if any(map(_TEXT.fullmatch, names)) and any(map(_LABEL.fullmatch, names)):
            return rows[start:]
    return rows


def _first_fault(rows: list[Row], label: int, width: int) -> str | None:
    """Return the line and the fault of the first row that is too wide, or has no label."""
    # Among names, "NA" and "none" can be labels.
    are_numbers = 2 * sum(is_number(row.cell(label)) for row in rows) > len(rows)
    for row in rows:
        if len(row.cells) > width:
            return (
                f"line {row.line}: there are {len(row.cells)} cells, not {width}. "
                "Quote cells with a delimiter"
            )
        if not row.cell(label):
            return f"line {row.line}: the label is missing"
        if are_numbers and _NO_VALUE.fullmatch(row.cell(label).lower()):
            return f"line {row.line}: {row.cell(label)!r} stands for a missing label"
    return None


def _tokenised(texts: list[str], language: str | None) -> list[tuple[str, ...]]:
    """Return each text's words, as a raw corpus in this language has them."""
    pieces = list(dict.fromkeys(piece for text in texts for piece in text.split()))
    words_of = dict(zip(pieces, words_of_pieces(pieces, language), strict=True))
    return [tuple(word for piece in text.split() for word in words_of[piece]) for text in texts]


def _read_rows(path: Path, encoding: str, columns: str | None) -> list[Row]:
    """Return a file's rows. A line that starts with `#` is kept, since a text may."""
    if is_sheet(path):
        return sheet_rows(path, min_cells=2)
    if has_records(path):
        return read_records(path, encoding, partial(_needed_keys, path, columns))
    lines = table_lines(path, encoding)
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if filled and filled[0][1].startswith(_FASTTEXT_MARK):
        return [_fasttext_row(path, number, line) for number, line in filled]

    # Texts hold commas too, but not the same number each.
    readings = [split_texts(lines, delimiter) for delimiter in "\t;,|"]
    rows, broken_line = max(readings, key=lambda reading: round(_regularity(reading[0]), 1))
    if _regularity(rows) < 0.9 and _start_with_labels([line for _, line in filled]):
        return [Row(number, line.strip().split(maxsplit=1)) for number, line in filled]
    if broken_line:
        raise CtxoptError(f"{path}, line {broken_line}: a quoted cell is not closed.")
    return [row for row in rows if row.filled > 1 or not row.cells[0].startswith("#")]


def _needed_keys(path: Path, columns: str | None, keys: list[str]) -> list[str]:
    """Return the keys of the text and the label, or all if only the values can tell."""
    if columns is not None:
        return [keys[place] for place in named_columns(path, columns, [Row(1, keys)], "TEXT,LABEL")]
    texts = [key for key in keys if _TEXT.fullmatch(key.lower())]
    labels = [key for key in keys if _LABEL.fullmatch(key.lower())]
    return texts + labels if texts and labels else keys


def _regularity(rows: list[Row]) -> float:
    """Return the share of rows that have the usual number of cells, or 0 if that is one."""
    table = without_titles(rows)
    if not table or (width := usual_width(table)) < 2:
        return 0.0
    # A mark that only the last texts have must not make titles of all the others.
    titles = min(len(rows) - len(table), _MAX_HEADER_ROWS, len(table) - 1)
    return sum(len(row.cells) == width for row in table) / (len(rows) - titles)


def _start_with_labels(lines: list[str]) -> bool:
    """Return whether each line starts with a number or a word in capitals, and then a space."""
    return all(re.match(r"[-+]?[0-9A-Z_]{2,}(:\w+)? |[0-9] ", line) for line in lines)


def _fasttext_row(path: Path, number: int, line: str) -> Row:
    if not line.startswith(_FASTTEXT_MARK) or line.count(_FASTTEXT_MARK) > 1:
        raise CtxoptError(f"{path}, line {number}: expected one {_FASTTEXT_MARK}, and then a text.")
    return Row(number, line.removeprefix(_FASTTEXT_MARK).strip().split(maxsplit=1))


def _find_columns(path: Path, rows: list[Row]) -> tuple[int, int]:
    """Return the columns of the text and the label, by their headers or else by their values."""
    columns = range(max(len(rows[0].cells), usual_width(rows)))
    names = [rows[0].cell(column).lower() for column in columns]
    values = [[row.cell(column) for row in rows[1:]] for column in columns]
    filled = [column for column in columns if any(values[column])]
    few = [column for column in filled if 2 * len(set(values[column])) <= len(rows)]
    wordy = [column for column in columns if 2 * sum(" " in v for v in values[column]) >= len(rows)]

    labels = [column for column in columns if _LABEL.fullmatch(names[column])] or few
    texts = [column for column in columns if _TEXT.fullmatch(names[column])]
    texts = texts or [column for column in wordy if column not in labels]
    if len(columns) == 2 and len(texts) == 1:
        return texts[0], 1 - texts[0]
    if len(columns) == 2 and len(labels) == 1:
        return 1 - labels[0], labels[0]
    if len(texts) == len(labels) == 1 and texts != labels:
        return texts[0], labels[0]
    raise CtxoptError(
        f"It is unclear which of the {len(columns)} columns of {path} hold the text and the label. "
        "Name them, by header or number, with --columns TEXT,LABEL."
    )


def _is_header(rows: list[Row], text: int, label: int) -> bool:
    """Return whether the first row names the columns: no other row has its label."""
    first = rows[0]
    if any(row.cell(label) == first.cell(label) and row.cells != first.cells for row in rows):
        return False
    return len(first.cell(text).split()) <= 2
