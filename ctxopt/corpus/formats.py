"""The two formats that are encoded: CoNLL and plain text. Other files are converted to one."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctxopt.corpus.conll import read_conll, scan_conll
from ctxopt.corpus.sentences import Event, Scan
from ctxopt.corpus.text import read_text, scan_text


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
