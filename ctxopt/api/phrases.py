"""What `ctxopt corpus phrases` does."""

import logging
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ctxopt.api.outputs import check_output
from ctxopt.api.training import list_files, model_factory, parse_base_settings
from ctxopt.contexts.phrases import PhraseJoiner
from ctxopt.corpus.chunks import NEW_DOCUMENT
from ctxopt.corpus.dictionary import Case
from ctxopt.corpus.lemmas import likely_language, usual_cases
from ctxopt.corpus.notes import reading_notes
from ctxopt.corpus.store import Corpus
from ctxopt.data.catalogue import locate
from ctxopt.embedder.phrases import words_of_phrases
from ctxopt.evaluation.loading import BenchmarkFile, files_of, find_benchmarks, read_benchmark
from ctxopt.files import find_files, read_entries, writing
from ctxopt.progress import Progress
from ctxopt.search_space.candidates import MIN_COUNT
from ctxopt.study.leaks import LeakCheck
from ctxopt.words import DOTLESS_I_LANGUAGES, normalise_in, without_needless_joints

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
        check_output(output, [*paths, *request.term_files, *benchmark_paths, *list_files(settings)])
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
    joiner = PhraseJoiner(source, base.reading.word_rules(tokenised=source.corpus.tokenised))
    joiner.add_terms(terms)
    joiner.find_collocations(request.min_count, request.threshold, progress)
    with writing(output) if output else nullcontext(sys.stdout.buffer) as file:
        for block in joined_text(joiner, source.corpus):
            file.write(block.encode())
    _log_phrases(joiner.phrase_counts(), sorted(joiner.terms))


def joined_text(joiner: PhraseJoiner, corpus: Corpus) -> Iterator[str]:
    """Yield a joined corpus in blocks, with a sentence on each line.

    Each word has its usual case, on which its lemma depends when the text is read again.
    """
    names = np.array(joiner.names, object)
    if corpus.unit == "form":
        cases = usual_cases(corpus, likely_language(corpus))
        for number, case in enumerate(cases):
            if case is not Case.LOWER:
                names[number] = _in_case(names[number], case, corpus.language)
    for phrase, words in words_of_phrases(joiner.steps).items():
        # A Chinese phrase has no `_` in its name, and would be split again without it.
        if not phrase.isascii() and without_needless_joints("_".join(words)) == phrase:
            names[joiner.ids[phrase]] = "_".join(words)
    separators = np.array([" ", "\n", "\n" + NEW_DOCUMENT], object)
    for tokens in joiner.spans():
        parts = np.column_stack([separators[tokens.opens], names[tokens.ids]])
        yield "".join(parts.ravel().tolist())[1:] + "\n"


def _in_case(word: str, case: Case, language: str | None) -> str:
    """Return a word with capitals, unless it would then be read as another: ß becomes SS."""
    length = len(word) if case is Case.UPPER else 1
    start = word[:length]
    if language in DOTLESS_I_LANGUAGES:
        start = start.replace("i", "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}")
    written = start.upper() + word[length:]
    return written if normalise_in(language, written) == word else word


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
