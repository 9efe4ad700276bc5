"""The Optuna dashboard as `ctxopt ui` serves it: every page opens with the study's answer.

`banner.js` is added to the dashboard's page, and keeps asking `/ctxopt/banner` for the banner.
"""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import optuna_dashboard
from jinja2 import Environment, PackageLoader
from optuna.storages import BaseStorage

from ctxopt.errors import CtxoptError
from ctxopt.reporting.figures import best_trial_text
from ctxopt.reporting.report import render_report
from ctxopt.reporting.sentences import answer_cards
from ctxopt.reporting.summary import Summary
from ctxopt.study.definition import SEARCH
from ctxopt.study.storage.connection import WRITE_ERRORS
from ctxopt.study.storage.ownership import FORMAT, Catalogue
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.dashboard import helper_sentence
from ctxopt.tracking.dashboard_replies import edit_study, hide_records, varied_parameters
from ctxopt.tracking.watched_study import WatchedStudy

_OUR_PAGE = re.compile(r"/ctxopt/(banner|report)/([0-9]*)")
_STUDY_REPLY = re.compile(r"/api/studies(?:/([0-9]+))?/?")
_LISTING_SECONDS = 30  # after which a page of one study reads the list of all again


class DashboardApp:
    """A WSGI application. `flags` go into each command to copy.

    Optuna and its dashboard both keep trials by their study's id, which SQLite gives to the next
    study after a deletion. So whenever the studies change, both are opened afresh.
    """

    def __init__(self, open_storage: Callable[[], BaseStorage], flags: Sequence[str] = ()) -> None:
        self._open_storage = open_storage
        self._flags = flags
        self._lock = threading.Lock()
        templates = Environment(loader=PackageLoader("ctxopt.tracking", "."), autoescape=True)
        self._banner = templates.get_template("banner.html").render
        self._head = templates.get_template("banner_head.html").render()
        self._open()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path.startswith("/dashboard"):
            return self._edited(environ, start_response, self._with_our_head)
        if environ["REQUEST_METHOD"] == "GET" and (route := _STUDY_REPLY.fullmatch(path)):
            with self._lock, suppress(*WRITE_ERRORS):  # the dashboard reports a failed storage
                self._notice_changes(route[1])
            return self._edited(environ, start_response, partial(self._edit_reply, route[1]))
        if path == "/ctxopt/banner.js":
            text, kind = files("ctxopt.tracking").joinpath("banner.js").read_text(), "javascript"
        elif route := _OUR_PAGE.fullmatch(path):
            with self._lock:
                text, kind = self._page_or_problem(route[1], route[2]), "html"
        else:
            return self._dashboard(environ, start_response)
        headers = [("Content-Type", f"text/{kind}; charset=utf-8"), ("Cache-Control", "no-store")]
        start_response("200 OK", headers)
        return [text.encode()]

    def _open(self) -> None:
        self._storage = self._open_storage()
        self._catalogue, self._listed = Catalogue(self._storage), time.monotonic()
        self._dashboard: WSGIApplication = optuna_dashboard.wsgi(self._storage)
        self._watched: dict[str, WatchedStudy] = {}

    def _notice_changes(self, study_id: str | None) -> None:
        """Open all afresh if the studies have changed. Listing them reads every one's figures."""
        if time.monotonic() < self._listed + _LISTING_SECONDS:
            for watched in self._watched.values():
                if str(watched.stored.study_id) == study_id:
                    with suppress(CtxoptError):
                        return watched.stored.check_still_there()
        if Catalogue(self._storage).owners != self._catalogue.owners:
            self._open()
        self._listed = time.monotonic()
        return None

    def _edited(
        self,
        environ: WSGIEnvironment,
        start_response: StartResponse,
        edit: Callable[[bytes], bytes],
    ) -> list[bytes]:
        """Return the dashboard's own response, edited unless it is an error."""
        statuses = []

        def start_without_length(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            statuses.append(status)
            kept = [header for header in headers if header[0].lower() != "content-length"]
            return start_response(status, kept, *rest)

        body = b"".join(self._dashboard(environ, start_without_length))
        return [edit(body) if statuses[-1].startswith("200") else body]

    def _edit_reply(self, study_id: str | None, body: bytes) -> bytes:
        reply = json.loads(body)
        for study in [reply] if study_id else reply["study_summaries"]:
            hide_records(study)
        # The banner says what is wrong with a study that cannot be read.
        with self._lock, suppress(KeyError, CtxoptError, *WRITE_ERRORS):
            if study_id and (found := self._find(reply["name"])):
                watched, stage = found
                edit_study(reply, watched.look()[0], stage)
        return json.dumps(reply).encode()

    def _page_or_problem(self, page: str, study_id: str) -> str:
        try:
            self._notice_changes(study_id)
            if not study_id:
                return self._banner(studies=[self._row(name) for name in self._catalogue.names()])
            return self._study_page(page, int(study_id))
        except KeyError:
            return self._banner(problem="This study has been deleted or renamed.")
        except CtxoptError as error:
            return self._banner(problem=str(error))
        except WRITE_ERRORS:  # their text could hold the storage's password
            return self._banner(problem="The storage cannot be read at the moment.")

    def _study_page(self, page: str, study_id: int) -> str:
        """Return the report or the banner of an Optuna study."""
        found = self._find(self._storage.get_study_name_from_id(study_id))
        if found is None:
            return ""
        watched, stage = found
        stored = watched.stored
        if page == "report":
            return render_report(Summary(stored.snapshot()), self._flags)
        summary, status = watched.look()
        targets = summary.definition.targets
        return self._banner(
            study_id=stored.study_id,
            helper=None if stage == SEARCH else helper_sentence(stage, stored.name),
            status=status,
            flags=self._flags,
            warnings=summary.warnings(),
            cards=answer_cards(summary.result, self._flags),
            trials=len(summary.snapshot.trials),  # that the answer was chosen among
            best_trial=best_trial_text(summary, targets[0]) if len(targets) == 1 else "",
            has_contour=stage == SEARCH and len(varied_parameters(summary.snapshot)) > 1,
        )

    def _row(self, name: str) -> dict[str, Any]:
        """Return what the list of studies says of one."""
        try:
            watched = self._watch(name)
            status = watched.status()
        except CtxoptError:
            return {"name": name, "state": "unreadable"}
        return {
            "name": name,
            "id": watched.stored.study_id,
            "state": status.short if status else "finished",
            "helpers": self._catalogue.helpers(name).values(),
        }

    def _find(self, part: str) -> tuple[WatchedStudy, str] | None:
        """Return the study that an Optuna study is a stage of, and that stage."""
        name = self._catalogue.main_study(part)
        if name is None:
            return None
        stages = {helper: stage for stage, helper in self._catalogue.helpers(name).items()}
        return self._watch(name), stages.get(part, SEARCH)

    def _watch(self, name: str) -> WatchedStudy:
        if self._catalogue.owner(name).format != FORMAT:
            raise CtxoptError(
                "Another release of ctxopt stored this study, and it has not been converted. "
                "Try `ctxopt study show`, which can also read a storage that cannot be written."
            )
        if name not in self._watched:
            self._watched[name] = WatchedStudy(StoredStudy(self._storage, name))
        return self._watched[name]

    def _with_our_head(self, page: bytes) -> bytes:
        return page.replace(b"</head>", f"{self._head}</head>".encode())
