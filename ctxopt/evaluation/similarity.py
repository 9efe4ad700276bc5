"""Word similarity: pairs with human ratings. An outcome is a cosine."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ctxopt.corpus.reading import normalise
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark, Outcomes, class_name
from ctxopt.evaluation.columns import Layout, find_layout
from ctxopt.evaluation.lexicon import Lexicon, unit_rows
from ctxopt.evaluation.table import Row, is_number, to_number
from ctxopt.training.vectors import Vectors

SIMLEX_CLASSES = ["A"] * 111 + ["N"] * 666 + ["V"] * 222
# The first two pairs of SimLex-999 and its translations: a file that has them is in its order.
_SIMLEX_OPENINGS = {
    "old new smart intelligent",
    "alt neu klug intelligent",
    "vecchio nuovo sveglio intelligente",
}
_SUFFIXED = re.compile(r".+-[nvjar]", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Similarity(Benchmark):
    kind = "similarity"

    scores: Sequence[float]
    word_classes: Sequence[tuple[str, str]]

    def ratings(self) -> list[float]:
        return list(self.scores)

    def rows(self, lexicon: Lexicon) -> list[list[int]]:
        return [
            list(map(lexicon.find, words, classes))
            for words, classes in zip(self.items, self.word_classes, strict=True)
        ]

    def outcomes(self, vectors: Vectors, lexicon: Lexicon) -> Outcomes:
        rows = np.array(self.rows(lexicon))
        known = (rows >= 0).all(axis=1)
        cosines = np.full(len(rows), np.nan, np.float32)
        cosines[known] = unit_rows(vectors.matrix[rows[known]]).prod(axis=1).sum(axis=1)
        return cosines


def read_similarity(path: Path, rows: list[Row], columns: str | None) -> Similarity:
    layout = find_layout(path, rows, columns)
    scores = _scores(path, layout)
    pairs = [(row.cell(layout.words[0]), row.cell(layout.words[1])) for row in layout.body]
    note = str(layout)
    word_classes = [("", "")] * len(pairs)
    if all(_SUFFIXED.fullmatch(word) for pair in pairs for word in pair):
        word_classes = [(class_name(a[-1]), class_name(b[-1])) for a, b in pairs]
        pairs = [(a[:-2], b[:-2]) for a, b in pairs]
        note += ", suffixes as classes"
    opening = " ".join(normalise(word) for pair in pairs[:2] for word in pair)
    if layout.word_class is not None:
        classes = [class_name(row.cell(layout.word_class)) for row in layout.body]
    elif len(pairs) == len(SIMLEX_CLASSES) and opening in _SIMLEX_OPENINGS:
        classes = SIMLEX_CLASSES
        note += ", classes by the rows of SimLex-999"
    else:
        classes = [first if first == second else "" for first, second in word_classes]
    word_classes = [(a or c, b or c) for (a, b), c in zip(word_classes, classes, strict=True)]
    return Similarity(pairs, classes, note, scores, word_classes)


def _scores(path: Path, layout: Layout) -> list[float]:
    cells = [row.cell(layout.score) for row in layout.body]
    with_points = any("." in cell for cell in cells)
    for row, cell in zip(layout.body, cells, strict=True):
        if not all(map(row.cell, layout.words)):
            fault = "a word is missing"
        elif not cell:
            fault = "the score is missing"
        elif not is_number(cell) or not math.isfinite(to_number(cell)):
            fault = f"the score {cell!r} is not a number"
        elif with_points and "," in cell:
            fault = f"the score {cell!r} has a comma where others have a decimal point"
        else:
            continue
        raise CtxoptError(f"{path}, line {row.line}: {fault}. The file was read with {layout}.")
    return list(map(to_number, cells))
