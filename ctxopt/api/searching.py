"""Searches files of documents for the command line. Their index is kept in the cache."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, overload

import numpy as np

from ctxopt.api.models import open_model
from ctxopt.cache import Cache, cache_key, map_array, read_names, write_names
from ctxopt.cache_cap import INDEX_KIND, open_capped
from ctxopt.corpus.reader_versions import reader_versions
from ctxopt.corpus.settings import Reading
from ctxopt.embedder.bm25 import TermScores
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.folder import MANIFEST
from ctxopt.embedder.index import Hit, Index
from ctxopt.embedder.passages import Passages
from ctxopt.embedder.search_analyser import SearchAnalyser
from ctxopt.errors import CtxoptError
from ctxopt.files import file_names, find_files, fingerprint
from ctxopt.progress import Progress
from ctxopt.words import stems

_LAYOUT = 2  # raise it whenever the same model and documents give another index
_TERM_ARRAYS = ("starts", "passages", "values")
_EXCERPT_CHARACTERS = 280
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z0-9])|(?<=[\u3002\uff01\uff1f])|\n\s*\n")

_log = logging.getLogger("ctxopt")


@dataclass(frozen=True)
class Found:
    """A hit in `search --json`."""

    id: str
    score: float
    passage: str
    excerpt: str  # the sentences of the passage that match best


@dataclass(frozen=True)
class Answered:
    """One entry of `search --json`."""

    query: str
    hits: list[Found]


def search_files(
    model_path: Path,
    named: Sequence[str],
    queries: Sequence[str],
    count: int,
    reading_keys: Mapping[str, Any],
    progress: Progress,
) -> list[Answered]:
    """Return each query's hits among the documents of some files, folders or globs."""
    if not all(query.strip() for query in queries):
        raise CtxoptError("A query is empty. Give each a word or more.")
    reading, model = Reading.parse(reading_keys), open_model(model_path)
    files = find_files(named)
    model_file = model_path.expanduser()
    key = cache_key(
        INDEX_KIND,
        _LAYOUT,
        fingerprint(model_file / MANIFEST if model_file.is_dir() else model_file),
        [(name, fingerprint(path)) for path, name in file_names(named, files).items()],
        [Path(path).expanduser().is_file() for path in named],  # which decides what a document is
        reading.model_dump(),
        [version(package) for package in ("PyStemmer", "icu4py", "bm25s", "ctxopt")],
        reader_versions(),
    )

    def build(folder: Path) -> None:
        # A search of a kept index does without the readers.
        from ctxopt.corpus.documents import division_of, selected_documents
        from ctxopt.corpus.sources import select_sources

        selection = select_sources(files, reading, progress)
        progress("Reading the documents", 0)
        passages = Passages.of(selected_documents(named, reading, selection))
        if not any(map(str.strip, passages.texts)):
            raise CtxoptError(f"There is no text in {', '.join(named)}.")
        progress(f"Indexing {len(passages.ids):,} documents", 0.3)
        _write(model.index_passages(passages), folder)
        (folder / "unread.json").write_text(json.dumps(selection.notes))
        _log_reading(passages, division_of(named, reading) == "lines")

    def read(folder: Path) -> tuple[Index, list[str]]:
        return _read(model, folder), json.loads((folder / "unread.json").read_bytes())

    index, unread = open_capped(Cache(), key, build, read)
    for note in unread:
        _log.info("%s", note)
    return [
        Answered(query, [_found(hit, query, model) for hit in hits])
        for query, hits in zip(queries, index.search(queries, count), strict=True)
    ]


def _log_reading(passages: Passages, by_lines: bool) -> None:
    _log.info("Indexed %s documents, and kept the index in the cache.", f"{len(passages.ids):,}")
    if by_lines:
        _log.info("Each line is a document. With --documents files, the whole file is one.")
    elif note := passages.empty_note():
        _log.info("%s.", note)


def _found(hit: Hit, query: str, model: Embedder) -> Found:
    return Found(hit.id, hit.score, hit.passage.strip(), _excerpt(hit.passage, query, model))


def _excerpt(passage: str, query: str, model: Embedder) -> str:
    """Return a few lines of a passage, from the place that matches a query best."""
    whole = " ".join(passage.split())
    if len(whole) <= _EXCERPT_CHARACTERS:
        return whole
    sentences = [" ".join(each.split()) for each in _SENTENCE_END.split(passage) if each.strip()]
    parts = [part for each in sentences for part in _short_parts(each)]
    scores = model.encode(parts) @ model.encode(query) if model.dim else np.zeros(len(parts))
    if isinstance(model.analyser, SearchAnalyser):
        rules = model.analyser.rules
        asked, *having = (
            set(stems(words, rules.language)) for words in rules.of_texts([query, *parts])
        )
        scores = scores + [len(asked & terms) / max(len(asked), 1) for terms in having]
    first = int(scores.argmax())
    text, *rest = _short_parts(" ".join(parts[first:]))
    return f"{'… ' if first else ''}{text}{' …' if rest else ''}"


def _short_parts(text: str) -> list[str]:
    most = _EXCERPT_CHARACTERS
    return re.findall(rf"\S.{{0,{most - 1}}}(?=\s|$)|\S{{{most}}}", text)


class _StoredTexts(Sequence[str]):
    """Texts in a mapped file, of which only the hits are decoded."""

    def __init__(self, folder: Path) -> None:
        self._bytes = map_array(folder / "texts", np.uint8)
        self._starts = np.load(folder / "text_starts.npy")

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> list[str]: ...
    def __getitem__(self, place: int | slice) -> str | list[str]:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        return self._bytes[self._starts[place] : self._starts[place + 1]].tobytes().decode()


def _write(index: Index, folder: Path) -> None:
    passages = index.passages
    with (folder / "texts").open("wb") as file:
        sizes = [file.write(text.encode(errors="replace")) for text in passages.texts]
    (folder / "ids.json").write_text(json.dumps(passages.ids))
    arrays = {"text_starts": np.cumsum([0, *sizes]), "firsts": passages.firsts}
    arrays["vectors"] = index.vectors
    if index.term_scores:
        write_names(folder / "terms", index.term_scores.terms)
        arrays |= {name: getattr(index.term_scores, name) for name in _TERM_ARRAYS}
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def _read(model: Embedder, folder: Path) -> Index:
    def array(name: str) -> Any:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

    ids = json.loads((folder / "ids.json").read_bytes())
    passages, scores = Passages(ids, array("firsts"), _StoredTexts(folder)), None
    if model.bm25 and isinstance(model.analyser, SearchAnalyser):
        terms = read_names(folder / "terms")
        scores = TermScores(model.bm25, model.analyser.rules, terms, *map(array, _TERM_ARRAYS))
    return Index(passages, array("vectors"), model.encode, model.bm25, scores)
