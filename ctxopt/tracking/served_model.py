"""The loader of a registered model. `mlflow_exports.py` copies it into the model."""

from typing import Any

import numpy as np

from ctxopt.embedder.folder import load
from ctxopt.embedder.vectors import Matrix
from ctxopt.errors import CtxoptError


class ServedModel:
    """Gives a vector for each text. It does without compiled code, and so runs on any machine."""

    def __init__(self, folder: str) -> None:
        self._model = load(folder)

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> Matrix:
        """Return a float32 array with a row for each text of a list, a Series or a column."""
        texts = np.asarray(model_input, object)
        if texts.ndim > 1 and texts.shape[1] != 1:
            raise CtxoptError("The model takes one column of texts.")
        return self._model.text_vectors([str(text) for text in texts.ravel()])


def _load_pyfunc(folder: str) -> ServedModel:
    """Return the model. MLflow calls a function of this name."""
    return ServedModel(folder)
