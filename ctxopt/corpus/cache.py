"""The user's cache folder: entries that are built once, published whole and checked on use."""

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import DTypeLike, NDArray
from platformdirs import user_cache_path

# Part of every key. Raise it when the layout or the meaning of an entry changes.
_LAYOUT = 1
_CHECKSUMS = "checksums.json"


def cache_folder() -> Path:
    return Path(os.environ.get("CTXOPT_CACHE") or user_cache_path("ctxopt")).expanduser()


def cache_key(kind: str, *parts: object) -> str:
    """Name an entry after everything that its content depends on."""
    digest = hashlib.sha256(json.dumps([_LAYOUT, *parts], sort_keys=True).encode())
    return f"{kind}-{digest.hexdigest()[:24]}"


def cached(key: str, build: Callable[[Path], None]) -> Path:
    """Return the folder of an entry, calling `build` on an empty one if it is absent or damaged."""
    entry = cache_folder() / key
    if _is_whole(entry):
        return entry
    entry.parent.mkdir(parents=True, exist_ok=True)
    draft = entry.with_suffix(".part")
    with FileLock(entry.with_suffix(".lock")):
        if _is_whole(entry):
            return entry
        for leftover in (entry, draft):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir()
        try:
            build(draft)
            (draft / _CHECKSUMS).write_text(json.dumps(_checksums(draft)))
            draft.rename(entry)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return entry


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
    with path.open("ab") as file:
        file.write(values.astype(dtype, copy=False).tobytes())


def map_array(path: Path, dtype: DTypeLike) -> NDArray[Any]:
    if not path.stat().st_size:
        return np.empty(0, dtype)
    return np.asarray(np.memmap(path, dtype, mode="r"))


def write_names(path: Path, names: Iterable[str]) -> None:
    path.write_bytes("".join(f"{name}\n" for name in names).encode())


def read_names(path: Path) -> list[str]:
    return path.read_bytes().decode().split("\n")[:-1]
