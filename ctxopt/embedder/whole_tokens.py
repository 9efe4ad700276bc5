"""Finds what people mean as one word, though Unicode's rules would split it: C++, IL-6, a URL.

The patterns ignore case wherever they can, since a query or a benchmark may be in lower case.
model2vec's tokenizer runs them too, so they keep to what Python and Oniguruma read alike.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from ctxopt.words import UNSPACED

Span = tuple[int, int]

# A character that continues a word. Korean adds its particles to a foreign word without a space.
_HANGUL = r"\uac00-\ud7af"
_W = rf"[^\W{UNSPACED}{_HANGUL}]"
_LETTER = rf"[^\W\d_{UNSPACED}{_HANGUL}]"
_START, _END = rf"(?<!{_W})", rf"(?!{_W})"
# Python does not count vowel signs as letters.
_SIGNS = r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u200c]"

_IN_URL = rf"""[^\s<>"`|()\[\]{{}}\u00ab\u00bb\u2010-\u2027\u3000-\u303f\uff00-\uffef{UNSPACED}]"""
_PATH = rf"(?:{_IN_URL}|\({_IN_URL}*\))+(?<![.,;:!?'*])"
_DOMAINS = "com|org|net|edu|gov|info|io|co|ly|be|me|eu|uk|de|fr|es|it|nl|ru|jp|cn"
_ADDRESS = (
    rf"{_START}(?:(?:[A-Za-z]{{2,12}}://|(?i:www)\.|mailto:|10\.\d{{4,5}}/){_PATH}"
    rf"|(?:[A-Za-z0-9-]{{1,63}}\.){{1,5}}(?:{_DOMAINS})/{_PATH}"
    rf"|{_W}(?:{_W}|[.+-]){{0,63}}@(?:(?:{_W}|-){{1,63}}\.){{1,5}}[A-Za-z]{{2,}})"
)
_BEFORE_A_NUMBER = "(?i:mid|pre|post|early|late|top|under|over|sub|non|anti|and|to|of|by|for|in)"
_NUMBER = r"(?:\d+(?:\.\d+)*[A-Za-z\u03b1-\u03c9]{0,2}|(?<=[A-Za-z]-)[\u03b1-\u03c9][A-Za-z\d]?)"
_NAMES = [
    rf"{_LETTER}{_W}*(?:::~?{_W}+)+",  # std::vector
    rf"{_LETTER}{_W}*\+\+(?:\d\d)?{_END}",  # C++, C++17
    rf"{_LETTER}{_W}*\+(?:(?!{_W}|[+=(]|/-)|(?<=\d\+)(?={_W}+\+))",  # CD4+, and that of CD4+CD25+
    rf"[A-Za-z]#{_END}",
    rf"[A-Za-z]{{1,2}}&(?![lg]t;)[A-Za-z]{{1,2}}{_END}",  # R&D
    # COVID-19, SARS-CoV-2 and TNF with a Greek letter, but not mid-1990s
    rf"(?!{_BEFORE_A_NUMBER}-)(?:[A-Z]{{2,}}-){{0,2}}{_LETTER}{_W}*(?:-{_NUMBER}{_END})+",
]
_AFTER_A_MARK = [
    rf"(?<![#&@])[#@]\d*{_LETTER}(?:{_W}|{_SIGNS})*",
    r"(?<![-.,;:!?)])--[a-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*",
    rf"""(?<![.,;:!?)\]%\u201d])(?<![\w.]["'])\.(?:[a-z][a-z0-9]+|[A-Z]{{2,}}|Net){_END}""",
]
TOKEN = rf"{_ADDRESS}|{_START}(?:{'|'.join(_NAMES + _AFTER_A_MARK)})"
# Where no spaces end them, these count only as a whole piece: a tag, and words joined by `_`.
_WHOLE_PIECE = re.compile(r"[#@][^\W\d_]\w{0,19}|[^\W_]+[+#]*(?:_[^\W_]+[+#]*)+")
# Most pieces lack all of these, and are skipped. A pattern that opens with a class is quick.
MAY_HAVE_TOKEN = re.compile(
    r"[-+#&@_.:](?:(?<=[+#&@])|(?<=[\w-]-)[\d\u03b1-\u03c9]|(?<=--)[a-z]|(?<=:)[:/]"
    r"|(?<=[^\x00-\x7f]_)|(?<=_)[^\x00-\x7f]"
    r"|(?<=\.)(?:[^\W\d_a-z]|(?<![A-Za-z0-9]\.)[a-z]|(?<=[wW]{3}\.)|\w{2,5}/))"
)

# Common words that open sentences, and are no names.
SENTENCE_OPENERS = frozenset(
    """A An And As At But For He Her His How However I If In It Its My Our She So That The Their
    Then There These They This Those To We What When Why You
    Aber Auch Das Dann Der Die Dies Diese Doch Ein Eine Er Es Ich Im Sie Und Wir
    Ce Ces Cette Dans Elle Elles Et Il Ils Je Les Mais Nous On Un Une Vous""".split()  # noqa: SIM905
)
_IN_THOSE_SCRIPTS = re.compile(f"[{UNSPACED}{_HANGUL}]")
_DOTTED = rf"(?<![.]){_START}{_W}+(?:\.{_W}+)+(?!{_W}|\()"


def _pattern_for(piece: str, pattern: str) -> re.Pattern[str]:
    """Return a pattern, compiled. Ranges of whole scripts are slow, and left out if unneeded."""
    return _compiled(pattern, not piece.isascii() and bool(_IN_THOSE_SCRIPTS.search(piece)))


@cache
def _compiled(pattern: str, with_scripts: bool) -> re.Pattern[str]:
    return re.compile(
        pattern if with_scripts else pattern.replace(UNSPACED, "").replace(_HANGUL, "")
    )


def token_spans(piece: str) -> list[Span]:
    """Return where a piece has such tokens."""
    if _WHOLE_PIECE.fullmatch(piece):
        return [(0, len(piece))]
    return [match.span() for match in _pattern_for(piece, TOKEN).finditer(piece)]


def is_address(word: str) -> bool:
    """Return whether a word is a URL or a mail address."""
    return bool(_pattern_for(word, _ADDRESS).fullmatch(word))


def glued_stops(piece: str) -> Iterator[int]:
    """Yield the places of full stops that end a sentence with no space after them: shut.The."""
    for match in _pattern_for(piece, _DOTTED).finditer(piece):
        words, place = match[0].split("."), match.start()
        for before, after in pairwise(words):
            place += len(before)
            if _is_glued(before, after, is_pair=len(words) == 2):
                yield place
            place += 1


def _is_glued(before: str, after: str, *, is_pair: bool) -> bool:
    """Tell two sentences from a name such as java.util.List, System.Console or example.Com."""
    if len(before) < 2 or not before.isalpha():
        return False
    if after in SENTENCE_OPENERS:
        return len(after) > 1 or before.islower()
    is_word = len(after) > 1 and after.isalpha() and after.istitle()
    return is_pair and is_word and before.islower() and after not in ("Com", "Org", "Net")


class ListedTokens:
    """Finds a user's words in a piece, in any case, where they are no part of a longer word."""

    def __init__(self, words: Iterable[str]) -> None:
        # Unicode's rules leave the others whole anyway.
        self._words = {word.lower() for word in words if not re.fullmatch(f"{_LETTER}+", word)}
        self._lengths = sorted({len(word) for word in self._words}, reverse=True)
        firsts = re.escape("".join({word[0] for word in self._words}))
        pattern = rf"(?=[{firsts}])(?:{_START}|(?=[{UNSPACED}]))" if firsts else "(?!)"
        self._starts = re.compile(pattern, re.IGNORECASE)

    def __bool__(self) -> bool:
        return bool(self._words)

    def spans(self, piece: str) -> Iterator[Span]:
        """Yield where they stand. The spans may overlap."""
        for match in self._starts.finditer(piece):
            start = match.start()
            for end in (start + length for length in self._lengths):
                if end <= len(piece) and piece[start:end].lower() in self._words:
                    goes_on = all(_pattern_for(piece, _W).match(piece, at) for at in (end - 1, end))
                    if not goes_on:
                        yield start, end
