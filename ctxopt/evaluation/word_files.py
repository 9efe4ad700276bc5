"""Makes a file of word vectors ready for scoring, with the forms that share a vector marked."""

import math

import numpy as np

from ctxopt.corpus.dictionary import has_dictionary, listed_lemma
from ctxopt.corpus.lemmas import DEFAULT_LANGUAGE
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.lookup import Positions
from ctxopt.embedder.vectors import Vectors, unit_rows

# Rows are sorted into cells by a few rounded columns, and compared whole within a cell.
_CELL_COLUMNS, _CELL_DECIMALS = 8, 3
_ROUNDING = 1e-5  # by which copies of a row can differ, as a share of its length


def as_embedder(vectors: Vectors, language: str | None) -> Embedder:
    """Return vectors as an embedder that guesses nothing.

    A file from `export --forms` repeats a lemma's vector for each of its forms, and does not say
    so. Words count as such forms if their vectors are equal, and so is their stem or lemma.
    """
    groups = _equal_rows(vectors)
    if not groups:
        return Embedder.of_vectors(vectors, language)
    lemma_rows: Positions = np.arange(len(vectors))
    for rows in groups:
        first_of: dict[str, int] = {}
        for row in sorted(rows, key=lambda row: len(vectors.words[row])):
            word = vectors.words[row].lower()
            names = [word, _lemma(word, language or DEFAULT_LANGUAGE)]
            stems = [word[:end] for end in range(1, len(word)) if word[end:].isalpha()]
            lemma_rows[row] = next((first_of[n] for n in names + stems if n in first_of), row)
            first_of |= dict.fromkeys(names, lemma_rows[row])
    return Embedder.of_vectors(vectors, language, lemma_rows)


def _equal_rows(vectors: Vectors) -> list[list[int]]:
    """Return each group of rows that are the same, but for rounding."""
    matrix = vectors.matrix
    some = unit_rows(matrix[:, :: math.ceil(matrix.shape[1] / _CELL_COLUMNS)])
    cells = some.round(_CELL_DECIMALS) + 0.0  # which turns -0 into 0
    _, places, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    by_cell: dict[int, list[int]] = {}
    for row in np.flatnonzero(counts[places] > 1).tolist():
        by_cell.setdefault(places[row], []).append(row)
    groups = []
    for rows in map(np.array, by_cell.values()):
        distances = np.linalg.norm(matrix[rows] - matrix[rows[0]], axis=1)
        groups.append(rows[distances <= _ROUNDING * np.linalg.norm(matrix[rows[0]])].tolist())
    return [rows for rows in groups if len(rows) > 1]


def _lemma(word: str, language: str) -> str:
    return listed_lemma(word, language).lower() if word and has_dictionary(language) else word
