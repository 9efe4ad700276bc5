"""A stored study's lists of words and phrases, for a training outside it."""

from typing import Any

from ctxopt.corpus.settings import LIST_KEYS
from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import storage_errors, storage_url


def word_keys(name: str, storage: str | None) -> dict[str, Any]:
    """Return them as dotted keys."""
    url = storage_url(storage)
    with storage_errors(url):
        reading = open_study(url, name).definition.settings.reading
    return {f"reading.{key}": getattr(reading, key) for key in (*LIST_KEYS, "find_phrases")}
