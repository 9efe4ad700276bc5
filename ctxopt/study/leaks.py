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
from ctxopt.evaluation.labels import Labels

_log = logging.getLogger("ctxopt")


class LeakCheck:
    """Benchmarks, each with the path of its file, that must not be trained on."""

    def __init__(self, benchmarks: Sequence[tuple[Path, Benchmark]]) -> None:
        self._rows = [
            (BenchmarkRows(benchmark, with_answer_key(path)), isinstance(benchmark, Labels))
            for path, benchmark in benchmarks
        ]

    def clean_files(
        self, paths: Sequence[Path], reading: Reading, *, quietly: bool = False
    ) -> list[Path]:
        """Return a corpus's files without the benchmarks and their copies."""
        kept, leaks = [], []
        for path in paths:
            if benchmark := self.benchmark_in(path, reading):
                is_own = path.samefile(benchmark)
                leaks.append(f"{path}, " + ("a benchmark" if is_own else f"a copy of {benchmark}"))
            else:
                kept.append(path)
        if not kept:
            advice = "Name other text with --corpus."
            if any(is_labels for _, is_labels in self._rows):
                advice = "To train on a table's texts without their labels, give --text-column."
            raise CtxoptError(
                f"The corpus is {leaks[0]}. Training on it would inflate the scores. {advice}"
            )
        if not quietly:
            for leak in leaks:
                _log.info("Not trained on: %s.", leak)
        return kept

    def benchmark_in(self, path: Path, reading: Reading) -> Path | None:
        """Return the benchmark whose answers a corpus file would give away, if there is one."""
        for rows, is_labels in self._rows:
            if rows.are_in_file(path, reading.encoding):
                is_read_without_labels = is_labels and is_table(path, reading)
                if not is_read_without_labels:
                    return rows.paths[0]
        return None

    def refuse_pasted_rows(self, corpus: Corpus) -> None:
        """Refuse a corpus that has a benchmark's rows among its own text."""
        for rows, _ in self._rows:
            if example := rows.pasted_row(corpus):
                raise CtxoptError(
                    f"The corpus holds the rows of the benchmark {rows.paths[0]}, such as "
                    f"{example[:80]!r}. Training on them would inflate the scores. Take them out "
                    "of the file that has them."
                )


def with_answer_key(path: Path) -> list[Path]:
    """Return the files of one benchmark."""
    return [path, path.with_suffix(".ans")] if path.suffix == ".qst" else [path]
