"""Adds sentences of a corpus to lists of neighbours. The sentences' index is kept in the cache."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ctxopt.cache import Cache, cache_key
from ctxopt.cache_cap import INDEX_KIND, open_capped
from ctxopt.corpus.reader_versions import prose_versions
from ctxopt.corpus.sentence_index import SentenceIndex, WordMaking
from ctxopt.corpus.shared_contexts import Concordance, Term, Uses
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.neighbour_lists import Example, Listed, Neighbour, NeighbourList
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.embedder.word_rules import WordRules
from ctxopt.errors import CtxoptError
from ctxopt.files import fingerprint
from ctxopt.progress import Progress

_LAYOUT = 1  # raise it whenever the same files give another index
_NAMED_CONTEXTS = 5

_log = logging.getLogger("ctxopt")


class Texts(NamedTuple):
    """The files that examples are taken from, and the keys of the section `reading` for them."""

    files: Sequence[Path]
    reading: Mapping[str, Any]


def with_examples(
    model: Embedder, lists: Sequence[Listed], count: int, texts: Texts, progress: Progress
) -> Iterator[NeighbourList]:
    """Yield the lists, with `count` pairs of sentences for each neighbour."""
    making = _word_making(model)
    concordance = Concordance(_open_index(texts, making, progress), model.lookup, making.rules)
    terms = []
    for entry, own_row, rows in lists:
        terms += [Term(entry.word, own_row), *(Term(model.lookup.words[row], row) for row in rows)]
    uses = concordance.uses(terms)

    def illustrated(word: str, own: Uses, neighbour: Neighbour, other: Uses) -> Neighbour:
        examples = [
            Example(text, str(file), line, (word, neighbour.word)[side], concordance.name(context))
            for side, context, (text, file, line) in concordance.show(own, other, count)
        ]
        best = map(concordance.name, islice(concordance.shared(own, other), _NAMED_CONTEXTS))
        names = list(dict.fromkeys([*best, *(example.context for example in examples)]))
        return replace(neighbour, shared_contexts=names, examples=examples)

    for entry, *_ in lists:
        own = next(uses)
        if not len(own.sentences):
            _log.info("These texts do not have %r, so it has no examples.", entry.word)
        neighbours = [illustrated(entry.word, own, each, next(uses)) for each in entry.neighbours]
        yield replace(entry, neighbours=neighbours)


def _word_making(model: Embedder) -> WordMaking:
    if not isinstance(model.lookup, Vocabulary):
        return WordMaking(WordRules(whole_tokens=True), (), "form")
    unit = "form" if model.unit == "stem" else model.unit
    return WordMaking(model.lookup.rules, model.lookup.phrases, unit)


def _open_index(texts: Texts, making: WordMaking, progress: Progress) -> SentenceIndex:
    """Return the index of the files' present content."""

    def contents() -> list[tuple[str, str]]:
        return [(path.name, fingerprint(path)) for path in texts.files]

    def build(folder: Path) -> None:
        from ctxopt.corpus.sentence_index_writer import write_sentence_index  # and all the readers

        write_sentence_index(texts.files, texts.reading, making, folder, progress)
        if changed := sorted(set(before) - set(contents())):
            raise CtxoptError(f"{changed[0][0]} changed while it was read. Try again.")
        _log.info("Indexed the sentences, and kept the index in the cache.")

    before = contents()
    reading = {key: repr(value) for key, value in texts.reading.items()}
    parts = before, reading, making.as_json(), prose_versions()
    key = cache_key(INDEX_KIND, "sentences", _LAYOUT, *parts)
    index = open_capped(Cache(), key, build, lambda folder: SentenceIndex(folder, texts.files))
    for note in index.notes:
        _log.info("%s", note)
    return index
