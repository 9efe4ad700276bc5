"""Serves the pages on which people look at their studies."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from ctxopt.api.studies import list_studies
from ctxopt.errors import CtxoptError
from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import open_storage, storage_errors, storage_flags, storage_url
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.dashboard_app import DashboardApp
from ctxopt.tracking.mlflow_store import choose_tracking_uri, is_server, open_client
from ctxopt.tracking.parent_watch import ParentWatch, in_background
from ctxopt.tracking.servers import check_port, dashboard_server, mlflow_server
from ctxopt.tracking.tracker import Tracker, mlflow_errors

_log = logging.getLogger("ctxopt")


@contextmanager
def serve_pages(
    name: str | None, storage: str | None, tracking_uri: str | None, ports: tuple[int, int]
) -> Iterator[dict[str, str]]:
    """Yield the links, by what they lead to, while the dashboard and MLflow are up."""
    dashboard_port, mlflow_port = ports
    if dashboard_port == mlflow_port:
        raise CtxoptError(f"The dashboard and MLflow cannot both use port {dashboard_port}.")
    check_port(dashboard_port, "--port")
    check_port(mlflow_port, "--mlflow-port")
    url = storage_url(storage)
    with storage_errors(url):
        # All are opened, and so migrated: the dashboard's Rename would ruin a study of format 1.
        studies = _readable_studies(url)
        if name:
            studies = [open_study(url, name)]
    if not studies:
        raise CtxoptError("There are no studies here. Make one with `ctxopt study create`.")

    stored_uri, *others = {study.definition.tracking_uri for study in studies}
    uri = choose_tracking_uri(tracking_uri, None if others else stored_uri)
    if not is_server(uri):
        with mlflow_errors(uri):
            open_client(uri)  # refuses a database that MLflow's server must not migrate
    routes = {
        study.name: Tracker(study, uri, storage=url).routes()
        for study in studies
        if choose_tracking_uri(tracking_uri, study.definition.tracking_uri) == uri
    }
    app = DashboardApp(partial(open_storage, url), storage_flags(storage))
    with (
        dashboard_server(app, dashboard_port) as dashboard,
        mlflow_server(uri, mlflow_port) as mlflow,
        in_background(ParentWatch(url, uri, takes_all=bool(tracking_uri))),
    ):
        links = {}
        for study in studies:
            links[f"{study.name} in Optuna"] = f"{dashboard}/dashboard/studies/{study.study_id}"
            if found := routes.get(study.name):
                links[f"{study.name} in MLflow"] = f"{mlflow}/{found[0]}"
                links[f"{study.name}, all runs in MLflow"] = f"{mlflow}/{found[1]}"
        yield links


def _readable_studies(url: str) -> list[StoredStudy]:
    studies = []
    for name in list_studies(storage=url):
        try:
            studies.append(open_study(url, name))
        except CtxoptError as error:
            _log.warning("%s: %s", name, error)
    return studies
