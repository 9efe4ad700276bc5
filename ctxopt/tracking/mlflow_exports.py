"""Says where an export's copy lies in MLflow and what it holds, and registers it as a model."""

import json
import re
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ctxopt.errors import CtxoptError
from ctxopt.study.export import Export
from ctxopt.tracking.mlflow_experiment import StudyIdentity, open_experiment
from ctxopt.tracking.mlflow_settings import upload_timeout
from ctxopt.tracking.mlflow_store import open_client
from ctxopt.tracking.mlflow_text import MAX_VALUE_LENGTH, safe_name
from ctxopt.vectors.vectors import Vectors

# Models have an experiment of their own, so that they outlive the studies that they came from.
MODELS_EXPERIMENT = StudyIdentity("ctxopt models", uid="models", has_copy=False)
MAX_MODEL_NAME = 200
_MAX_FOLDER_NAME = 60
_MODEL_FOLDER = "model"


def export_folder(export: Export) -> str:
    """Return an export's folder in the parent run: `vectors/TARGET/CONFIGURATION/WORDSxDIM`."""
    words, dim = export.vectors.matrix.shape
    target, configuration = _folder_name(export.target.name), _folder_name(export.configuration)
    return f"vectors/{target}/{configuration}/{words}x{dim}"


def _folder_name(text: str) -> str:
    """Return a name that any file system and URL takes."""
    return safe_name(text, r"[^\w+=,-]+", _MAX_FOLDER_NAME)


def export_facts(study: str, export: Export) -> dict[str, Any]:
    """Return what someone who finds the vectors has to know of them."""
    exported_as = "named by the user"
    if export.answer:
        exported_as = "provisional answer" if export.answer.provisional else "answer"
    words, dim = export.vectors.matrix.shape
    return {
        "study": study,
        "target": export.target.name,
        "configuration": export.configuration,
        "exported_as": exported_as,
        "words": words,
        "dim": dim,
        "score": export.score,
        "held_out": export.answer.held_out if export.answer else None,
    }


def check_model_name(name: str) -> None:
    """Refuse a name that cannot stand in `models:/NAME/1`."""
    if not re.fullmatch(rf"\w[\w. +-]{{0,{MAX_MODEL_NAME - 1}}}(?<! )", name):
        raise CtxoptError(
            f"{name!r} cannot name a model. Use up to {MAX_MODEL_NAME} letters, digits, spaces "
            "and _ . + -, and start with a letter or digit."
        )


def register_export(uri: str, name: str, study: str, export: Export) -> str:
    """Log an export as a model, register that as the next version of `name`, and return its URI."""
    client = open_client(uri)
    from mlflow import MlflowException
    from mlflow.entities import Metric, Param

    facts = export_facts(study, export)
    scores = {key: facts.pop(key) for key in ("score", "held_out")}
    texts = {key: str(value)[:MAX_VALUE_LENGTH] for key, value in facts.items()}
    experiment_id = open_experiment(client, uri, MODELS_EXPERIMENT, MODELS_EXPERIMENT.name)
    run = client.create_run(experiment_id, run_name=name).info
    status = "FAILED"
    try:
        metrics = [
            Metric(key, score, run.start_time, 0)
            for key, score in scores.items()
            if score is not None
        ]
        client.log_batch(run.run_id, metrics, [Param(*item) for item in texts.items()])
        with TemporaryDirectory() as scratch, upload_timeout():
            folder = _save_model(export.vectors, Path(scratch), facts)
            client.log_artifacts(run.run_id, str(folder), _MODEL_FOLDER)
        try:
            client.create_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        # Unlike a path, an address of this form stays true when the workspace moves.
        source = f"runs:/{run.run_id}/{_MODEL_FOLDER}"
        description = "Word vectors. `predict` takes a list of words. An unknown word gets zeros."
        registered = client.create_model_version(
            name, source, run.run_id, tags=texts, description=description
        )
        status = "FINISHED"
    finally:
        client.set_terminated(run.run_id, status)
    return f"models:/{name}/{registered.version}"


def _save_model(vectors: Vectors, scratch: Path, facts: dict[str, Any]) -> Path:
    """Write an MLflow model of plain files and source code into a folder, and return its path."""
    from mlflow.models import Model
    from mlflow.pyfunc import save_model
    from mlflow.types import Schema, TensorSpec

    words, matrix, model = scratch / "words.json", scratch / "matrix.npy", scratch / _MODEL_FOLDER
    words.write_text(json.dumps(list(vectors.words)))
    np.save(matrix, vectors.matrix)
    save_model(
        model,
        python_model=str(Path(__file__).with_name("served_vectors.py")),
        artifacts={"words": str(words), "matrix": str(matrix)},
        input_example=[word for word in vectors.words[:1000] if word.isalnum()][:3] or ["word"],
        pip_requirements=[f"mlflow=={version('mlflow')}", "numpy"],
        metadata=facts,
    )
    saved = Model.load(model)
    shape = -1, vectors.matrix.shape[1]
    saved.signature.outputs = Schema([TensorSpec(np.dtype(np.float32), shape)])
    saved.save(model / "MLmodel")
    return model
