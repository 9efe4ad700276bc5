"""What `ctxopt corpus phrases` does."""

import logging
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ctxopt.api.outputs import check_output
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.corpus.notes import reading_notes
from ctxopt.data.catalogue import locate
from ctxopt.data.phrases import ROUNDS, PhraseJoiner
from ctxopt.evaluation.loading import BenchmarkFile, files_of, find_benchmarks, read_benchmark
from ctxopt.files import find_files, read_entries, writing
from ctxopt.progress import Progress
from ctxopt.search_space.candidates import MIN_COUNT
from ctxopt.study.leaks import LeakCheck

_EXAMPLES = 8

_log = logging.getLogger("ctxopt")


@dataclass(frozen=True)
class PhraseRequest:
    """Which phrases to join."""

    term_files: Sequence[Path]  # with a term on each line
    benchmarks: Sequence[Mapping[str, Any]]
    min_count: int
    threshold: float


def write_phrases(
    paths: Sequence[str],
    request: PhraseRequest,
    output: Path | None,
    settings: Mapping[str, Any],
    progress: Progress,
) -> None:
    """Write a corpus with its phrases joined, to a file or standard output, and log what was."""
    base = parse_base_settings({"reading.tokenise": True, **settings, "training.min_count": 1})
    if output:
        benchmark_paths = [benchmark["path"] for benchmark in request.benchmarks]
        check_output(output, [*paths, *request.term_files, *benchmark_paths])
    encoding, language = base.reading.encoding, base.reading.language
    terms = [term for file in request.term_files for _, term in read_entries(file, encoding)]
    files = find_benchmarks(map(BenchmarkFile.parse, request.benchmarks), locate).values()
    benchmarks = [(files_of(*file), read_benchmark(*file, language)) for file in files]
    for (path, *_), benchmark in benchmarks:
        _log.info("%s: %s.", path.name, benchmark.note)
        terms += dict.fromkeys(word for item in benchmark.items for word in item)

    texts = LeakCheck(benchmarks).clean_files(find_files(map(locate, paths)), base.reading)
    source = model_factory(texts, base).source(progress)
    for note in reading_notes(source.corpus):
        _log.info(note)
    if source.corpus.has_heads:
        _log.warning("The output is plain text, without the corpus's parses.")
    joiner = PhraseJoiner(source)
    wanted = joiner.add_terms(terms)
    for number in range(ROUNDS):
        progress("Finding collocations", number / ROUNDS)
        joiner.add_collocations(request.min_count, request.threshold)
    with writing(output) if output else nullcontext(sys.stdout.buffer) as file:
        for block in joiner.text():
            file.write(block.encode())
    _log_phrases(joiner.phrase_counts(), wanted)


def _log_phrases(counts: Counter[str], wanted: Sequence[str]) -> None:
    if counts:
        examples = ", ".join(phrase for phrase, _ in counts.most_common(_EXAMPLES))
        _log.info(f"Joined {len(counts):,} phrases, {counts.total():,} times in all: {examples}.")
    else:
        _log.info("No phrase was found. Try more text, or a lower --min-count or --threshold.")
    if wanted:
        needed = MIN_COUNT
        rare = [phrase for phrase in wanted if counts[phrase] < needed]
        text = (
            f"Of your {len(wanted):,} terms of several words, {len(wanted) - len(rare):,} occur "
            f"the {needed} times that a vector needs by default."
        )
        _log.info(f"{text} Too rare: {', '.join(rare[:_EXAMPLES])}." if rare else text)
