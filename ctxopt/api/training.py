"""One training, outside any study."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field

from ctxopt.contexts.pairfile import pair_file_table
from ctxopt.contexts.source import ContextSettings, ContextSource
from ctxopt.contexts.spec import Bags
from ctxopt.contexts.stream import Stream
from ctxopt.corpus.reading import Reading
from ctxopt.corpus.store import Report, silent
from ctxopt.data.catalogue import find_corpus
from ctxopt.files import StrPath, find_files
from ctxopt.settings import Settings, apply_overrides
from ctxopt.training import trainer
from ctxopt.training.settings import Training
from ctxopt.training.trainer import Model
from ctxopt.training.vectors import Vectors as Vectors

Paths = StrPath | Sequence[StrPath]


class Options(Settings):
    """The sections of a study file that one training needs."""

    reading: Reading = Field(default_factory=Reading)
    contexts: ContextSettings = Field(default_factory=ContextSettings)
    training: Training = Field(default_factory=Training)

    @classmethod
    def of(cls, settings: Mapping[str, Any] | None) -> "Options":
        return cls.parse(apply_overrides({}, settings or {}))

    def open(self, corpus: Paths, progress: Report, *, needs_heads: bool = False) -> ContextSource:
        files = find_corpus(as_paths(corpus))
        encoded = files.encode(self.reading, progress, needs_heads=needs_heads)
        return ContextSource(encoded, self.contexts, self.training.min_count)

    def stream(self, corpus: Paths, contexts: str, progress: Report) -> Stream:
        spec = self.contexts.spec(contexts)
        needs_heads = isinstance(spec, Bags) or spec == "deps-all"
        return self.open(corpus, progress, needs_heads=needs_heads).stream(spec)


def as_paths(paths: Paths) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def train(
    corpus: Paths,
    contexts: str,
    settings: Mapping[str, Any] | None = None,
    *,
    progress: Report = silent,
) -> Model:
    """Train on the contexts of a SPEC. `settings` has a study file's keys, dotted or nested."""
    options = Options.of(settings)
    return trainer.train(options.stream(corpus, contexts, progress), options.training, progress)


def train_pairs(
    pairs: Paths, settings: Mapping[str, Any] | None = None, *, progress: Report = silent
) -> Model:
    """Train on files with a word and a context on each line, as word2vecf does."""
    options = Options.of(settings)
    files, training = find_files(as_paths(pairs)), options.training
    table = pair_file_table(files, options.reading.encoding, training.min_count)
    return trainer.train(table.stream(), training, progress)
