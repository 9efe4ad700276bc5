"""Writes the store: files are unpacked and encoded on threads, and appended in corpus order."""

import json
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from ctxopt.cache import append_array
from ctxopt.corpus.chunks import cut_into_chunks
from ctxopt.corpus.columns import ColumnWriters
from ctxopt.corpus.encoder import EncodedChunk, encode_chunk
from ctxopt.corpus.formats import TEXT, Format, common_format
from ctxopt.corpus.read_ahead import chain_on_threads, one_ahead, usable_cores
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.tokeniser import Tokeniser
from ctxopt.errors import CtxoptError
from ctxopt.progress import Progress


def write_store(files: Sequence[Path], reading: Reading, folder: Path, progress: Progress) -> None:
    """Encode corpus files into an empty folder."""
    format = common_format(files, reading.encoding)
    sources = [_encode_file(file, format, reading) for file in files]
    share_before = {file: number / len(files) for number, file in enumerate(files)}
    columns = ColumnWriters(folder, reading, format.has_lemmas)
    # Plain text has no tags, so the columns will refuse the unit lemma_pos.
    tokenises = reading.tokenises and format is TEXT and reading.unit != "lemma_pos"
    tokeniser = Tokeniser(reading.language, columns.form_spellings) if tokenises else None
    documents = []
    tokens = skipped = 0
    has_heads = False
    with closing(chain_on_threads(sources, usable_cores(), folder)) as chunks:
        for chunk in map(tokeniser.tokenise, chunks) if tokeniser else chunks:
            columns.append(chunk)
            append_array(folder / "heads", chunk.heads, np.int32)
            append_array(folder / "sentences", tokens + chunk.sentences, np.int64)
            documents.append(tokens + chunk.documents)
            tokens += len(chunk.heads)
            skipped += chunk.skipped
            has_heads |= bool(chunk.heads.any())
            progress(f"Encoding: {tokens:,} tokens", share_before[chunk.path])
    if not tokens:
        damaged = f" ({skipped:,} damaged sentences were skipped)" if skipped else ""
        raise CtxoptError(f"There are no words in {files[0]}{damaged}.")
    columns.finish()
    append_array(folder / "sentences", np.array([tokens]), np.int64)
    append_array(folder / "documents", np.unique(np.concatenate([*documents, [tokens]])), np.int64)
    facts = {"skipped": skipped, "has_heads": has_heads, "has_lemmas": _has_lemmas(folder)}
    description = {"language": reading.language, "is_text": format is TEXT, "tokenised": tokenises}
    (folder / "facts.json").write_text(json.dumps(facts | description))


def _has_lemmas(folder: Path) -> bool:
    """Return whether there is a column of lemmas that does not just repeat the forms."""
    lemmas, forms = folder / "lemmas.names", folder / "forms.names"
    return lemmas.exists() and lemmas.read_bytes() != forms.read_bytes()


def _encode_file(
    path: Path, format: Format, reading: Reading
) -> Generator[EncodedChunk, None, None]:
    for chunk in one_ahead(cut_into_chunks(path, format, reading.encoding)):
        yield encode_chunk(chunk, reading)
