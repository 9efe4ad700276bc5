"""Opens whatever a user gives as a model, and lists neighbours for the command line."""

from dataclasses import dataclass
from pathlib import Path

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.folder import load
from ctxopt.embedder.lookup import NOT_FOUND
from ctxopt.embedder.vectors import StrPath, Vectors
from ctxopt.embedder.vocabulary import Vocabulary

AnyModel = Embedder | Vectors | StrPath


@dataclass(frozen=True)
class Neighbour:
    """A word near another. A `count` is that in the corpus, or None for a word file."""

    word: str
    cosine: float
    count: int | None


@dataclass(frozen=True)
class NeighbourList:
    """One entry of `neighbours --json`."""

    word: str
    count: int | None
    neighbours: list[Neighbour]


def open_model(given: AnyModel, encoding: str = "utf-8", language: str | None = None) -> Embedder:
    """Return an embedder. `encoding` and `language` are those of a word file."""
    if isinstance(given, Embedder):
        return given
    if not isinstance(given, Vectors) and Path(given).expanduser().is_dir():
        return load(given)
    from ctxopt.evaluation.word_files import as_embedder  # a folder does without its dictionaries

    vectors = given if isinstance(given, Vectors) else Vectors.load(given, encoding)
    return as_embedder(vectors, language)


def neighbour_list(model: Embedder, word: str, count: int) -> NeighbourList:
    """Return a word's nearest neighbours, with how often the corpus had each one's entry."""

    def count_at(row: int) -> int | None:
        if not isinstance(model.lookup, Vocabulary):
            return None
        return 0 if row == NOT_FOUND else int(model.lookup.counts[row])

    neighbours = [
        Neighbour(other, cosine, count_at(model.vectors.row_of[other]))
        for other, cosine in model.neighbours(word, count)
    ]
    return NeighbourList(word, count_at(model.lookup.find_typed(word)), neighbours)


def guess_note(model: Embedder, word: str) -> str | None:
    """Return what a model takes a word for, if it has no vector of its own for it."""
    kind = None if word in model else model.analyser.guess_kind(word)
    if kind is None:
        return None
    words = [model.lookup.words[row] for row in model.weights_of(word)]
    taken_for = {
        "inflection": f"It is taken for a form of {words[0]}.",
        "slip": f"It is taken for a misspelling of {words[0]}.",
        "relatives": f"Its vector is guessed from words like it: {', '.join(words[:3])}.",
    }
    return f"The model has not learned {word!r}. {taken_for[kind]}"
