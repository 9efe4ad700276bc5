import os
import signal
import socket
import subprocess
import sys

import pytest

from ctxopt.tracking.mlflow_settings import with_our_settings
from ctxopt.tracking.mlflow_store import open_client
from helpers import free_port, wait_until


@pytest.fixture(scope="session")
def server(environment, mlflow_databases, tmp_path_factory):
    """The address of MLflow's own server, whose artifacts its clients reach only through it."""
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    store = f"sqlite:///{folder / 'mlflow.db'}"
    open_client(store)  # which copies an empty database, where the server would take seconds
    flags = [f"--backend-store-uri={store}", f"--artifacts-destination={folder / 'artifacts'}"]
    flags += ["--host=127.0.0.1", f"--port={port}", "--workers=1"]
    variables = with_our_settings(os.environ) | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}

    def is_up():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [sys.executable, "-m", "mlflow", "server", *flags]
    options = {"cwd": folder, "env": variables, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(command, **options, start_new_session=True) as process:
        try:
            wait_until(is_up)
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(process.pid, signal.SIGTERM)
