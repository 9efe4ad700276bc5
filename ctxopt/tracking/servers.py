"""Serves the Optuna dashboard and MLflow's pages on loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socketserver import ThreadingMixIn
from tempfile import TemporaryFile
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import WSGIApplication

from ctxopt.errors import CtxoptError
from ctxopt.study.storage.connection import redact
from ctxopt.tracking.mlflow_settings import with_our_settings
from ctxopt.tracking.mlflow_store import is_server

HOST = "127.0.0.1"
START_SECONDS = 180
_STORE_VARIABLE = re.compile(r"MLFLOW_\w*(STORE|TRACKING|REGISTRY)_URI")


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def check_port(port: int, flag: str) -> None:
    """Refuse a port that cannot be listened on, and name the flag that chooses another."""
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise CtxoptError(
            f"Port {port} cannot be used: {reason}. Choose another with {flag}."
        ) from None


@contextmanager
def dashboard_server(app: WSGIApplication, port: int) -> Iterator[str]:
    """Yield the dashboard's address. It runs in this process, so no command line has a password."""
    with make_server(HOST, port, app, _Server, _QuietHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{HOST}:{port}"
        finally:
            server.shutdown()


@contextmanager
def mlflow_server(uri: str, port: int) -> Iterator[str]:
    """Yield the address of MLflow's pages: the user's own server, or one started on the store."""
    if is_server(uri):
        yield redact(uri, uri).rstrip("/")
        return
    # The server would open, and so migrate, any other store that the environment names.
    inherited = {name: os.environ[name] for name in os.environ if not _STORE_VARIABLE.match(name)}
    settings = {"MLFLOW_BACKEND_STORE_URI": uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    mlflow = [sys.executable, "-P", "-m", "ctxopt.tracking.mlflow_command", str(os.getpid())]
    flags = [f"--host={HOST}", f"--port={port}", "--workers=1", "--app-name=ctxopt"]
    with TemporaryFile() as log:
        process = subprocess.Popen(
            [*mlflow, "ui", *flags],
            env=with_our_settings(inherited) | settings,
            stdout=log,
            stderr=log,
            start_new_session=True,  # it starts processes of its own, which end as a group
        )
        try:
            if not _comes_up(process, port):
                log.seek(0)
                last_line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise CtxoptError(redact(f"MLflow's server did not start: {last_line}", uri))
            yield f"http://{HOST}:{port}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            process.wait()


def _comes_up(process: "subprocess.Popen[bytes]", port: int) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((HOST, port), timeout=1):
            return True
        time.sleep(0.2)
    return False
