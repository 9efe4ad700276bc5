"""The user's cache folder: entries that are built once, published whole and checked on use."""

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from platformdirs import user_cache_path

from ctxopt.cache_use import CacheUse
from ctxopt.errors import CtxoptError

# Part of every key. Raise it when the layout or the meaning of an entry changes.
_LAYOUT = 4
_CHECKSUMS = "checksums.json"


def cache_folder() -> Path:
    """Return the folder that CTXOPT_CACHE names, or else the platform's usual one."""
    return Path(os.path.expanduser(os.environ.get("CTXOPT_CACHE") or user_cache_path("ctxopt")))


def folder_bytes(folder: Path) -> int:
    """Return the size of the files in a folder, which another process may be removing."""
    size = 0
    with suppress(FileNotFoundError):
        for path in folder.rglob("*"):
            size += path.stat().st_size if path.is_file() else 0
    return size


def cache_key(kind: str, *parts: object) -> str:
    """Return an entry's name, a hash of everything that its content depends on."""
    digest = hashlib.sha256(json.dumps([_LAYOUT, *parts], sort_keys=True).encode())
    return f"{kind}-{digest.hexdigest()[:24]}"


class Cache:
    """Opens entries of the cache folder, and verifies each one's checksums the first time.

    `verified` holds the keys of entries that need no check, since another process has made it.
    """

    def __init__(self, verified: Iterable[str] = ()) -> None:
        self.verified = set(verified)
        self.use = CacheUse(cache_folder())

    def has(self, key: str) -> bool:
        """Return whether an entry is there, without checking it."""
        return (cache_folder() / key).is_dir()

    def entry(self, key: str, build: Callable[[Path], None]) -> Path:
        """Return an entry's folder. If it is absent or damaged, `build` fills an empty one."""
        entry = cache_folder() / key
        self.use.add_entry(key)
        trusted = key in self.verified and entry.is_dir()
        if not trusted and not _is_whole(entry):
            try:
                _build_entry(entry, build)
            except OSError as error:
                raise CtxoptError(
                    f"Cannot write {entry}: {error.strerror or error}. Free space with "
                    "`ctxopt cache clear`, or name another folder in CTXOPT_CACHE."
                ) from None
        self.verified.add(key)
        return entry


def _build_entry(entry: Path, build: Callable[[Path], None]) -> None:
    from filelock import FileLock  # slow to import, and most runs build nothing

    entry.parent.mkdir(parents=True, exist_ok=True)
    draft = entry.with_suffix(".part")
    with FileLock(entry.with_suffix(".lock")):
        if _is_whole(entry):  # another process built it while this one waited
            return
        for leftover in (entry, draft):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir()
        try:
            build(draft)
            (draft / _CHECKSUMS).write_text(json.dumps(_checksums(draft)))
            draft.rename(entry)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _is_whole(entry: Path) -> bool:
    try:
        return bool(json.loads((entry / _CHECKSUMS).read_bytes()) == _checksums(entry))
    except (OSError, ValueError):
        return False


def _checksums(entry: Path) -> dict[str, int]:
    sums = {}
    for path in entry.rglob("*"):
        if path.is_file() and path.name != _CHECKSUMS:
            sums[path.name] = 0
            with path.open("rb") as file:
                while block := file.read(2**20):
                    sums[path.name] = zlib.crc32(block, sums[path.name])
    return sums


def append_array(path: Path, values: NDArray[Any], dtype: DTypeLike) -> None:
    """Append numbers to a file of raw values."""
    with path.open("ab") as file:
        file.write(np.ascontiguousarray(values, dtype).data)


def map_array(path: Path, dtype: DTypeLike) -> NDArray[Any]:
    """Map a file of raw values into memory, read-only."""
    if not path.stat().st_size:
        return np.empty(0, dtype)
    return np.asarray(np.memmap(path, dtype, mode="r"))


def write_names(path: Path, names: Iterable[str]) -> None:
    """Write strings without line breaks, one a line."""
    path.write_bytes("\n".join([*names, ""]).encode())


def read_names(path: Path) -> list[str]:
    """Read what `write_names` wrote."""
    return path.read_bytes().decode().split("\n")[:-1]
