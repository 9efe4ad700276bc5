"""Keeps what a study scores on out of its corpus."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ctxopt.corpus.conversion import convert_all
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.sources import Source, open_source
from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.copies import OPENING_CHARACTERS, BenchmarkRows
from ctxopt.files import reading as opened
from ctxopt.progress import Progress

_REPORT_SECONDS = 5

_log = logging.getLogger("ctxopt")


class LeakCheck:
    """Benchmarks, each with the paths of its files, that must not be trained on."""

    def __init__(self, benchmarks: Sequence[tuple[Sequence[Path], Benchmark]]) -> None:
        self._rows = [
            (BenchmarkRows(benchmark, paths), benchmark.may_share_a_table)
            for paths, benchmark in benchmarks
        ]

    def clean_files(
        self, paths: Sequence[Path], reading: Reading, *, quietly: bool = False
    ) -> list[Path]:
        """Return a corpus's files without the benchmarks and their copies."""
        leaks = self.leaks_among(paths, reading)
        if len(leaks) == len(paths):
            advice = "Name other text with --corpus."
            if any(may_share for _, may_share in self._rows):
                advice = "To train on a table's texts alone, give --text-column."
            leak = leaks[paths[0]]
            raise CtxoptError(
                f"The corpus is {leak}. Training on it would inflate scores. {advice}"
            )
        if not quietly:
            for leak in leaks.values():
                _log.info("Not trained on: %s.", leak)
        return [path for path in paths if path not in leaks]

    def leaks_among(self, paths: Sequence[Path], reading: Reading) -> dict[Path, str]:
        """Return the corpus files that would give answers away, each with a description."""
        if not self._rows:
            return {}
        sources: dict[Path, Source] = {}
        for path in filter(Path.is_file, paths):  # what is read from a pipe would be lost
            with suppress(CtxoptError):  # which reading the corpus reports
                sources[path] = open_source(path, reading)
        conversions = [source.conversion for source in sources.values() if source.conversion]
        crashed = convert_all(conversions, _log_now_and_then())
        leaks = {}
        for path in filter(Path.is_file, paths):
            source = sources.get(path)
            openings = [] if path in crashed else _openings(path, source, reading)
            is_table = source and source.kind.cells and reading.text_column is not None
            for rows, may_share in self._rows:
                is_leak = rows.is_own_file(path) or any(map(rows.are_most_of, openings))
                if is_leak and not (may_share and is_table):
                    is_own = any(map(path.samefile, rows.paths))
                    what = "a benchmark" if is_own else f"a copy of {rows.paths[0]}"
                    leaks[path] = f"{path}, {what}"
        return leaks

    def refuse_pasted_rows(self, corpus: Corpus) -> None:
        """Refuse a corpus that has a benchmark's rows among its own text."""
        for rows, _ in self._rows:
            if example := rows.pasted_row(corpus):
                raise CtxoptError(
                    f"The corpus holds the rows of the benchmark {rows.paths[0]}, such as "
                    f"{example[:80]!r}. Training on them would inflate the scores. Take them out "
                    "of the file that has them."
                )


def _log_now_and_then() -> Progress:
    """Return a callback that logs. A corpus's files are chosen before any bar is drawn."""
    last = time.monotonic()

    def report(message: str, share: float) -> None:
        nonlocal last
        if time.monotonic() - last > _REPORT_SECONDS:
            last = time.monotonic()
            _log.info("%s", message)

    return report


def _openings(path: Path, source: Source | None, reading: Reading) -> list[str]:
    """Return how a file begins: as it is saved, and as its prose if it is a document."""
    openings = []
    encoding = (source.reading if source else reading).encoding
    with suppress(CtxoptError):
        if source and source.conversion:
            openings.append("\n".join(source.conversion.documents())[:OPENING_CHARACTERS])
        with opened(path, encoding, errors="replace") as file:
            openings.append(file.read(OPENING_CHARACTERS))
    return openings
