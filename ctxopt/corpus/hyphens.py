"""Decides whether a hyphen at a line's end parts a word (infor-mation) or is kept (well-known)."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from ctxopt.corpus.dictionary import has_dictionary, is_listed, word_list

JOINT = "\0"  # stands after such a hyphen, where the line ended. No text holds it.
_ALWAYS_PARTING = "\u00ad\u00ac\u2e17"  # the soft hyphen, and two that OCR writes for one
HYPHENS = "-\u2010" + _ALWAYS_PARTING

_LETTERS = re.compile(r"[^\W\d_]*")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LONGEST_WORD = 60
# After these a hyphen stands for a word's end, as in "pre- and post-war" and "Ein- und Ausgang".
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "sowie", "och", "og", "eller"}
_CONJUNCTIONS_IN = {"nl": {"en", "of"}, "fi": {"ja", "tai"}}
# These write compounds as one word, which no dictionary can list.
_COMPOUNDING = {"af", "da", "de", "et", "fi", "hu", "is", "lb", "nb", "nl", "nn", "no", "sv"}
_ENGLISH = ("the", "and", "that", "with", "this")


def mend_hyphens(text: str, language: str | None, mended: Counter[str]) -> str:
    """Return a text without JOINT, and without the hyphens before it that part a word.

    The text's own spelling elsewhere decides, then a dictionary, and then what most of its other
    hyphens at line ends do.
    """
    if JOINT not in text:
        return text
    parts = text.split(JOINT)
    words = _word_counts(text)
    if not language and sum(words[word] for word in _ENGLISH) > 0.04 * words.total():
        language = "en"
    halves = [
        (_letters(before[-2:-_LONGEST_WORD:-1])[::-1], before[-1], _letters(after))
        for before, after in pairwise(parts)
    ]
    verdicts = [_between(*each, words, language) for each in halves]
    plain = (
        verdict
        for verdict, (first, _, second) in zip(verdicts, halves, strict=True)
        if first and second.islower()
    )
    votes = Counter(plain)
    usual = "" if votes[""] >= votes["-"] else "-"
    joints = [usual if verdict is None else verdict for verdict in verdicts]
    mended["hyphens"] += joints.count("")
    ended = (part[:-1] + joint for part, joint in zip(parts, joints, strict=False))
    return "".join(ended) + parts[-1]


def _word_counts(text: str) -> Counter[str]:
    words = Counter[str]()
    for piece, count in Counter(text.lower().split()).items():
        for word in [piece] if piece.isalpha() else _WORD.findall(piece):
            words[word] += count
    return words


def _letters(text: str) -> str:
    match = _LETTERS.match(text)
    return match[0] if match else ""


def _between(
    first: str, hyphen: str, second: str, words: Counter[str], language: str | None
) -> str | None:
    """Return what stands between two halves once the line break is gone, or None if in doubt."""
    if hyphen in _ALWAYS_PARTING:
        return ""
    if not first or not second:
        return "-"
    whole = (first + second).lower()
    as_one, as_two = words[whole], words[f"{first}-{second}".lower()]
    if as_one or as_two:
        return "" if as_one >= as_two else "-"
    if len(first) == 1 or (second[0].isupper() and not (first + second).isupper()):
        return "-"
    is_word = _word_test(language)
    if is_word(whole):
        return ""
    if second in _CONJUNCTIONS or second in _CONJUNCTIONS_IN.get(language or "", ()):
        return "- "
    if language in _COMPOUNDING:
        return ""
    are_words = min(len(first), len(second)) > 1 and is_word(first.lower()) and is_word(second)
    return "-" if are_words else None


def _word_test(language: str | None) -> Callable[[str], bool]:
    if language and (listed := word_list(language)) is not None:
        return listed.__contains__
    if language and has_dictionary(language):
        return lambda word: is_listed(word, language)
    return lambda word: False
