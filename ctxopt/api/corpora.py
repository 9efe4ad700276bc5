"""What the corpus commands compute."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ctxopt.api.training import Options, Paths, as_paths
from ctxopt.contexts.bags import BagCensus, take_census
from ctxopt.contexts.patterns import FoundPattern, find_patterns
from ctxopt.corpus.store import Report
from ctxopt.data.parsing import parse_files
from ctxopt.errors import CtxoptError
from ctxopt.files import find_files

_NO_CUT = {"training.min_count": 1}


@dataclass(frozen=True)
class CorpusStats:
    tokens: int
    types: int
    sentences: int
    documents: int
    skipped_sentences: int
    scheme: str | None
    bags: dict[str, int]
    empty_bags: list[str]
    unmapped_labels: dict[str, int]
    unmapped_share: float


def corpus_stats(paths: Paths, settings: Mapping[str, Any], progress: Report) -> CorpusStats:
    source = Options.of({**settings, **_NO_CUT}).open(paths, progress)
    corpus = source.corpus
    census = take_census(corpus, source.scheme) if corpus.has_heads else BagCensus({}, {}, 0)
    return CorpusStats(
        tokens=corpus.tokens,
        types=len(source.words),
        sentences=len(corpus.sentences) - 1,
        documents=len(corpus.documents) - 1,
        skipped_sentences=corpus.skipped,
        scheme=source.scheme.name if corpus.has_heads else None,
        bags=census.pairs,
        empty_bags=[bag for bag, pairs in census.pairs.items() if not pairs],
        unmapped_labels=census.unmapped,
        unmapped_share=sum(census.unmapped.values()) / max(census.arcs, 1),
    )


def corpus_patterns(
    paths: Paths, min_pairs: int | None, settings: Mapping[str, Any], progress: Report
) -> list[FoundPattern]:
    corpus = Options.of({**settings, **_NO_CUT}).open(paths, progress).corpus
    in_proportion = 5000 * len(corpus.sentences) // 10_000_000
    return find_patterns(corpus, min_pairs or max(in_proportion, 100))


def parse_corpus(
    paths: Paths,
    model: str,
    folder: Path,
    settings: Mapping[str, Any],
    workers: int | None,
    progress: Report,
) -> list[Path]:
    # The output may lie in the folder of the texts.
    files = [file for file in find_files(as_paths(paths)) if file.suffix != ".conllu"]
    if not files:
        raise CtxoptError("These files are parsed already. Pass them as --corpus.")
    return parse_files(
        files, model, folder, Options.of(settings).reading.encoding, workers, progress
    )
