"""The error for a document that cannot be read, and the limits, which `docs/limits.md` lists."""

from ctxopt.errors import CtxoptError

MAX_DOCUMENT_BYTES = 500 * 10**6
MAX_MARKUP_BYTES = 100 * 10**6  # A parser's tree takes many times the memory of its markup.
MAX_SOURCE_BYTES = 20 * 10**6  # of Markdown, reST or LaTeX, whose parsers take far more
MAX_PAGES = 20_000


class Unreadable(CtxoptError):
    """A file gives no prose. The message is a short reason, to follow the file's name."""


def damaged(cause: object) -> Unreadable:
    """Return the error for a file that its parser rejects."""
    words = " ".join(str(cause).split()).rstrip(".") or type(cause).__name__
    return Unreadable(f"it is damaged ({words[:120]})")


def too_deep() -> Unreadable:
    """Return the error for markup that nests past what its parser follows."""
    return Unreadable("its markup is nested too deeply")


def check_markup_size(size: int, most: int = MAX_MARKUP_BYTES) -> None:
    """Refuse more bytes of markup than are parsed at once."""
    if size > most:
        raise Unreadable(f"it has over {most // 10**6} MB of markup")
