"""Draws a map of a model's commonest words, or of those on a list."""

import html
import logging
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ctxopt.api.models import AnyModel
from ctxopt.api.named_models import model_or_study
from ctxopt.api.neighbours import check_number, without_vectors
from ctxopt.api.outputs import check_output
from ctxopt.contexts.stop_files import read_word_list
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.lookup import NOT_FOUND, has_letter
from ctxopt.embedder.neighbour_lists import Listed, NeighbourLister
from ctxopt.embedder.vectors import Matrix, StrPath
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.errors import CtxoptError
from ctxopt.files import counted, writing
from ctxopt.progress import Progress, no_progress
from ctxopt.reporting.word_map import plane_points, render_map

DEFAULT_WORDS, MAX_WORDS, MAX_NEIGHBOURS = 5000, 20_000, 100
_NAMED_WORDS = 10

_log = logging.getLogger("ctxopt")


class WordMap:
    """A map of words, which a notebook shows in its cell.

    Attributes:
        words: Those that it shows.
        points: An array with the x and y of each, between 0 and 1.
        missing: The words of the list that have no vector.
        html: The whole page.
    """

    def __init__(
        self, words: list[str], points: Matrix, missing: list[str], page: str, inputs: list[Path]
    ) -> None:
        self.words, self.points, self.missing, self.html = words, points, missing, page
        self._inputs = inputs

    def __repr__(self) -> str:
        return f"<WordMap of {counted(len(self.words), 'word')}>"

    def _repr_html_(self) -> str:
        size = "width: 100%; height: 600px; border: 1px solid #ccc"
        page = html.escape(self.html)
        return f'<iframe sandbox="allow-scripts" style="{size}" srcdoc="{page}"></iframe>'

    def save(self, path: StrPath) -> None:
        """Write the page to a file whose name ends in `.html`."""
        path = Path(path).expanduser()
        check_map_output(path, *self._inputs)
        with writing(path) as file:
            file.write(self.html.encode(errors="replace"))


def word_map(
    model: AnyModel,
    words: StrPath | Iterable[str] | None = None,
    count: int = 10,
    *,
    top: int | None = None,
    target: str | None = None,
    storage: str | None = None,
    encoding: str = "utf-8",
    progress: Progress = no_progress,
) -> WordMap:
    """Place words in a plane so that neighbours are near, as a page to search, zoom and click.

    Args:
        model: As for `neighbours`, and so are `target`, `storage` and `progress`.
        words: The words or phrases to show, or the path of a file that lists them.
        count: How many neighbours to list for each. They are those of the whole model.
        top: Without `words`, how many of the commonest words to show. The default is 5,000.
        encoding: That of the list, and of a file of word vectors.

    Returns:
        The map, with `.save(path)`, `.words`, `.points`, `.missing` and `.html`.

    Raises:
        CtxoptError: The list cannot be read, is too long, or has no word with a vector.

    Example:
        >>> model = ctxopt.train("corpus.conllu", "obj")
        >>> drawn = ctxopt.word_map(model, ["verb0", "verb1", "noun0"])
        >>> drawn.save("map.html")
        >>> drawn.points.shape
        (3, 2)
    """
    if words is not None and top is not None:
        raise CtxoptError("Choose the words with --words or with --top, not with both.")
    check_number("count", count, least=1)
    check_number("top", size := DEFAULT_WORDS if top is None else top, least=1)
    if count > MAX_NEIGHBOURS:
        raise CtxoptError(f"A map lists at most {MAX_NEIGHBOURS} neighbours, not {count:,}.")
    given = None if words is None else _given_words(words, encoding)
    if (size := size if given is None else len(given)) > MAX_WORDS:
        raise CtxoptError(f"A map shows at most {MAX_WORDS:,} words, not {size:,}.")
    opened = model_or_study(model, encoding, target, storage, progress)
    opened.check_has_vectors()
    shown, missing = (_commonest(opened, size), []) if given is None else _known(opened, given)
    if not shown:
        raise CtxoptError("The model has no words to show: none of its entries has a letter.")

    progress("Finding each word's neighbours", 0)
    lists = list(NeighbourLister(opened).lists(shown, count))
    progress(f"Placing {counted(len(shown), 'word')}", 0.25)
    points = plane_points(np.array([opened.vector(word) for word in shown]))
    inputs = _paths(model, words)
    title = Path(model).name if isinstance(model, str | os.PathLike) else ""
    page = render_map(title, lists, points, *_places(opened, lists))
    return WordMap(shown, points, missing, page, inputs)


