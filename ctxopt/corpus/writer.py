"""Writes the store: files are unpacked and encoded on threads, and appended in corpus order."""

import json
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from ctxopt.cache import append_array
from ctxopt.corpus.chunks import merge_small_texts
from ctxopt.corpus.cleaning import cleans, mended_note
from ctxopt.corpus.columns import ColumnWriters
from ctxopt.corpus.encoder import EncodedChunk, encode_chunk
from ctxopt.corpus.formats import CONLL, TEXT
from ctxopt.corpus.read_ahead import chain_on_threads, one_ahead, usable_cores
from ctxopt.corpus.repeats import Repeats
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.sources import Source, select_sources
from ctxopt.corpus.tokeniser import Tokeniser
from ctxopt.errors import CtxoptError
from ctxopt.progress import Progress

_GROUP_BYTES = 2**19  # on disk. Smaller files share a thread's task.


def write_store(files: Sequence[Path], reading: Reading, folder: Path, progress: Progress) -> None:
    """Encode corpus files into an empty folder."""
    selection = select_sources(files, reading, progress)
    selection.sources = [each for each in selection.sources if each.path.stat().st_size]
    is_text = _is_text(selection.sources)
    groups = [(group, Counter[str]()) for group in _groups(selection.sources)]
    sources = [_encode_files(group, reading, mended) for group, mended in groups]
    share_before = {file: number / len(files) for number, file in enumerate(files)}
    columns = ColumnWriters(folder, reading, has_lemmas=not is_text)
    # Plain text has no tags, so the columns will refuse the unit lemma_pos.
    tokenises = reading.tokenises and is_text and reading.unit != "lemma_pos"
    tokeniser = Tokeniser(reading, columns.form_spellings) if tokenises else None
    drops_repeats = tokenises and cleans(reading) and not reading.keep_repeats
    repeats = Repeats()
    documents = []
    tokens = skipped = 0
    has_heads, warning = False, None
    with closing(chain_on_threads(sources, usable_cores(), folder)) as chunks:
        for chunk in map(tokeniser.tokenise, chunks) if tokeniser else chunks:
            if drops_repeats:
                chunk = repeats.without_repeats(chunk)
            columns.append(chunk)
            append_array(folder / "heads", chunk.heads, np.int32)
            append_array(folder / "sentences", tokens + chunk.sentences, np.int64)
            documents.append(tokens + chunk.documents)
            tokens += len(chunk.heads)
            skipped += chunk.skipped
            has_heads |= bool(chunk.heads.any())
            warning = warning or chunk.warning
            progress(f"Encoding: {tokens:,} tokens", share_before[chunk.path])
    if not tokens:
        damaged = f" ({skipped:,} damaged sentences were skipped)" if skipped else ""
        first = next(file for file in files if file not in selection.unread)
        raise CtxoptError(" ".join([f"There are no words in {first}{damaged}.", *selection.notes]))
    columns.finish()
    if reading.version > 1:
        _refuse_withheld_text(folder, files[0])
    append_array(folder / "sentences", np.array([tokens]), np.int64)
    append_array(folder / "documents", np.unique(np.concatenate([*documents, [tokens]])), np.int64)
    facts = {
        "skipped": skipped,
        "has_heads": has_heads,
        "has_lemmas": _has_lemmas(folder),
        "language": reading.language,
        "version": reading.version,
        "file_types": selection.kinds,
        "unread": selection.notes,
        "cleaned": mended_note(sum((mended for _, mended in groups), Counter())),
        "repeats": repeats.count,
        "is_text": is_text,
        "tokenised": tokenises,
        "warning": warning,
    }
    (folder / "facts.json").write_text(json.dumps(facts))


def _is_text(sources: Sequence[Source]) -> bool:
    """Return whether files are text, and refuse a mixture with those that have a token a line."""
    examples = {each.kind.format: f"{each.kind.description} ({each.path})" for each in sources}
    if len(examples) > 1:
        raise CtxoptError(
            f"The corpus mixes {examples[CONLL]} with {examples[TEXT]}. "
            "Name one kind, with a pattern such as 'corpus/*.conllu'."
        )
    return CONLL not in examples


def _refuse_withheld_text(folder: Path, example: Path) -> None:
    if (folder / "forms.names").read_bytes() == b"_\n":
        raise CtxoptError(
            f"There are no words in {example}: every form is `_`. Some treebanks withhold their "
            "text for its licence, and their README says how to put it back."
        )


def _has_lemmas(folder: Path) -> bool:
    """Return whether there is a column of lemmas that does not just repeat the forms."""
    lemmas, forms = folder / "lemmas.names", folder / "forms.names"
    return lemmas.exists() and lemmas.read_bytes() != forms.read_bytes()


def _groups(sources: Sequence[Source]) -> Iterator[list[Source]]:
    """Yield runs of files: a large one, or several small ones."""
    group: list[Source] = []
    size = 0
    for source in sources:
        group.append(source)
        size += source.path.stat().st_size
        if size >= _GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _encode_files(
    sources: Sequence[Source], reading: Reading, mended: Counter[str]
) -> Generator[EncodedChunk, None, None]:
    chunks = (chunk for source in sources for chunk in source.chunks(mended))
    for chunk in one_ahead(merge_small_texts(chunks)):
        yield encode_chunk(chunk, reading)
