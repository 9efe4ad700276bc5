"""Lists and clears the cache folder. Whatever else lies in that folder is left alone."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxopt.cache import cache_folder, folder_bytes
from ctxopt.cache_use import UseRecord, frozen_records, read_records
from ctxopt.data.catalogue import DATASETS, download_path
from ctxopt.progress import bytes_text
from ctxopt.reporting.formats import Cell, Table

_DOWNLOAD = "downloads"
_KINDS = {
    "corpus": "encoded corpora",
    "prose": "the prose of documents",
    "lemmas": "lemmas from a dictionary",
    "stems": "stems",
    "form-map": "maps from forms to lemmas",
    "arcs": "indexes of dependency pairs",
    "patterns": "indexes of patterns",
    "custom": "indexes of extractors' pairs",
    "pairs": "indexes of pair files",
    "model": "trained models",
    "index": "indexes for search and examples",
    "source": "vectors from pretrained models",
}
# An entry, its draft or its lock. The second form is that of an unpacked download.
_OUR_NAME = re.compile(
    r"(?P<key>(?P<kind>[a-z-]+)-[0-9a-f]{24}|data-[a-z-]+-[0-9a-f]{16})(\.part|\.lock)?"
)


class _Entry(NamedTuple):
    key: str
    kind: str
    paths: list[Path]
    size: int


def cache_table() -> Table:
    """Return a row for each kind of entry and the studies that use it, the largest first."""
    records = read_records(cache_folder())
    sizes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for entry in _entries():
        if entry.size:  # and so more than a lock
            kind = _KINDS.get(entry.kind, entry.kind)
            sizes[kind, _users(entry.key, records)].append(entry.size)
    rows: list[list[Cell]] = [
        [kind, len(group), bytes_text(sum(group)), users]
        for (kind, users), group in sorted(sizes.items(), key=lambda item: -sum(item[1]))
    ]
    total = bytes_text(sum(map(sum, sizes.values())))
    return Table(f"{cache_folder()} holds {total}", ["what", "entries", "size", "used by"], rows)


def clear_cache(*, downloads: bool) -> str:
    """Delete the entries that nothing running uses, and return a sentence on what was done.

    Downloads may have been put there by hand, so they go only with `downloads`. No process
    records their use, so they stay while any is running.
    """
    removed = busy = downloaded = 0
    with frozen_records(cache_folder()) as records:
        protected = _of_what_is_running(records)
        keys_in_use = {key for record in protected for key in record.keys}
        for entry in _entries():
            if entry.kind == _DOWNLOAD and not downloads:
                downloaded += entry.size
            elif entry.key in keys_in_use or (entry.kind == _DOWNLOAD and protected):
                busy += entry.size
            else:
                _delete(entry.paths)
                removed += entry.size
        _delete(record.path for record in records if record not in protected)
    text = f"Removed {bytes_text(removed)} from {cache_folder()}."
    if busy:
        text += f" Kept {bytes_text(busy)} that a running study or command uses."
    if downloaded:
        text += f" Kept {bytes_text(downloaded)} of downloads, which --downloads removes."
    return text


def _of_what_is_running(records: Sequence[UseRecord]) -> list[UseRecord]:
    """Return the running processes' records, and all others of the studies that they run."""
    uids = {record.study.uid for record in records if record.study and record.is_running}
    return [each for each in records if each.is_running or (each.study and each.study.uid in uids)]


def _users(key: str, records: Sequence[UseRecord]) -> str:
    users = set()
    running = _of_what_is_running(records)
    for record in records:
        if key in record.keys and record.study:
            place = record.study.workspace
            where = "" if place == str(Path.cwd()) else f" in {place}"
            users.add(record.study.name + where + (" (running)" if record in running else ""))
        elif key in record.keys and record.is_running:
            users.add("a running command")
    return ", ".join(sorted(users))


def _entries() -> list[_Entry]:
    paths: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for path in cache_folder().glob("*"):
        if name := _OUR_NAME.fullmatch(path.name):
            paths[name["key"], name["kind"] or _DOWNLOAD].append(path)
    for dataset in DATASETS:
        if download_path(dataset).exists():
            paths[dataset, _DOWNLOAD].append(download_path(dataset).parent)
    return [
        _Entry(key, kind, own, sum(map(folder_bytes, own))) for (key, kind), own in paths.items()
    ]


def _delete(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
