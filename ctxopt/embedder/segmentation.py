"""Finds words and the ends of sentences by Unicode's rules (UAX #29), as ICU has them.

A piece is a stretch of text between spaces. Each call to ICU has a cost, so many pieces are
segmented as one text.
"""

import re
from collections.abc import Sequence
from itertools import chain

from ctxopt.words import normalise_in, plain_spelling

# These stand among the words. No piece holds either of them.
PIECE_END = "\r"
SENTENCE_END = "\0"

# Unicode keeps an apostrophe between letters inside the word. These are the ones that part two
# words, in a text with a word on each line.
_FRENCH = r"(?<=\n[cdjlmnst]')|(?<=\nqu')|(?<=\njusqu')|(?<=\n(?:lors|puis|quoi)qu')"
_ENGLISH = r"(?=(?:s|d|m|ll|re|ve)\n)"
_ANYWHERE = r"(?=\D)"
PARTING_APOSTROPHES = {
    None: f"{_FRENCH}|{_ENGLISH}",
    "en": _ENGLISH,
    "de": r"(?=[smn]\n)",
    "fr": _FRENCH,
    "az": _ANYWHERE,
    "ca": _ANYWHERE,
    "it": _ANYWHERE,
    "oc": _ANYWHERE,
    "tr": _ANYWHERE,
}
# Unicode also keeps underscores and joiners at the edge of a word, as in _emphasis_.
_OPENING_MARKS = re.compile(r"\n([_\u200c\u200d]+)(?=[^_\u200c\u200d\n])")
_CLOSING_MARKS = re.compile(r"[_\u200c\u200d](?<=[^_\u200c\u200d\n].)[_\u200c\u200d]*(?=\n)")
_LONE_JOINERS = re.compile(r"\n[\u200c\u200d]+(?=\n)")
# A sentence ends after a piece if it would end before this word.
_NEXT_SENTENCE = " A"


def segment(pieces: str, language: str | None) -> str:
    """Return the words of pieces, each on a line, with the two marks on lines of their own.

    Each piece is followed by a line feed, and its words by PIECE_END.
    """
    from icu4py.breakers import WordBreaker  # slow to import, and parsed corpora do without

    marked = _mark_sentence_ends(plain_spelling(pieces), language)
    words = "\n".join(["", *WordBreaker(marked, language or "und"), ""])
    if language in PARTING_APOSTROPHES:
        parting = rf"'(?<!\n')(?:{PARTING_APOSTROPHES[language]})"
        words = re.sub(parting, "\n", words, flags=re.IGNORECASE)
    if any(mark in words for mark in "_\u200c\u200d"):
        words = _CLOSING_MARKS.sub("\n\\g<0>", _OPENING_MARKS.sub("\n\\1\n", words))
        words = _LONE_JOINERS.sub("", words)
    return words[1:]


def words_of_pieces(pieces: Sequence[str], language: str | None) -> list[list[str]]:
    """Return the normalised words of each piece of any text, by Unicode's rules alone."""
    found = split_pieces(segment(without_marks(pieces), language))
    normalised = {word: normalise_in(language, word) for word in set(chain.from_iterable(found))}
    return [[normalised[word] for word in words] for words in found]


def without_marks(pieces: Sequence[str]) -> str:
    """Return the pieces of any text as `segment` takes them."""
    # A Python string can hold half of a surrogate pair, and the mark of a sentence's end.
    lines = "".join(f"{piece}\n" for piece in pieces).encode(errors="ignore").decode()
    return lines.replace(SENTENCE_END, "\t")


def split_pieces(segmented: str) -> list[list[str]]:
    """Return the words of each piece, given what `segment` made of them."""
    return [words.split() for words in segmented.replace(SENTENCE_END, "").split(PIECE_END)[:-1]]


def _mark_sentence_ends(pieces: str, language: str | None) -> str:
    """Return pieces with SENTENCE_END wherever a sentence can end, and PIECE_END after each."""
    from icu4py.breakers import SentenceBreaker

    # `ss=standard` adds the language's abbreviations, after which no sentence ends.
    probes = pieces.replace("\n", _NEXT_SENTENCE + PIECE_END)
    sentences = SentenceBreaker(probes, f"{language or 'en'}@ss=standard")
    marked = SENTENCE_END.join(sentences).replace(PIECE_END + SENTENCE_END, PIECE_END)
    marked = marked.replace(f" {SENTENCE_END}A", SENTENCE_END + _NEXT_SENTENCE)
    return marked.replace(_NEXT_SENTENCE, "")
