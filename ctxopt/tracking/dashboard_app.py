"""The Optuna dashboard as `ctxopt ui` serves it: every page opens with the study's answer.

`banner.js` is added to the dashboard's page, and keeps asking `/ctxopt/banner` for the banner.
"""

import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import optuna_dashboard
from jinja2 import Environment, PackageLoader
from optuna.storages import BaseStorage

from ctxopt.errors import CtxoptError
from ctxopt.reporting.figures import figure_ids
from ctxopt.reporting.report import render_report
from ctxopt.reporting.sentences import answer_cards
from ctxopt.reporting.status import Status, study_status
from ctxopt.reporting.summary import Summary
from ctxopt.study.storage.ownership import Catalogue
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.dashboard import helper_sentence, refresh_dashboard
from ctxopt.tracking.pacing import Pace

_OUR_ROUTE = re.compile(r"/ctxopt/(banner|report)/([0-9]*)")
_SCRIPT_ROUTE = "/ctxopt/banner.js"
# A long attribute would widen the page, and its plots with it. A note's tables have no padding.
_STYLE = "main { min-width: 0; } main table:not([class]) :is(td, th) { padding: 2px 10px; }"
_HEAD = f'<style>{_STYLE}</style><script defer src="{_SCRIPT_ROUTE}"></script>'
_CHECK_SECONDS = 1  # between looks at which studies there are
_GAP_SECONDS = 5  # without a running trial, which a worker may take between two trials


class _WatchedStudy:
    """A study whose answer is worked out again as its trials come in."""

    def __init__(self, stored: StoredStudy) -> None:
        self.stored = stored
        self._pace = Pace()
        self._summary: Summary | None = None
        self._last_seen_running = -float(_GAP_SECONDS)

    def look(self) -> tuple[Summary, Status | None]:
        """Return a recent summary, and the present status."""
        snapshot, now = self.stored.snapshot(), time.monotonic()
        if snapshot.run_state == "running":
            self._last_seen_running = now
        status = study_status(snapshot, now - self._last_seen_running < _GAP_SECONDS)
        shown = self._summary
        if shown and shown.status == status and len(shown.snapshot.trials) == len(snapshot.trials):
            return shown, status
        if shown is None or not (status and status.is_running) or self._pace.is_due():
            with self._pace.working():
                shown = self._summary = Summary(snapshot, bool(status and status.is_running))
            if status and not status.is_running:  # a run that was killed has left older figures
                with suppress(Exception):  # the storage may be read-only
                    refresh_dashboard(self.stored, shown)
        return shown, status


class DashboardApp:
    """A WSGI application. `flags` go into each command to copy.

    Optuna and its dashboard both keep trials by their study's id, which SQLite gives to the next
    study after a deletion. So whenever the studies change, both are opened afresh.
    """

    def __init__(self, open_storage: Callable[[], BaseStorage], flags: Sequence[str] = ()) -> None:
        self._open_storage = open_storage
        self._flags = flags
        self._lock = threading.Lock()
        self._templates = Environment(loader=PackageLoader("ctxopt.tracking", "."), autoescape=True)
        self._open()

    def _open(self) -> None:
        self._storage = self._open_storage()
        self._catalogue, self._checked = Catalogue(self._storage), time.monotonic()
        self._dashboard: WSGIApplication = optuna_dashboard.wsgi(self._storage)
        self._watched: dict[str, _WatchedStudy] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with self._lock:
            if time.monotonic() > self._checked + _CHECK_SECONDS:
                if Catalogue(self._storage).owners != self._catalogue.owners:
                    self._open()
                self._checked = time.monotonic()
        path = environ["PATH_INFO"]
        if path.startswith("/dashboard"):
            return self._page_with_script(environ, start_response)
        if path == _SCRIPT_ROUTE:
            text, kind = files("ctxopt.tracking").joinpath("banner.js").read_text(), "javascript"
        elif route := _OUR_ROUTE.fullmatch(path):
            with self._lock:
                text, kind = self._our_page(route[1], route[2]), "html"
        else:
            return self._dashboard(environ, start_response)
        headers = [("Content-Type", f"text/{kind}; charset=utf-8"), ("Cache-Control", "no-store")]
        start_response("200 OK", headers)
        return [text.encode()]

    def _page_with_script(
        self, environ: WSGIEnvironment, start_response: StartResponse
    ) -> list[bytes]:
        def start_without_length(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            kept = [header for header in headers if header[0].lower() != "content-length"]
            return start_response(status, kept, *rest)

        page = b"".join(self._dashboard(environ, start_without_length))
        return [page.replace(b"</head>", f"{_HEAD}</head>".encode())]

    def _our_page(self, page: str, study_id: str) -> str:
        """Return the report or the banner of an Optuna study. Without an id, that of all."""
        template = self._templates.get_template("banner.html")
        try:
            if not study_id:
                return template.render(
                    studies=[self._row(name) for name in self._catalogue.names()]
                )
            part = self._storage.get_study_name_from_id(int(study_id))
            name = self._catalogue.main_study(part)
            if name is None:
                return ""
            watched = self._watch(name)
            summary, status = watched.look()
        except KeyError:
            return template.render(problem="This study has been deleted.")
        except CtxoptError as error:
            return template.render(problem=str(error))
        if page == "report":
            return render_report(summary, self._flags)
        helpers = {helper: stage for stage, helper in self._catalogue.helpers(name).items()}
        return template.render(
            study_id=watched.stored.study_id,
            helper=helper_sentence(helpers[part], name) if part in helpers else None,
            status=status,
            cards=answer_cards(summary.result, self._flags),
            figures=list(figure_ids(summary.definition)),
        )

    def _row(self, name: str) -> dict[str, Any]:
        """Return what the list of studies says of one."""
        try:
            watched = self._watch(name)
            _, status = watched.look()
        except CtxoptError:
            return {"name": name, "state": "unreadable"}
        return {
            "name": name,
            "id": watched.stored.study_id,
            "state": status.short if status else "finished",
            "helpers": self._catalogue.helpers(name).values(),
        }

    def _watch(self, name: str) -> _WatchedStudy:
        if name not in self._watched:
            self._watched[name] = _WatchedStudy(StoredStudy(self._storage, name))
        return self._watched[name]
