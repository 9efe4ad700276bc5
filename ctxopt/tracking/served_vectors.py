"""The code of a registered model. MLflow copies this file into it, so it imports no ctxopt."""

import json
import unicodedata
from pathlib import Path

import numpy as np
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext


class WordVectors(PythonModel):
    """Looks words up in a matrix."""

    def load_context(self, context: PythonModelContext) -> None:
        words = json.loads(Path(context.artifacts["words"]).read_bytes())
        self._rows = {word: row for row, word in enumerate(words)}
        self._matrix = np.load(context.artifacts["matrix"])

    def predict(self, context, model_input: list[str], params=None):  # type: ignore[no-untyped-def]
        """Return a float32 array with a row for each word, and zeros for an unknown word.

        MLflow makes the signature from the annotations, and takes none for an array.
        """
        vectors = np.zeros((len(model_input), self._matrix.shape[1]), np.float32)
        for place, word in enumerate(model_input):
            row = self._rows.get(word, self._rows.get(_normalise(word)))
            if row is not None:
                vectors[place] = self._matrix[row]
        return vectors


def _normalise(word: str) -> str:
    """Return a word as `ctxopt.words.normalise` does, but leave a blank one unknown."""
    composed = unicodedata.normalize("NFC", word.lower().replace("i\u0307", "i"))
    return "_".join(composed.split())


set_model(WordVectors())
