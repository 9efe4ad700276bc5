"""Mends what saving did to a text's characters: garbled encodings, entities, tags and escapes.

Each step first makes a quick test, which nearly all text fails, since ftfy is slow.
"""

import html
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

# What UTF-8's later bytes become in the code pages of Western and Central Europe, in UTF-8 again.
_LATER = rb"(?:\xc2.|[\xc4-\xc6\xcb].|\xe2[\x80\x82\x84].)"
_LATER_CYRILLIC = rb"(?:\xc2.|\xd0[\x82-\x8f]|\xd1[\x92-\x9f]|\xd2.|\xe2[\x80\x84].)"
# By the first byte, since a pattern that starts with a fixed one is searched many times faster.
_MAY_BE_GARBLED = {
    first: re.compile(first + rest, re.DOTALL)
    for first, rest in {
        b"\xc3": rb"(?:[\x82-\x9e]%b|[\xa0-\xb0]%b%b|\x83 )" % (_LATER, _LATER, _LATER),
        b"\xc4": rb"[\x82\xb9]" + _LATER,
        b"\xd0": rb"(?:[\x93\xa0\xa1]%b|\xb2\xd0\x82)" % _LATER_CYRILLIC,
        b"\xe2": rb"(?:\x88\x9a[\xc2\xc3\xe2]|\x80\x9a\xc3\x84)",  # Mac Roman
        b"\xef": rb"\xac[\x80-\x86]",  # ligatures
    }.items()
}
_REACH, _LONGEST_MATCH = 256, 8  # bytes
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_ATTRIBUTE = r"""\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_TAG = re.compile(
    rf"</?(?P<name>[A-Za-z][A-Za-z0-9:]*)"
    rf"(?P<rest>(?:{_ATTRIBUTE}(?:\s+[a-z]+(?=[\s>]))*)*\s?/?)>"
)
_CLOSING_TAG = re.compile(r"</(\w[\w:]*)>")
_HIDDEN = re.compile(
    r"<(?:!--[^\n]{0,2000}?-->|(script|style)\b[^\n]{0,5000}?</\1>)", re.IGNORECASE
)
_BREAKS_LINE = re.compile(r"br|p|hr|li|div|h[1-6]|t[rdh]|[uod]l|d[dt]|table|blockquote|pre|title")
_WITHIN_WORDS = re.compile(r"[abiu]|em|strong|span|su[bp]|font|small|mark|code|wbr")
_NEEDS_NO_END = {"br", "p", "hr", "li"}
_WITH_BACKSLASH = re.compile(r"(?<!\S)[^\s\\]*+\\\S*")
_ESCAPES = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\+[nrt"'/]""")
# A path of Windows, a command of TeX, or any other backslash that escapes nothing.
_NO_ESCAPES = re.compile(
    r"^\W*[A-Za-z]:\\[a-z]|\\(?:n(?:u|eq?|eg|abla|ot(?:in)?|ew[a-z]+|oindent)\b|[rt][a-z])"
    r"|\\(?![nrt]|u[0-9a-fA-F]{4})[A-Za-z]"
)
_UNESCAPED = {"n": "\n", "r": "\n", "t": " "}


def mend_encoding(text: str, mended: Counter[str]) -> str:
    """Return a text without UTF-8 that was read in another encoding, and without ligatures."""
    if "\x1b" in text:
        from ftfy.fixes import remove_terminal_escapes

        text = remove_terminal_escapes(text)
    if text.isascii():
        return text
    data = text.encode(errors="replace")
    if not (ends := _garbled_line_ends(data)):
        return text
    from ftfy import fix_encoding
    from ftfy.fixes import fix_latin_ligatures

    parts, done = [], 0
    for end in ends:
        start = data.rfind(b"\n", 0, end) + 1
        line = data[start:end].decode()
        fixed = fix_encoding(line)
        mended["garbled"] += fixed != line
        parts += [data[done:start].decode(), fix_latin_ligatures(fixed)]
        done = end
    return "".join(parts) + data[done:].decode()


def _garbled_line_ends(data: bytes) -> list[int]:
    ends = set()
    for first, pattern in _MAY_BE_GARBLED.items():
        place = 0
        # `find` skips far faster than a pattern does, so that looks only a little further.
        while (place := data.find(first, place)) >= 0:
            if match := pattern.search(data, place, place + _REACH + _LONGEST_MATCH):
                end = data.find(b"\n", match.start())
                ends.add(place := len(data) if end < 0 else end)
            else:
                place += _REACH
    return sorted(ends)


def remove_markup(text: str, mended: Counter[str]) -> str:
    """Return a text with its entities decoded, and without its tags."""

    def decoded(entity: re.Match[str]) -> str:
        character = html.unescape(f"&{entity[1]};")
        if len(character) > 2:  # no entity, though it may start as one does
            return entity[0].replace("&amp;", "&")
        mended["markup"] += 1
        return character.replace("\r", "\n")

    if "&" in text:
        text = _in_lines_with("&", text, partial(_ENTITY.sub, decoded))
    if "<" not in text:
        return text
    lines = (text[start:end] for start, end in _lines_with("<", text))
    closed = {name.lower() for line in lines for name in _CLOSING_TAG.findall(line)}

    def removed(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        # `<unk>`, `<s>` and `</s>` are words of corpora for language models, and `<int>` of code.
        is_tag = tag["rest"].strip() or name in _NEEDS_NO_END or (name in closed and name != "s")
        if not is_tag:
            return tag[0]
        mended["markup"] += 1
        if _BREAKS_LINE.fullmatch(name):
            return "\n"
        return "" if _WITHIN_WORDS.fullmatch(name) else " "

    return _in_lines_with("<", text, lambda line: _TAG.sub(removed, _HIDDEN.sub(" ", line)))


def _lines_with(mark: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the span from each line's first mark to its end."""
    end = 0
    while (start := text.find(mark, end)) >= 0:
        end = text.find("\n", start) + 1 or len(text)
        yield start, end


def _in_lines_with(mark: str, text: str, change: Callable[[str], str]) -> str:
    parts, done = [], 0
    for start, end in _lines_with(mark, text):
        parts += [text[done:start], change(text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def decode_escapes(cell: str, mended: Counter[str]) -> str:
    r"""Return a table's cell with what `\n`, `\"` and `\u00e9` stand for."""

    def character(escape: re.Match[str]) -> str:
        mended["escapes"] += 1
        if escape[0][1] == "u":
            return str(json.loads(f'"{escape[0]}"'))
        return _UNESCAPED.get(escape[0][-1], escape[0][-1])

    def decoded(piece: re.Match[str]) -> str:
        return piece[0] if _NO_ESCAPES.search(piece[0]) else _ESCAPES.sub(character, piece[0])

    return _WITH_BACKSLASH.sub(decoded, cell) if "\\" in cell else cell
