"""Runs a source: a vector file, a ctxopt model, a model2vec folder or a transformer."""

import json
import logging
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.folder import MANIFEST, load
from ctxopt.embedder.vectors import Matrix, Vectors, unit_rows
from ctxopt.errors import CtxoptError
from ctxopt.library_logs import levels_restored, loggers_of
from ctxopt.pretrained.locating import Location, optional_package

_BATCH = 96

Layers = Literal["all", "last"]


class Source(ABC):
    """A pretrained model, which is loaded when it is first run. What it lacks gets zeros."""

    def __init__(self, location: Location) -> None:
        self.location = location

    @property
    def is_loaded(self) -> bool:
        """Whether it has been run, and so will not take the time of loading again."""
        return "_model" in vars(self)

    @abstractmethod
    def texts(self, texts: Sequence[str]) -> Matrix:
        """Return the vectors of texts, as the source's own users get them."""

    def words(self, words: Sequence[str]) -> Matrix:
        """Return the vectors of words, as the source's own users get them."""
        return self.texts(words)

    def queries(self, texts: Sequence[str]) -> Matrix:
        """Return the vectors of queries, with any prompt that the source has for them."""
        return self.texts(texts)

    def documents(self, texts: Sequence[str]) -> Matrix:
        """Return the vectors of documents, likewise."""
        return self.texts(texts)

    def table_rows(self, words: Sequence[str]) -> Matrix:
        """Return what `table` needs to know of some words."""
        return self.words(words)

    def table(self, rows: Matrix, layers: Layers) -> Matrix:
        """Return its vectors for words, given all their `table_rows`."""
        return rows

    def vocabulary(self) -> Sequence[str] | None:
        """Return its words, the commonest first, or None if it reads pieces of words."""
        return None


class WordSource(Source):
    """A vector file or a ctxopt model."""

    def texts(self, texts: Sequence[str]) -> Matrix:
        return self._model.text_vectors(texts)

    def words(self, words: Sequence[str]) -> Matrix:
        return self._model.weighted_sums(self._model.analyser.words(words))

    def vocabulary(self) -> Sequence[str]:
        return self._model.lookup.words

    @cached_property
    def _model(self) -> Embedder:
        path = self.location.path
        return load(path) if path.is_dir() else Embedder.of_vectors(Vectors.load(path))


class StaticSource(Source):
    """A model2vec folder."""

    def texts(self, texts: Sequence[str]) -> Matrix:
        return np.asarray(self._model.encode(list(texts)), np.float32)

    @cached_property
    def _model(self) -> Any:
        package = optional_package("model2vec", self.location.name)
        with _loading(self.location):
            return package.StaticModel.from_pretrained(self.location.path.absolute())


class TransformerSource(Source):
    """A model that sentence-transformers runs.

    A word's row is the model's own embedding of it, plus the mean of all its layers over the
    word's pieces. The first is better for related and rare words, and the second for synonyms.
    With `layers=last` it is the first alone.
    """

    def texts(self, texts: Sequence[str]) -> Matrix:
        return np.asarray(self._model.encode(list(texts), show_progress_bar=False), np.float32)

    def queries(self, texts: Sequence[str]) -> Matrix:
        return np.asarray(self._model.encode_query(list(texts), show_progress_bar=False), "f4")

    def documents(self, texts: Sequence[str]) -> Matrix:
        return np.asarray(self._model.encode_document(list(texts), show_progress_bar=False), "f4")

    def table_rows(self, words: Sequence[str]) -> Matrix:
        """Return both kinds of vector side by side. Words are batched by length, without pads.

        Each core takes whole batches. With torch's own threads, one busy core would stall all.
        """
        import torch

        by_length: dict[int, list[int]] = {}
        for row, ids in enumerate(self._model.tokenizer(list(words))["input_ids"]):
            by_length.setdefault(len(ids), []).append(row)
        batches = [
            rows[start : start + _BATCH]
            for _, rows in sorted(by_length.items(), reverse=True)
            for start in range(0, len(rows), _BATCH)
        ]
        inputs = [self._model.preprocess([words[row] for row in rows]) for rows in batches]
        threads = torch.get_num_threads()
        try:
            torch.set_num_threads(1)
            with ThreadPoolExecutor(threads) as pool:
                matrix = np.vstack(list(pool.map(self._both, inputs)))
        finally:
            torch.set_num_threads(threads)
        return matrix[np.argsort(np.concatenate(batches))]

    def table(self, rows: Matrix, layers: Layers) -> Matrix:
        if layers == "last":
            return np.hsplit(rows, 2)[0]
        is_known = rows.any(axis=1, keepdims=True)
        total = np.zeros((len(rows), rows.shape[1] // 2), np.float32)
        for half in map(unit_rows, np.hsplit(rows, 2)):
            total += unit_rows(half - half.sum(axis=0) / max(int(is_known.sum()), 1))
        return np.asarray(total * is_known)

    def _both(self, inputs: dict[str, Any]) -> Matrix:
        import torch

        model, special = self._model, self._model.tokenizer.all_special_ids
        with torch.inference_mode():
            features = model(inputs)
            own = features["sentence_embedding"].float()
            # The unknown token is special too, so a word of no known piece gets zeros.
            is_piece = ~torch.isin(features["input_ids"], torch.tensor(special))
            layers = torch.stack(features["all_layer_embeddings"]).float().mean(dim=0)
            pooled = (layers * is_piece[..., None]).sum(dim=1)
            if pooled.shape != own.shape:  # a last module has changed the width
                pooled = own
            return np.asarray(torch.hstack([own, pooled]) * is_piece.any(dim=1, keepdim=True))

    @cached_property
    def _model(self) -> Any:
        package = optional_package("sentence_transformers", self.location.name)
        with _loading(self.location):
            model = package.SentenceTransformer(
                str(self.location.path.absolute()),
                device="cpu",
                local_files_only=True,
                trust_remote_code=False,
                model_kwargs={"use_safetensors": True},
                config_kwargs={"output_hidden_states": True},
            )
        return model.eval()


def open_source(location: Location) -> Source:
    """Return the source that a file or a folder holds."""
    path = location.path
    if path.is_file() or (path / MANIFEST).exists():
        return WordSource(location)
    with _loading(location):
        modules, config = (
            file.read_text("utf-8") if file.exists() else "{}"
            for file in (path / "modules.json", path / "config.json")
        )
        is_static = "StaticEmbedding" in modules or (
            json.loads(config).get("model_type", "model2vec") == "model2vec"
            and "Transformer" not in modules
        )
    return StaticSource(location) if is_static else TransformerSource(location)


@contextmanager
def _loading(location: Location) -> Iterator[None]:
    """Keep a library quiet while it loads a model, and word whatever it raises."""
    loggers = loggers_of("transformers", "sentence_transformers", "model2vec")
    try:
        with levels_restored(loggers), _no_progress_bars():
            for logger in loggers:
                logger.setLevel(logging.CRITICAL)
            yield
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:300]
        if "trust_remote_code" in str(error):
            reason = "It needs code of its own, and ctxopt runs no code from a model."
        raise CtxoptError(f"Cannot load {location.name}. {reason}") from None


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    """Turn those of transformers off, if that has been imported."""
    bars = sys.modules.get("transformers.utils.logging")
    if not (bars and bars.is_progress_bar_enabled()):
        yield
        return
    bars.disable_progress_bar()
    try:
        yield
    finally:
        bars.enable_progress_bar()
