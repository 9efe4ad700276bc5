"""Tells hard-wrapped text from text with a sentence or a document on each line, and unwraps it.

Wrapping breaks a line where the next word would not fit. So wrapped lines are about equally wide,
and they end anywhere in a sentence. A line that is a sentence or a title does neither.
"""

import re
from collections import Counter
from itertools import pairwise

from ctxopt.corpus.hyphens import HYPHENS, JOINT, mend_hyphens
from ctxopt.corpus.sentences import opens_document

_SAMPLE_CHARACTERS = 3000  # at each of three places
_MIN_WIDTH, _MAX_WIDTH = 30, 160  # in columns, of which a Chinese character takes two
_FULL = 0.8  # of the width. In a proportional font, full lines differ in their letters.
_OVERFULL = 1.3
_FEW_LINES = 8
_MAX_PARAGRAPH_LINES = 200

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60"  # Chinese and Japanese, which have no spaces
_UNSPACED = re.compile(f"[{_WIDE}]")
_DOUBLE_WIDTH = re.compile(f"[{_WIDE}\uac00-\ud7af]")
_CLOSERS = "\"')]*_\u00bb\u00ab\u201d\u201c\u2019\u300d\u300f\uff09"
_STOPS = ".!?\u2026\u0964\u061f\u06d4\u0589\u1362"
_WIDE_STOPS = "\u3002\uff01\uff1f"
_STOP = re.compile(rf"[{_STOPS}](?<![\d.].)[{re.escape(_CLOSERS)}]*(?!\S)|[{_WIDE_STOPS}]")
_ITEM = re.compile(r"[-*+\u2022\u25e6\u25aa\u30fb]\s|\(?(\d{1,2}|[a-z])[.)]\s|[-=_*~#]{3}")
_LETTER = r"[^\W\d_\u2e80-\uffff]"  # of single width
# A line's first and last character and the next line's first two, if no special rule applies.
_PLAIN_BREAK = re.compile(rf"{_LETTER}(?:{_LETTER}|[,.;:)0-9]){_LETTER}[^.)]")
_RULE = re.compile(r"\n[ \t]*([-=_*~^#+])\1{3,}[ \t]*(?=\n)")
_PAGE_NUMBER = r"(?:[- ]*\d{1,4}[- ]*\n\s*)?"
_AFTER_PAGE = re.compile(rf"\s*{_PAGE_NUMBER}")
_BEFORE_PAGE = re.compile(r"\n[- ]*\d{1,4}[- ]*\Z")


def wrap_width(text: str) -> int | None:
    """Return the width at which a text is hard-wrapped, or None if its lines are its own."""
    lines = _sample(text)
    breaks = [(line, after) for line, after in pairwise(lines) if line and after]
    # Most text fails here, before anything is measured.
    running = [(line, after) for line, after in breaks if _runs_on(line, after)]
    if not running or 6 * len(running) < len(breaks):
        return None
    width = _usual_width([line for line, _ in running])
    is_scant = len(breaks) <= 3 and "" not in lines[1:-1]  # a few lines, and no paragraphs
    if not (50 if is_scant else _MIN_WIDTH) <= width <= _MAX_WIDTH:
        return None
    if len(running) < _FEW_LINES:  # which can be alike by chance, and so must be all but full
        widest = max(_width(line) for line, _ in breaks)
        filled = (_ends_in_hyphen(a) or _is_full(a, b, widest, 0.95) for a, b in running)
    else:
        filled = (_is_full(line, after, width) for line, after in running)
    if sum(filled) < 0.75 * len(running):
        return None
    full = [(line, after) for line, after in breaks if _is_full(line, after, width)]
    ended = sum(ends_sentence(line) for line, _ in full)
    # Those within a line, or before a blank one.
    stops = len(_STOP.findall("\n".join(lines))) - sum(ends_sentence(line) for line, _ in breaks)
    openings = Counter(after.split(maxsplit=1)[0][:8] for _, after in running)
    is_wrapped = (
        4 * len(running) >= len(full)
        and 2 * ended <= len(full)
        and stops >= max(ended, len(full) / 12)
        and max(openings.values()) <= max(3, len(running) / 2)  # as in a log, or after a label
    )
    return width if is_wrapped else None


def laid_out_width(text: str) -> int:
    """Return the width of a text whose lines are known to be laid out, as on a page."""
    lines = [line for line in _sample(text) if line]
    return min(max(_usual_width(lines or [""]), _MIN_WIDTH), _MAX_WIDTH)


