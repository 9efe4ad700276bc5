"""Says where an export's copy lies in MLflow and what it holds, and registers it as a model."""

import hashlib
import re
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ctxopt.embedder.embedder import Embedder
from ctxopt.errors import CtxoptError
from ctxopt.study.export import Export, ScoredView
from ctxopt.tracking.mlflow_experiment import StudyIdentity, open_experiment
from ctxopt.tracking.mlflow_settings import upload_timeout
from ctxopt.tracking.mlflow_store import open_client
from ctxopt.tracking.mlflow_text import MAX_VALUE_LENGTH, safe_name

# Models have an experiment of their own, so that they outlive the studies that they came from.
MODELS_EXPERIMENT = StudyIdentity("ctxopt models", uid="models", has_copy=False)
MAX_MODEL_NAME = 200
_MAX_FOLDER_NAME = 60
_MODEL_FOLDER = "model"
# What a served model imports beside MLflow. The rest of its code is copied into it.
_REQUIREMENTS = ["icu4py", "numpy", "pystemmer", "safetensors", "scipy"]
_COPIED_CODE = ["errors.py", "words.py", "embedder/*.py"]


def export_folder(export: Export, saved: ScoredView) -> str:
    """Return an export's folder in the parent run: `vectors/TARGET/CONFIGURATION/WORDSxDIM`."""
    words, dim = saved.model.rows.shape
    target, configuration = _folder_name(export.target.name), _folder_name(export.configuration)
    return f"vectors/{target}/{configuration}/{words}x{dim}"


def _folder_name(text: str) -> str:
    """Return a name that any file system and URL takes."""
    return safe_name(text, r"[^\w+=,-]+", _MAX_FOLDER_NAME)


def export_facts(study: str, export: Export, saved: ScoredView) -> dict[str, Any]:
    """Return what someone who finds the vectors has to know of them."""
    exported_as = "named by the user"
    if export.answer:
        exported_as = "provisional answer" if export.answer.provisional else "answer"
    words, dim = saved.model.rows.shape
    return {
        "study": study,
        "target": export.target.name,
        "configuration": export.configuration,
        "exported_as": exported_as,
        "words": words,
        "dim": dim,
        "score": saved.score,
        "held_out": saved.held_out,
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

    served = export.folder(vectors_only=True)  # `predict` cannot search, so BM25 is no part of it
    facts = export_facts(study, export, served)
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
            folder = _save_model(served.model, Path(scratch), facts)
            client.log_artifacts(run.run_id, str(folder), _MODEL_FOLDER)
        try:
            client.create_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        # Unlike a path, an address of this form stays true when the workspace moves.
        source = f"runs:/{run.run_id}/{_MODEL_FOLDER}"
        description = "`predict` takes words or texts, and gives a vector of length 1 for each."
        registered = client.create_model_version(
            name, source, run.run_id, tags=texts, description=description
        )
        status = "FINISHED"
    finally:
        client.set_terminated(run.run_id, status)
    return f"models:/{name}/{registered.version}"


def _save_model(model: Embedder, scratch: Path, facts: dict[str, Any]) -> Path:
    """Write an MLflow model of plain files and source code into a folder, and return its path."""
    from mlflow.models import ModelSignature
    from mlflow.pyfunc import save_model
    from mlflow.types import ColSpec, Schema, TensorSpec

    model.save(scratch / "embedder")
    package = _copy_code(scratch)
    folder = scratch / _MODEL_FOLDER
    save_model(
        folder,
        loader_module=f"{package.name}.served_model",
        data_path=str(scratch / "embedder"),
        code_paths=[str(package)],
        signature=ModelSignature(
            Schema([ColSpec("string")]), Schema([TensorSpec(np.dtype(np.float32), (-1, model.dim))])
        ),
        pip_requirements=[f"mlflow=={version('mlflow')}", *_REQUIREMENTS],
        metadata=facts,
    )
    return folder


def _copy_code(scratch: Path) -> Path:
    """Copy the code that runs a model, as a package that is named after its content.

    So it needs no ctxopt, hides none that is installed, and loads beside another release's model.
    """
    root = Path(__file__).parents[1]
    files = sorted(file for pattern in _COPIED_CODE for file in root.glob(pattern))
    sources = {file.relative_to(root): file.read_text("utf-8") for file in files}
    sources[Path("served_model.py")] = (
        Path(__file__).with_name("served_model.py").read_text("utf-8")
    )
    sources[Path("__init__.py")] = ""
    digest = hashlib.sha256("".join(sources.values()).encode()).hexdigest()
    package = scratch / f"ctxopt_model_{digest[:12]}"
    for path, source in sources.items():
        (package / path).parent.mkdir(parents=True, exist_ok=True)
        (package / path).write_text(
            source.replace("from ctxopt.", f"from {package.name}."), "utf-8"
        )
    return package
