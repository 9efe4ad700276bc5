"""The ingredient `pretrained:FILE`: a file's vectors for the corpus's words."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from ctxopt.embedder.lookup import NOT_FOUND, WordLookup
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Vectors
from ctxopt.errors import CtxoptError, TrainingError
from ctxopt.files import fingerprint
from ctxopt.ingredients.corpora import Corpora
from ctxopt.ingredients.ingredient import Cost, Ingredient, Table
from ctxopt.progress import Progress, no_progress

# These would end the path in a configuration's text.
_ESCAPES = str.maketrans({"%": "%25", "&": "%26", "=": "%3D"})


@dataclass(frozen=True)
class VectorFile(Ingredient):
    """Vectors in word2vec's or GloVe's format."""

    path: str

    @classmethod
    def parse(cls, argument: str) -> Self:
        """Return the ingredient that the text after `pretrained:` names."""
        return cls(unquote(argument))

    @property
    def name(self) -> str:
        return f"pretrained:{self.path.translate(_ESCAPES)}"

    @property
    def files(self) -> list[str]:
        return [self.path]

    def without_paths(self) -> Self:
        return replace(self, path=Path(self.path).name)

    def key(self, corpora: Corpora) -> object:
        return fingerprint(self._file())

    def cost(self, corpora: Corpora, progress: Progress = no_progress) -> Cost:
        size = self._file().stat().st_size
        return Cost(table_bytes=size, working_bytes=3 * size)

    def build(self, corpora: Corpora, progress: Progress = no_progress) -> Table:
        started = time.perf_counter()
        progress(f"Reading {self.path}", 0)
        vectors = Vectors.load(self._file())
        corpus, lookup = self.source(corpora).corpus, WordLookup(vectors.words)
        rows = {word: lookup.find(corpus.untagged(word)) for word in corpus.words.names}
        found = {word: row for word, row in rows.items() if row != NOT_FOUND}
        if not found:
            raise TrainingError(f"{self.path} has no vector for any word of the corpus.")
        return Table(
            Vectors(list(found), vectors.matrix[list(found.values())]),
            TrainingRecord(seconds=time.perf_counter() - started),
            licences={Path(self.path).name: "not stated in the file"},
        )

    def _file(self) -> Path:
        file = Path(self.path).expanduser()
        if not file.is_file():
            raise CtxoptError(f"There is no file of vectors {self.path!r}.")
        return file