def unwrap(text: str, width: int, language: str | None, mended: Counter[str]) -> str:
    """Return a text with each paragraph on one line. Headings and items of lists keep theirs."""
    lines = _lines(_RULE.sub("\n", text))
    parts = [lines[0]]
    joined, last, total = 0, "", 0
    least, most = _FULL * width, _OVERFULL * width
    for line, after in pairwise(lines):
        if not (line and after) or (joined > _MAX_PARAGRAPH_LINES and ends_sentence(line)):
            joint = "\n"
        elif least <= len(line) <= most and _PLAIN_BREAK.match(line[0] + line[-1] + after[:2]):
            joint = " "  # as `_goes_on` and `_joint` would find, for most lines, but sooner
        else:
            # An indented quotation, or a column, is narrower than the text around it.
            local = max(min(width, _width(last)), _MIN_WIDTH) if joined else width
            joint = _joint(line, after) if _goes_on(line, after, local, width) else "\n"
        parts += joint, after
        if joint == "\n":
            joined = 0
        else:
            joined, last, total = joined + 1, line, total + 1
    mended["wrapped"] += total
    return mend_hyphens("".join(parts), language, mended)


def with_spaces_for_wraps(text: str, width: int) -> str:
    """Return a text with a space for each line end inside a paragraph, so that nothing moves."""
    lines = text.split("\n")
    joints = [
        " " if line and after and _goes_on(line, after, width, width) else "\n"
        for line, after in pairwise(map(str.strip, lines))
    ]
    return "".join(map(str.__add__, lines, [*joints, ""]))


def ends_sentence(line: str) -> bool:
    """Return whether a line ends with a full stop or the like."""
    return line.rstrip(_CLOSERS + " ")[-1:] in _STOPS + _WIDE_STOPS


def _sample(text: str) -> list[str]:
    size = _SAMPLE_CHARACTERS
    if len(text) <= 3 * size:
        return _lines(text)
    starts = ((len(text) - size) * sixths // 6 for sixths in (1, 3, 5))
    return [line for at in starts for line in (*_lines(text[at : at + size])[1:-1], "")]


def _lines(text: str) -> list[str]:
    """Return the stripped lines, without page breaks and the numbers and space around them."""
    if "\f" in text:
        first, *others = text.split("\f")
        pages = [first, *(_AFTER_PAGE.sub("", page, count=1) for page in others)]
        ended = (_BEFORE_PAGE.sub("", page.rstrip()).rstrip() for page in pages[:-1])
        text = "\n".join([*ended, pages[-1]])
    return [line.strip() for line in text.replace(JOINT, " ").split("\n")]


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_DOUBLE_WIDTH.findall(line))


def _usual_width(lines: list[str]) -> int:
    return sorted(map(_width, lines))[len(lines) * 9 // 10]


def _runs_on(line: str, after: str) -> bool:
    """Return whether a sentence seems to go on across a line's end."""
    if ends_sentence(line) or "\t" in line or not after[0].isalpha():
        return False
    return not after[0].isupper() or (line.isupper() and after.isupper())


def _is_full(line: str, after: str, width: int, share: float = _FULL) -> bool:
    """Return whether the next word would hardly have fitted on a line."""
    word = after[0] if _UNSPACED.match(after) else after.split(maxsplit=1)[0]
    own = _width(line)
    return 0.5 * width <= own <= _OVERFULL * width and own + 1 + _width(word) >= share * width


def _goes_on(line: str, after: str, local_width: int, width: int) -> bool:
    if opens_document(line) or opens_document(after):
        return False
    if _ends_in_hyphen(line) and after[0].islower():
        return True
    if _ITEM.match(after) or not any(map(str.isalnum, line)):
        return False
    if _is_full(line, after, local_width) or _is_full(line, after, width):
        return True
    is_wide = _width(line) >= min(_MIN_WIDTH + 10, 0.6 * width)
    return is_wide and after[0].islower() and not ends_sentence(line) and "\t" not in line


def _ends_in_hyphen(line: str) -> bool:
    return line[-1] in HYPHENS and line[-2:-1].isalnum()


def _joint(line: str, after: str) -> str:
    if _ends_in_hyphen(line) and after[0].isalnum():
        return JOINT
    return "" if _UNSPACED.match(line[-1]) or _UNSPACED.match(after) else " "
