"""Opens a corpus's store, and encodes its files first if the cache does not hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ctxopt.cache import Cache, cache_key
from ctxopt.corpus.file_types import first_chunk_has_heads, first_file_type
from ctxopt.corpus.formats import TEXT
from ctxopt.corpus.lemmas import with_lemmas_as_words, with_stems_as_words
from ctxopt.corpus.reader_versions import reader_versions
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.store import Corpus, no_heads
from ctxopt.corpus.writer import write_store
from ctxopt.files import StrPath, plain_name
from ctxopt.progress import Progress, no_progress

_RULES = 2  # raise it when a text gives other words under the same `Reading.version`


@dataclass(frozen=True)
class CorpusFiles:
    """The files of a corpus, in order, with the SHA-256 of each."""

    name: str  # what messages call the corpus
    named: Sequence[StrPath]  # the files, folders and globs that they were found in
    paths: list[Path]
    fingerprints: list[str]


def load_corpus(
    files: CorpusFiles,
    reading: Reading,
    cache: Cache,
    progress: Progress = no_progress,
    *,
    needs_heads: bool = False,
) -> Corpus:
    """Return the encoded corpus.

    With `needs_heads`, a corpus whose first sentences have none is refused before it is encoded.
    """

    def build(folder: Path) -> None:
        if needs_heads and not first_chunk_has_heads(files.paths, reading):
            raise no_heads(files.name)
        write_store(files.paths, reading, folder, progress)

    # Forms, lemmas and stems share a store.
    later = {"unit", "lemmas", "id_column", "documents", "phrases", "find_phrases"}
    layout = reading.model_dump(exclude=later)
    layout["tokenise"] = _tokeniser_version(files, reading)
    # A file's suffix can decide its type.
    layout["suffixes"] = sorted({plain_name(path).suffix for path in files.paths})
    layout["readers"] = reader_versions()
    key = cache_key("corpus", files.fingerprints, layout, reading.unit == "lemma_pos")
    return under_unit(Corpus.open(cache.entry(key, build), files.name), reading, cache)


def under_unit(corpus: Corpus, reading: Reading, cache: Cache) -> Corpus:
    """Return a store with the reading's unit as its words."""
    if reading.unit == "stem":
        return with_stems_as_words(corpus, reading, cache)
    return with_lemmas_as_words(corpus, reading, cache) if reading.unit == "lemma" else corpus


def _tokeniser_version(files: CorpusFiles, reading: Reading) -> str | None:
    """Return the version of ICU if it will split the corpus, whose words then depend on it."""
    if not reading.tokenises or first_file_type(files.paths, reading).format is not TEXT:
        return None
    from icu4py import icu_version

    return f"ICU {icu_version}, rules {_RULES}"
