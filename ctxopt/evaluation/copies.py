"""Finds a benchmark's rows in a corpus, where training on them would inflate its scores.

Rows are compared by their words alone. So a copy is found under any name, compression, delimiter,
line end or order of rows, and with some rows or columns left out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ctxopt.corpus.store import Corpus
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.files import fingerprint
from ctxopt.words import normalise, plain_spelling

_WORD = re.compile(r"[^\W_]+")
OPENING_CHARACTERS = 2**16  # by which a file is judged
_MAX_OTHER_WORDS = 3  # beside a row's own: a class, a group's name or `__label__`
_PASTED_ROWS = 8  # so many sentences on end that are rows are no accident


class BenchmarkRows:
    """The rows of one benchmark, each as a set of words. `paths` are the files that it is in."""

    def __init__(self, benchmark: Benchmark, paths: Sequence[Path]) -> None:
        self.paths = paths
        rows = {frozenset(_words(" ".join(row))) for row in benchmark.secrets()}
        self._counts = Counter(word for row in rows for word in row)
        self._by_rarest_word: dict[str, list[frozenset[str]]] = defaultdict(list)
        for row in rows:
            if len(row) > 1:
                self._by_rarest_word[min(row, key=self._counts.__getitem__)].append(row)

    def is_own_file(self, path: Path) -> bool:
        """Return whether a file has the very bytes of one of the benchmark's."""
        size = path.stat().st_size
        same_size = (own for own in self.paths if own.stat().st_size == size)
        return any(fingerprint(own) == fingerprint(path) for own in same_size)

    def are_most_of(self, opening: str) -> bool:
        """Return whether the start of a file consists mostly of the benchmark's rows."""
        lines = [words for line in opening.splitlines() if (words := _words(line))]
        return 2 * sum(map(self._is_row, lines)) > len(lines) > 1

    def pasted_row(self, corpus: Corpus) -> str | None:
        """Return the first of a run of sentences that are the benchmark's rows, if there is one."""
        forms = corpus.forms
        words_of_form = [_words(name) for name in forms.names]
        own = np.array([sum(word in self._counts for word in each) for each in words_of_form])
        others = np.array([sum(map(self._is_other_word, each)) for each in words_of_form])
        for span in corpus.spans():
            ids = forms.read(span)
            first, last = np.searchsorted(corpus.sentences, [span.start, span.stop])
            starts = corpus.sentences[first:last] - span.start
            may_be_row = np.add.reduceat(own[ids], starts) > 1
            may_be_row &= np.add.reduceat(others[ids], starts) <= _MAX_OTHER_WORDS
            ends = [*starts[1:].tolist(), len(ids)]
            run: dict[frozenset[str], list[int]] = {}
            for sentence in np.flatnonzero(_in_runs(may_be_row)).tolist():
                tokens = ids[starts[sentence] : ends[sentence]].tolist()
                words = [word for token in tokens for word in words_of_form[token]]
                if not self._is_row(words):
                    run = {}
                    continue
                run[frozenset(words)] = tokens
                if len(run) == _PASTED_ROWS:
                    return " ".join(forms.names[token] for token in next(iter(run.values())))
        return None

    def _is_other_word(self, word: str) -> bool:
        return word not in self._counts and not word.isdigit()

    def _is_row(self, line: Sequence[str]) -> bool:
        words = set(line)
        return any(
            row <= words and sum(not word.isdigit() for word in words - row) <= _MAX_OTHER_WORDS
            for word in words
            for row in self._by_rarest_word.get(word, ())
        )


def _words(text: str) -> list[str]:
    return _WORD.findall(normalise(plain_spelling(text)))


def _in_runs(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the flags that stand in a run of at least _PASTED_ROWS."""
    run_numbers = np.cumsum(~flags)
    return np.asarray(flags & (np.bincount(run_numbers, flags)[run_numbers] >= _PASTED_ROWS))
