"""A vocabulary with a vector for each word."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
StrPath = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Vectors:
    """Word vectors. `vectors[word]`, `word in vectors` and `len(vectors)` work as in a dict.

    Args:
        words: The vocabulary, frequent words first.
        matrix: A float32 array whose row i is the vector of `words[i]`.

    Example:
        >>> vectors = Vectors(["cat", "dog"], np.eye(2, dtype=np.float32))
        >>> vectors["dog"].tolist()
        [0.0, 1.0]
    """

    words: Sequence[str]
    matrix: Matrix

    @cached_property
    def row_of(self) -> dict[str, int]:
        """The row of each word."""
        return first_rows(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.row_of

    def __getitem__(self, word: str) -> Matrix:
        vector: Matrix = self.matrix[self.row_of[word]]
        return vector

    def get(self, word: str, default: Matrix) -> Matrix:
        """Return a word's vector, or a default.

        Args:
            word: The word, spelled as in `words`.
            default: What to return if the word has no vector.

        Returns:
            A row of `matrix`, or `default`.

        Example:
            >>> vectors = Vectors(["cat"], np.ones((1, 2), np.float32))
            >>> vectors.get("dog", np.zeros(2, np.float32)).tolist()
            [0.0, 0.0]
        """
        return self[word] if word in self.row_of else default

    def save(self, path: StrPath) -> None:
        """Write the vectors to a file that gensim and word2vec read.

        Args:
            path: `.bin` for word2vec's binary format, or `.vec` or `.txt` for its text format.
                A further `.gz`, `.bz2` or `.xz` compresses the file.

        Raises:
            CtxoptError: The ending is another, a word has a space, or the file cannot be written.

        Example:
            >>> Vectors(["cat"], np.ones((1, 2), np.float32)).save("pets.vec")
        """
        from ctxopt.embedder.word2vec_files import (
            write_vectors,
        )  # which brings the archives' readers

        write_vectors(Path(path), self.words, self.matrix)

    @classmethod
    def load(cls, path: StrPath, encoding: str = "utf-8") -> "Vectors":
        """Read vectors from a file.

        Args:
            path: A file in word2vec's binary format, or in its or GloVe's text format. Either may
                be compressed.
            encoding: That of the words, if they are not UTF-8.

        Returns:
            The vectors, in the file's order.

        Raises:
            CtxoptError: The file is missing, cut off, malformed or in another format.

        Example:
            >>> Vectors(["cat"], np.ones((1, 2), np.float32)).save("pets.bin")
            >>> Vectors.load("pets.bin").words
            ['cat']
        """
        from ctxopt.embedder.word2vec_files import read_vectors

        return cls(*read_vectors(Path(path), encoding))


def first_rows(words: Sequence[str]) -> dict[str, int]:
    """Return the position at which each word first stands."""
    rows = range(len(words))
    return dict(zip(reversed(words), reversed(rows), strict=True))


def unit_rows(matrix: Matrix) -> Matrix:
    """Return the rows scaled to length 1. A row of zeros stays as it is."""
    norms = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return np.asarray(matrix / np.where(norms > 0, norms, 1), np.float32)
