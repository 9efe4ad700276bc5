"""Leaves out the syntax that a manual shows in its paragraphs and cells, and not in code blocks."""

import re

from ctxopt.corpus.prose.page_layout import ends_sentence

_SYMBOL = re.compile(r"[<>|\[\]{}=*\\^]")
_PLAIN_WORD = re.compile(r"(?<!\S)[(\"\u2018\u201c]?[^\W\d_]+[)\"\u2019\u201d]?[,.:;!?]?(?!\S)")
_UNSPACED_RUN = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{2}")  # about one word
_PLACEHOLDER = re.compile(r"(?<!\w)<([^\W\d_][\w -]{0,30}(?<! ))>")
_WORDS_PER_SYMBOL = 3  # A line with no more than these, and no full stop, is syntax.


def without_syntax(document: str, separator: str) -> str:
    """Return the paragraphs that are prose, with `<name>` as the word name."""
    if not _SYMBOL.search(document):
        return document
    kept = (paragraph for paragraph in document.split(separator) if not _is_syntax(paragraph))
    return _PLACEHOLDER.sub(r"\1", separator.join(kept))


def _is_syntax(paragraph: str) -> bool:
    """Return whether a paragraph is like `copy [-r] SOURCE|URL` or `x <- f(y)`."""
    # A title may well have a label or a note in brackets.
    symbols = len(_SYMBOL.findall(re.sub(r"\[[^\W_][\w ]*\]", "", paragraph)))
    if not symbols or ends_sentence(paragraph.removesuffix("...")):
        return False
    words = len(_PLAIN_WORD.findall(paragraph)) + len(_UNSPACED_RUN.findall(paragraph))
    return words <= _WORDS_PER_SYMBOL * symbols
