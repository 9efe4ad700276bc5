"""The versions of what turns files into text, for cache keys. No reader is imported for them."""

from importlib.metadata import version

_READERS_VERSION = 3  # Raise it when a reader in `prose/` gives other text.
_PROSE_LIBRARIES = (
    "docutils", "ftfy", "lxml", "markdown-it-py", "mdit-py-plugins", "pylatexenc", "pypdfium2",
    "pysubs2", "striprtf", "webencodings",
)  # fmt: skip
_CLEANING_LIBRARIES = ("ftfy", "pyspellchecker", "simplemma")


def prose_versions() -> dict[str, str]:
    """Return the versions of the readers of documents, and of their libraries."""
    return {"prose": str(_READERS_VERSION)} | {name: version(name) for name in _PROSE_LIBRARIES}


def reader_versions() -> dict[str, str]:
    """Return those, and the versions of the libraries that mend text."""
    return {name: version(name) for name in _CLEANING_LIBRARIES} | prose_versions()
