"""Keeps what a study scores on out of its corpus."""

import logging
from collections.abc import Sequence
from pathlib import Path

from ctxopt.corpus.file_types import is_table
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.copies import BenchmarkRows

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
        leaks = {}
        for path in paths:
            for rows, may_share in self._rows:
                is_leak = rows.are_in_file(path, reading.encoding)
                if is_leak and not (may_share and is_table(path, reading)):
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
