"""Serves the pages on which people look at their studies."""

from collections.abc import Iterator
from contextlib import contextmanager

from ctxopt.api.studies import list_studies, load_study
from ctxopt.errors import CtxoptError
from ctxopt.study.storage import open_storage, storage_url
from ctxopt.tracking.mlflow_store import choose_tracking_uri
from ctxopt.tracking.servers import check_port, dashboard_server, mlflow_server


@contextmanager
def serve_pages(
    name: str | None, storage: str | None, tracking_uri: str | None, ports: tuple[int, int]
) -> Iterator[dict[str, str]]:
    """Yield the links, by what they lead to, while the dashboard and MLflow are up."""
    if ports[0] == ports[1]:
        raise CtxoptError(f"The dashboard and MLflow cannot both use port {ports[0]}.")
    check_port(ports[0], "--port")
    check_port(ports[1], "--mlflow-port")
    names = [name] if name else list_studies(storage=storage)
    if not names:
        raise CtxoptError("There are no studies here. Make one with `ctxopt study create`.")
    studies = [load_study(each, storage=storage, tracking_uri=tracking_uri) for each in names]
    uri = studies[0]._tracking_uri if name else choose_tracking_uri(tracking_uri, None)
    experiments: dict[str, str] = {}
    for study in (study for study in studies if study._tracking_uri == uri):
        # Opening a view also mends the artifact paths of a workspace that has moved.
        study._tracker().attempt(lambda view: experiments.update({view.name: view.experiment_id}))
    with (
        dashboard_server(open_storage(storage_url(storage)), ports[0]) as dashboard,
        mlflow_server(uri, ports[1]) as mlflow,
    ):
        links = {}
        for study in studies:
            page = f"dashboard/studies/{study._record.study_id}"
            links[f"{study.name} in Optuna"] = f"{dashboard}/{page}"
            if study.name in experiments:
                page = f"#/experiments/{experiments[study.name]}/runs?workflowType=machine_learning"
                links[f"{study.name} in MLflow"] = f"{mlflow}/{page}"
        yield links
