"""Picks a stored study's files out of what its folders and globs hold today."""

from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path

from ctxopt.files import FoundFiles, fingerprint
from ctxopt.study.definition import Fingerprints


def stored_files(found: Sequence[Path], stored: Fingerprints) -> list[Path]:
    """Return the files that have a stored name, in the stored order.

    A study stores no folders. So where more files have a name than had it then, they are told
    apart by their content. A missing file is left out, for the check of the inputs to name.
    A file that a new study would skip is still the stored one's.
    """
    by_name: dict[str, list[Path]] = defaultdict(list)
    for path in found.candidates if isinstance(found, FoundFiles) else found:
        by_name[path.name].append(path)
    stored_hashes: dict[str, list[str]] = defaultdict(list)
    for name, sha256 in stored:
        stored_hashes[name].append(sha256)
    for name, hashes in stored_hashes.items():
        if len(by_name[name]) > len(hashes):
            by_content = {fingerprint(path): path for path in reversed(by_name[name])}
            by_name[name] = [by_content[sha256] for sha256 in hashes if sha256 in by_content]
    queues = {name: deque(paths) for name, paths in by_name.items()}
    return [queues[name].popleft() for name, _ in stored if queues[name]]
