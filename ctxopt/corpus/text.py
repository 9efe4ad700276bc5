"""Reads plain text: a sentence a line, tokens parted by white space."""

from collections.abc import Iterator

from ctxopt.corpus.reading import (
    LONGEST_SENTENCE,
    Damage,
    Event,
    NewDocument,
    Sentence,
    opens_document,
)


def read_text(text: str, first_line: int) -> Iterator[Event]:
    for number, line in enumerate(text.split("\n"), first_line):
        line = line.lstrip("\ufeff ")
        words = line.split()
        if opens_document(line):
            yield NewDocument()
        elif len(words) > LONGEST_SENTENCE:
            yield Damage(
                number,
                f"a sentence is limited to {LONGEST_SENTENCE:,} tokens "
                "(break the line; cross=yes lets windows span the breaks)",
            )
        elif words:
            blanks = ["_"] * len(words)
            yield Sentence(words, words, blanks, [0] * len(words), blanks)
