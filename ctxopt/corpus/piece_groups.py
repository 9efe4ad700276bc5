"""Segments a corpus's many pieces by groups, since most need few of the rules, or none."""

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.segmentation import PIECE_END
from ctxopt.embedder.word_rules import WordRules

# A plain piece has ASCII letters and digits, and these marks. Each is a word by itself, and none
# ends a sentence in any language. ICU keeps a comma in a number, so no digit may follow one.
_PLAIN_MARKS = '(),"'
# A text that is all ASCII passes by the rules of spelling and layout.
_PLAIN, _ASCII, _OTHER = range(3)
_GROUP_OF_BYTE = np.array(
    [
        _PLAIN if chr(byte).isalnum() or chr(byte) in f"{_PLAIN_MARKS}\n" else _ASCII
        for byte in range(128)
    ]
    + [_OTHER] * 128,
    np.uint8,
)
_END = f"{PIECE_END}\n"


def segment_pieces(lines: bytes, rules: WordRules) -> str:
    """Return what `rules.segment` does for pieces in UTF-8, each followed by a line feed."""
    if rules.has_lists:
        return rules.segment(lines.decode())
    groups = _groups(np.frombuffer(lines, np.uint8))
    words = np.empty(len(groups), object)
    for group in (_PLAIN, _ASCII, _OTHER):
        if (is_in_group := groups == group).any():
            pieces = selected_lines(lines, is_in_group).decode()
            segmented = _segment_plain(pieces) if group == _PLAIN else rules.segment(pieces)
            words[is_in_group] = segmented.split(_END)[:-1]
    return _END.join([*words.tolist(), ""])


def selected_lines(lines: bytes, is_selected: NDArray[np.bool_]) -> bytes:
    """Return some of the lines, each of which ends with a line feed."""
    text = np.frombuffer(lines, np.uint8)
    lengths = np.diff(np.flatnonzero(text == ord("\n")), prepend=-1)
    return text[np.repeat(is_selected, lengths)].tobytes()


def _groups(text: NDArray[np.uint8]) -> NDArray[np.uint8]:
    by_byte = _GROUP_OF_BYTE.take(text)
    commas = np.flatnonzero(text == ord(","))
    following = text[commas + 1]
    by_byte[commas[(following >= ord("0")) & (following <= ord("9"))]] = _ASCII
    starts = np.append(0, np.flatnonzero(text[:-1] == ord("\n")) + 1)
    return np.asarray(np.maximum.reduceat(by_byte, starts))


def _segment_plain(pieces: str) -> str:
    words = pieces.replace("\n", f"\n{_END}")
    for mark in _PLAIN_MARKS:
        words = words.replace(mark, f"\n{mark}\n")
    return words.replace("\n\n", "\n").removeprefix("\n")
