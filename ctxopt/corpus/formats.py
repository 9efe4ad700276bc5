"""The formats of corpus files, and how a file's format is told."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus.conll import read_conll, scan_conll
from ctxopt.corpus.sentences import Event, Scan
from ctxopt.corpus.text import read_text, scan_text
from ctxopt.errors import CtxoptError
from ctxopt.files import plain_name, read_entries

_CONLL_ROW = re.compile(r"[0-9][0-9.-]*(\t[^\t]*){7}")


class Format(NamedTuple):
    """A format's two readers, which give the same sentences.

    `scan` is compiled, and stops at a sentence that it does not accept. `read` takes any text,
    and names what is wrong with it.
    """

    scan: Callable[[memoryview], Scan]
    read: Callable[[str, int], Iterator[Event]]
    sentence_end: bytes  # a regular expression
    has_lemmas: bool


CONLL = Format(scan_conll, read_conll, rb"\n[ \t]*\n", has_lemmas=True)
TEXT = Format(scan_text, read_text, rb"\n", has_lemmas=False)


def file_format(path: Path, encoding: str) -> Format:
    """Return a file's format, by its name or its first lines."""
    if plain_name(path).suffix.lower().startswith(".conll"):
        return CONLL
    first_lines = islice(read_entries(path, encoding), 3)
    return CONLL if any(_CONLL_ROW.match(line) for _, line in first_lines) else TEXT


def common_format(files: Sequence[Path], encoding: str) -> Format:
    """Return the format of a corpus's files, which must all have the same."""
    examples = {file_format(file, encoding): file for file in files if file.stat().st_size}
    if len(examples) > 1:
        raise CtxoptError(
            f"The corpus mixes CoNLL files ({examples[CONLL]}) with plain text ({examples[TEXT]}). "
            "Name one kind, with a pattern such as 'corpus/*.conllu'."
        )
    return next(iter(examples), TEXT)