def check_map_output(path: Path, *inputs: object) -> None:
    """Refuse, before any long work, a place where a map cannot or must not be written."""
    check_output(path, _paths(*inputs))
    if path.suffix.lower() not in (".html", ".htm"):
        raise CtxoptError(f"A map is a web page, so end its name in .html, unlike {path}.")


def _paths(*inputs: object) -> list[Path]:
    named = [each for each in inputs if isinstance(each, str | os.PathLike)]
    return [Path(each).expanduser().absolute() for each in named]


def _given_words(words: StrPath | Iterable[str], encoding: str) -> list[str]:
    if isinstance(words, str | os.PathLike):
        words = read_word_list(Path(words).expanduser(), None, encoding)
    listed = list(words) if isinstance(words, Iterable) else []
    if not listed or not all(isinstance(word, str) for word in listed):
        raise CtxoptError(f"Give a list of words or a file's path, not {repr(words)[:40]}.")
    return list(dict.fromkeys(listed))


def _lemma_rows(model: Embedder) -> list[int]:
    lemmas = model.lookup.lemma_rows
    return list(range(len(model.lookup.words))) if lemmas is None else list(lemmas.tolist())


def _commonest(model: Embedder, size: int) -> list[str]:
    """Return the first of the words that can be neighbours and have a letter, one of each lemma."""
    lookup, firsts = model.lookup, dict[int, str]()
    unlisted = set(lookup.source_only if isinstance(lookup, Vocabulary) else ())
    for row, (word, lemma) in enumerate(zip(lookup.words, _lemma_rows(model), strict=True)):
        if len(firsts) == size:
            break
        if row not in unlisted and has_letter(word) and lookup.find_typed(word) == row:
            firsts.setdefault(lemma, word)
    return list(firsts.values())


def _known(model: Embedder, words: list[str]) -> tuple[list[str], list[str]]:
    """Return the words that have a vector, the first of those that share one, and the others."""
    missing = without_vectors(model, words)
    names = _named(list(missing))
    if len(missing) == len(words):
        raise CtxoptError(f"The model has a vector for no word of the list: {names}.")
    if missing:
        _log.warning("Left out %s without a vector: %s.", counted(len(missing), "word"), names)
    firsts: dict[int | str, str] = {}
    repeats = []
    for word in words:
        row = model.lookup.find_typed(word)
        if (
            word not in missing
            and firsts.setdefault(word if row == NOT_FOUND else row, word) != word
        ):
            repeats.append(word)
    if repeats:
        _log.info("Left out, since the list has another form of the word: %s.", _named(repeats))
    return list(firsts.values()), list(missing)


def _named(words: list[str]) -> str:
    names = ", ".join(repr(word[:40]) for word in words[:_NAMED_WORDS])
    return f"{names} and others" if len(words) > _NAMED_WORDS else names


def _places(model: Embedder, lists: list[Listed]) -> tuple[dict[int, int], dict[str, int]]:
    """Return the place on the map of each row whose lemma is there, and of each of its forms."""
    lemmas, place_of = _lemma_rows(model), dict[int, int]()
    for place, (entry, own_row, _) in enumerate(lists):
        if entry.mark != "guessed":
            place_of.setdefault(lemmas[own_row], place)
    rows = {row: place_of[lemma] for row, lemma in enumerate(lemmas) if lemma in place_of}
    return rows, {form: rows[row] for form, row in model.form_rows().items() if row in rows}
