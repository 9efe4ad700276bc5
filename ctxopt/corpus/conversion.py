"""Converts documents to their prose, on all cores and once.

The cache has one entry for all of them, with a compressed file for each distinct document. That
file is written whole or not at all, and zlib checks it when it is read.
"""

import json
import multiprocessing
import os
import signal
import threading
import uuid
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ctxopt.cache import cache_folder, cache_key
from ctxopt.corpus.prose import MAX_DOCUMENT_BYTES, PROSE_FORMATS, Unreadable
from ctxopt.corpus.read_ahead import usable_cores
from ctxopt.corpus.reader_versions import prose_versions
from ctxopt.errors import CtxoptError
from ctxopt.files import fingerprint, read_head
from ctxopt.processes import end_with_parent
from ctxopt.progress import Progress

PROSE_KIND = "prose"
MIN_POOL_BYTES = 2**19  # less is converted sooner than processes start
_FILE_BYTES = 2**11  # what a file costs beside its size
_BATCH_BYTES = 2**17
_ONE_READER = threading.Lock()  # PDFium cannot be called from two threads at once


class Conversion(NamedTuple):
    """A document's file, and where its prose is kept."""

    path: Path
    format: str
    encoding: str
    kept: Path

    @classmethod
    def of(cls, path: Path, format: str, encoding: str) -> "Conversion":
        """Return the conversion of a file, which any file of the same content shares."""
        name = cache_key(format, fingerprint(path), encoding)
        return cls(path, format, encoding, cache_folder() / _entry_key() / name[-2:] / name)

    def documents(self) -> list[str]:
        """Return the file's documents, or raise Unreadable. It is converted if it was not yet."""
        try:
            result = json.loads(zlib.decompress(self.kept.read_bytes()))
        except (OSError, zlib.error):
            result = _convert(self)
        if isinstance(result, str):
            raise Unreadable(result)
        return list(result)


@cache
def _entry_key() -> str:
    return cache_key(PROSE_KIND, prose_versions())


def convert_all(conversions: Sequence[Conversion], progress: Progress) -> dict[Path, str]:
    """Convert what the cache lacks. Return the reason for each file that ended its process."""
    missing = list({each.kept: each for each in conversions if not each.kept.exists()}.values())
    done = 0

    def report(count: int) -> None:
        nonlocal done
        done += count
        progress(f"Converting: {done:,} of {len(missing):,} documents", done / len(missing))

    is_little = sum(map(_cost, missing)) < MIN_POOL_BYTES
    if is_little or multiprocessing.current_process().daemon:  # which may start no process
        for conversion in missing:
            _convert(conversion)
            report(1)
        return {}
    waiting, crashed = deque(_batches(missing)), set()
    while waiting:
        suspects = _run(waiting, min(usable_cores(), len(waiting)), report)
        alone = deque([each] for each in suspects)
        while alone:
            crashed |= {each.kept for each in _run(alone, 1, report)}
    reason = "its reader crashed, or ran out of memory"
    return {each.path: reason for each in conversions if each.kept in crashed}


def _cost(conversion: Conversion) -> int:
    return conversion.path.stat().st_size + _FILE_BYTES


def _batches(conversions: Sequence[Conversion]) -> Iterator[list[Conversion]]:
    """Yield the largest files first, so that no core is left alone with one at the end."""
    batch: list[Conversion] = []
    size = 0
    for conversion in sorted(conversions, key=_cost, reverse=True):
        batch.append(conversion)
        if (size := size + _cost(conversion)) >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _run(
    waiting: deque[list[Conversion]], workers: int, report: Callable[[int], None]
) -> list[Conversion]:
    """Convert batches until none waits or a process dies. Return those then under way."""
    running: dict[Future[None], list[Conversion]] = {}
    with _pool(workers) as pool, suppress(BrokenExecutor):
        while waiting or running:
            while waiting and len(running) < 2 * workers - 1:
                # A new process inherits this. In its imports, Ctrl-C would print a traceback.
                before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                try:
                    future = pool.submit(_convert_batch, waiting[0])
                finally:
                    signal.pthread_sigmask(signal.SIG_SETMASK, before)
                running[future] = waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                report(len(running.pop(future)))
    return [conversion for batch in running.values() for conversion in batch]


@contextmanager
def _pool(workers: int) -> Iterator[Any]:
    """Yield loky's pool. Unlike the standard one, it does not run the user's script again."""
    from multiprocessing import resource_tracker as standard_tracker

    from joblib.externals.loky import ProcessPoolExecutor  # slow to import
    from joblib.externals.loky.backend import resource_tracker

    for tracker in (standard_tracker, resource_tracker):
        tracker.ensure_running()  # which would unblock Ctrl-C if it were left until later
    pool = ProcessPoolExecutor(workers, initializer=end_with_parent, initargs=[os.getpid()])
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _convert_batch(batch: list[Conversion]) -> None:
    for conversion in batch:
        _convert(conversion)


def _convert(conversion: Conversion) -> list[str] | str:
    """Keep and return a file's documents, or the reason why it has none."""
    path, format, encoding, kept = conversion
    try:
        data = read_head(path, MAX_DOCUMENT_BYTES + 1)
    except CtxoptError as error:  # which may pass, and so is not kept
        return str(error).removeprefix(f"{path} cannot be read: ").removesuffix(".")
    result: list[str] | str = f"it is larger than {MAX_DOCUMENT_BYTES // 10**6} MB"
    if len(data) <= MAX_DOCUMENT_BYTES:
        try:
            with _ONE_READER:
                result = PROSE_FORMATS[format].read(data, encoding)
        except Unreadable as reason:
            result = str(reason)
    draft = kept.with_name(f"{uuid.uuid4().hex}.part")
    with suppress(OSError):  # in a full or read-only cache, it is converted again when it is read
        kept.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(zlib.compress(json.dumps(result).encode(), 1))
            draft.replace(kept)
        finally:
            draft.unlink(missing_ok=True)
    return result
