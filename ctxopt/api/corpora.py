"""What the corpus commands compute."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ctxopt.api.training import model_factory, parse_base_settings, single_training
from ctxopt.cache import Cache
from ctxopt.contexts.bags import BagCounts, count_bags
from ctxopt.contexts.pattern_discovery import FoundPattern, find_patterns
from ctxopt.corpus.loading import CorpusFiles
from ctxopt.corpus.notes import kinds_note, reading_notes, sample_sentences
from ctxopt.corpus.store import Corpus
from ctxopt.data.catalogue import locate
from ctxopt.errors import CtxoptError
from ctxopt.files import FoundFiles, Paths, as_paths, find_files, fingerprint, survey_files
from ctxopt.ingredients.configuration import ModelSettings
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.limits import check_limits
from ctxopt.processes import end_with_parent
from ctxopt.progress import Progress

# By default a pattern needs 5,000 distinct pairs in 10M sentences.
_SENTENCES_PER_PATTERN_PAIR = 2000
_MIN_PATTERN_PAIRS = 100
_SAMPLE_SENTENCES = 5


@dataclass(frozen=True)
class CorpusStats:
    """What `ctxopt corpus stats` prints."""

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
    tokenised: bool
    notes: list[str]  # on how it was read


def corpus_stats(paths: Paths, settings: Mapping[str, Any], progress: Progress) -> CorpusStats:
    """Count a corpus's tokens, and its pairs in each bag."""
    base = _without_cut(settings)
    named = [locate(path) for path in as_paths(paths)]
    found = survey_files(named)  # which logs nothing, since the notes say what was skipped
    name = ", ".join(map(str, as_paths(paths)))
    files = CorpusFiles(name, named, found, list(map(fingerprint, found)))
    source = ModelFactory(files, base, Cache()).source(progress)
    corpus = source.corpus
    counts = count_bags(corpus, source.scheme) if corpus.has_heads else BagCounts({}, {}, 0)
    return CorpusStats(
        tokens=corpus.tokens,
        types=len(source.words),
        sentences=len(corpus.sentences) - 1,
        documents=len(corpus.documents) - 1,
        skipped_sentences=corpus.skipped,
        scheme=source.scheme.name if corpus.has_heads else None,
        bags=counts.pairs,
        empty_bags=[bag for bag, pairs in counts.pairs.items() if not pairs],
        unmapped_labels=counts.unmapped,
        unmapped_share=sum(counts.unmapped.values()) / max(counts.arcs, 1),
        tokenised=corpus.tokenised,
        notes=_stats_notes(corpus, found),
    )


def _stats_notes(corpus: Corpus, found: FoundFiles) -> list[str]:
    notes = dict.fromkeys([kinds_note(corpus), found.skipped_note, *reading_notes(corpus)])
    samples = [f"  {sentence}" for sentence in sample_sentences(corpus, _SAMPLE_SENTENCES)]
    return [*filter(None, notes), "Some sentences, as they will be trained on:", *samples]


def corpus_patterns(
    paths: Paths, min_pairs: int | None, settings: Mapping[str, Any], progress: Progress
) -> list[FoundPattern]:
    """Find a corpus's symmetric patterns."""
    corpus = model_factory(paths, _without_cut(settings)).source(progress).corpus
    default = max(len(corpus.sentences) // _SENTENCES_PER_PATTERN_PAIR, _MIN_PATTERN_PAIRS)
    return find_patterns(corpus, min_pairs or default)


def corpus_pairs(
    paths: Paths, contexts: str, settings: Mapping[str, Any], progress: Progress
) -> Iterator[tuple[str, str]]:
    """Return every (word, context) pair of a configuration, without sampling."""
    base = parse_base_settings(settings)
    training = single_training(base.configuration(contexts))
    return training.stream(model_factory(paths, base), progress).named_pairs()


def parse_corpus(
    paths: Paths,
    model: str,
    folder: Path,
    settings: Mapping[str, Any],
    workers: int | None,
    progress: Progress,
) -> list[Path]:
    """Parse raw texts into `folder`, and return the files that hold their parses."""
    from joblib import parallel_config  # slow to import

    from ctxopt.data.parsing import parse_files

    check_limits([("--workers", workers or 0)])
    # The output may lie in the folder of the texts.
    files = [
        file for file in find_files(as_paths(paths), markdown=True) if file.suffix != ".conllu"
    ]
    if not files:
        raise CtxoptError("These files are parsed already. Pass them as --corpus.")
    reading = parse_base_settings(settings).reading
    with parallel_config("loky", initializer=end_with_parent, initargs=[os.getpid()]):
        return parse_files(files, model, folder, reading, workers, progress)


def _without_cut(settings: Mapping[str, Any]) -> ModelSettings:
    return parse_base_settings({**settings, "training.min_count": 1})
