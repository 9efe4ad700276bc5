"""Reads CoNLL-U and CoNLL-X.

`scan_conll` is compiled and takes regular sentences. `read_conll` takes the rest through pyconll,
and finds the damage that pyconll lets pass.
"""

import re
from collections.abc import Iterator

from pyconll.unit.token import Token

from ctxopt.corpus import _conll
from ctxopt.corpus.sentences import (
    MAX_SENTENCE_TOKENS,
    Damage,
    Event,
    NewDocument,
    Scan,
    Sentence,
    opens_document,
)

_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")


def scan_conll(text: memoryview) -> Scan:
    """Return the sentences of UTF-8 text up to the first one that is damaged or unusual."""
    cells, heads, sentences, documents, bytes_read = _conll.scan(text, MAX_SENTENCE_TOKENS)
    forms, lemmas, tags, labels = cells.swapaxes(0, 1)
    return Scan(forms, lemmas, tags, labels, heads, sentences, documents, bytes_read)


def read_conll(text: str, first_line: int) -> Iterator[Event]:
    """Yield the sentences of a text that starts at line `first_line` of its file."""
    rows: list[tuple[int, str]] = []
    for number, line in enumerate([*text.split("\n"), ""], first_line):
        line = line.lstrip("\ufeff ")  # files joined with `cat` keep their byte-order marks
        if not line or line.isspace():
            if rows:
                yield _sentence(rows)
                rows = []
        elif line[0] != "#":
            rows.append((number, line))
        elif opens_document(line):
            yield NewDocument()


def _sentence(rows: list[tuple[int, str]]) -> Sentence | Damage:
    tokens: list[Token] = []
    lines: list[int] = []
    for number, line in rows:
        cells = line.rstrip().split("\t")
        if not 8 <= len(cells) <= 10:
            return Damage(number, f"expected 8 to 10 columns separated by tabs, found {len(cells)}")
        if cells[0] != str(len(tokens) + 1):
            if _RANGE_OR_EMPTY_NODE.fullmatch(cells[0]):
                continue
            hint = " (is a blank line missing before it?)" if cells[0] == "1" else ""
            return Damage(number, f"expected the id {len(tokens) + 1}, found {cells[0]!r}{hint}")
        # pyconll is slow on FEATS, DEPS and MISC, and refuses forms of them that are common.
        cells[5] = "_"
        cells[8:] = "_", "_"
        tokens.append(Token("\t".join(cells)))
        lines.append(number)
    if len(tokens) > MAX_SENTENCE_TOKENS:
        return Damage(lines[0], f"a sentence is limited to {MAX_SENTENCE_TOKENS:,} tokens")

    heads = [0] * len(tokens)
    if any(token.head for token in tokens):
        for index, token in enumerate(tokens):
            head = (token.head or "_").strip()
            if not (head.isdecimal() and len(head) < 9 and int(head) <= len(tokens)):
                reason = f"the head {head!r} is not a number from 0 to {len(tokens)}"
                return Damage(lines[index], reason)
            heads[index] = int(head)
        if looped := _word_on_a_cycle(heads):
            return Damage(lines[looped - 1], f"the heads form a cycle through word {looped}")
    return Sentence(
        [token.form or "_" for token in tokens],
        [token.lemma or token.form or "_" for token in tokens],
        [token.upos or "_" for token in tokens],
        heads,
        [token.deprel or "_" for token in tokens],
    )


def _word_on_a_cycle(heads: list[int]) -> int:
    """Return the id of a word that is its own ancestor, or 0."""
    reached_from = [-1] + [0] * len(heads)
    for start in range(1, len(heads) + 1):
        word = start
        while not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if reached_from[word] == start:
            return word
    return 0
