"""Scores a pretrained source as its own users run it: on each word or text of a benchmark.

A table from the source lacks rare words and knows no word order, so it would be too easy to beat.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ctxopt.embedder.analyser import Analyser
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.index import Index
from ctxopt.embedder.lookup import WordLookup
from ctxopt.embedder.passages import Passages
from ctxopt.embedder.vectors import Matrix, first_rows, unit_rows
from ctxopt.evaluation.analogy import Analogies
from ctxopt.evaluation.benchmark import Benchmark, Outcomes
from ctxopt.evaluation.function import UserFunction
from ctxopt.evaluation.labels import Labels
from ctxopt.evaluation.retrieval import Retrieval
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target, TrialOutcomes
from ctxopt.ingredients.pretrained import Pretrained
from ctxopt.pretrained.running import run_source
from ctxopt.pretrained.sources import Source
from ctxopt.pretrained.word_choice import as_written
from ctxopt.progress import Progress
from ctxopt.study.inputs import Inputs

# These kinds need a whole vocabulary of vectors.
_UNSCORED_KINDS = (Analogies.kind, UserFunction.kind)


class _ListedTexts(Analyser):
    """That of a table with a row for each of some whole words or texts."""

    def pieces(self, pieces: Sequence[str]) -> csr_array:
        return self.words(pieces)

    def texts(self, texts: Sequence[str]) -> csr_array:
        row_of = first_rows(self.lookup.words)
        return self._table([[row_of[text]] if text in row_of else [] for text in texts])


def why_unscored(
    ingredient: Pretrained,
    inputs: Inputs,
    splits: Sequence[BenchmarkSplit],
    targets: Sequence[Target],
    progress: Progress,
    deadline: float,
) -> str | None:
    """Put a source's vectors into the cache for its trial, or return why that cannot be done."""
    if all(split.kind in _UNSCORED_KINDS for target in targets for split, _ in target.parts):
        return "this kind of score needs a table of words"
    if whole_outcomes(ingredient, inputs, splits, progress, deadline) is None:
        return "the budget has no time to run it on every item"
    return None


def whole_outcomes(
    ingredient: Pretrained,
    inputs: Inputs,
    splits: Sequence[BenchmarkSplit],
    progress: Progress,
    deadline: float = math.inf,
) -> TrialOutcomes | None:
    """Return a source's outcomes, or None if they would take until past a deadline."""
    source = ingredient.open()
    outcomes: dict[str, Sequence[Outcomes]] = {}
    for split in splits:
        benchmark = inputs.benchmarks[split.name]
        if benchmark.kind in _UNSCORED_KINDS:
            outcomes[split.name] = [np.full(len(benchmark.items), np.nan, np.float32)]
        elif isinstance(benchmark, Retrieval):
            if (index := _index(source, benchmark, inputs, progress, deadline)) is None:
                return None
            outcomes[split.name] = [benchmark.outcomes_of(index, split.folds("all"))]
        elif model := _model(source, benchmark, split, inputs, progress, deadline):
            outcomes |= inputs.outcomes(model, [split])
        else:
            return None
    return outcomes


def _index(
    source: Source, benchmark: Retrieval, inputs: Inputs, progress: Progress, deadline: float
) -> Index | None:
    """Return the documents with the source's vector for each, which may see only its start."""
    assert benchmark.documents
    texts = list(benchmark.documents.documents())
    vectors = run_source(source, source.documents, texts, inputs.cache, progress, deadline)
    if len(vectors) < len(texts):
        return None

    def encode(queries: Sequence[str]) -> Matrix:
        return unit_rows(run_source(source, source.queries, queries, inputs.cache, progress))

    whole = Passages(benchmark.documents.ids, np.arange(len(texts) + 1), texts)
    return Index(whole, unit_rows(vectors), encode)


def _model(
    source: Source,
    benchmark: Benchmark,
    split: BenchmarkSplit,
    inputs: Inputs,
    progress: Progress,
    deadline: float,
) -> Embedder | None:
    """Return the source's vectors for just the words or the texts of the scored items."""
    items = np.flatnonzero(split.covered).tolist()
    if isinstance(benchmark, Labels):
        names = written = list(dict.fromkeys(benchmark.texts[item] for item in items))
    else:
        names = list(dict.fromkeys(word for item in items for word in benchmark.items[item]))
        written = as_written(names, inputs.models.source().corpus)
    method = source.texts if isinstance(benchmark, Labels) else source.words
    matrix = run_source(source, method, written, inputs.cache, progress, deadline)
    if len(matrix) < len(names):
        return None
    known = np.flatnonzero(matrix.any(axis=1))
    return Embedder(_ListedTexts(WordLookup([names[row] for row in known])), matrix[known])
