"""MLflow's settings for the time of our calls.

MLflow takes them from the environment and from loggers, which a Python caller shares with us.
"""

import logging
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module

from ctxopt.library_logs import levels_restored, loggers_of

_RETRIES = "MLFLOW_HTTP_REQUEST_MAX_RETRIES"
_TIMEOUT = "MLFLOW_HTTP_REQUEST_TIMEOUT"
_UPLOAD_SECONDS = 600
_FIXED = {"MLFLOW_DISABLE_TELEMETRY": "true"}  # read at MLflow's import, and again at each call
_DEFAULTS = {
    # With MLflow's own limits, one call to a server that is down blocks for four minutes.
    _RETRIES: "1",
    _TIMEOUT: "15",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_UV_AUTO_DETECT": "false",  # or a model would get the workspace's uv.lock
}
_SILENT = logging.CRITICAL + 1
_lock = threading.RLock()  # or one thread would take another's settings for the caller's


def with_our_settings(environment: Mapping[str, str]) -> dict[str, str]:
    """Return an environment with our settings. The user's own win, except for telemetry."""
    return _DEFAULTS | dict(environment) | _FIXED


@contextmanager
def mlflow_settings() -> Iterator[None]:
    """Import MLflow, and apply our settings until the end. Every use of MLflow stands in this."""
    with _lock, _environment(with_our_settings(_mlflow_variables())):
        _import_mlflow()
        # Their messages would repeat our one warning, and can hold the address's password.
        noisy = loggers_of("mlflow", "alembic", "urllib3")
        with levels_restored(noisy):
            for logger in noisy:
                if logger.level or "." not in logger.name:  # the others follow their parents
                    logger.setLevel(_SILENT)
            yield


def upload_timeout() -> AbstractContextManager[None]:
    """Wait long for a server, which answers an upload only once it has stored the file."""
    return _environment({_TIMEOUT: str(max(_UPLOAD_SECONDS, int(os.environ.get(_TIMEOUT, 0))))})


def no_retries() -> AbstractContextManager[None]:
    """Send a request once, unless the user has chosen another number of retries than ours."""
    return _environment({_RETRIES: "0"} if os.environ.get(_RETRIES) == _DEFAULTS[_RETRIES] else {})


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set these variables, and then put back all of MLflow's, of which it changes some itself."""
    before = _mlflow_variables()
    try:
        os.environ.update(variables)
        yield
    finally:
        for name in _mlflow_variables().keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def _mlflow_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if "MLFLOW_" in name}


def _import_mlflow() -> None:
    """Import MLflow, which takes seconds, and undo what that does to the caller's loggers.

    Unless the caller has set it up, MLflow's own logger stays as their import would have left it.
    """
    if "mlflow" in sys.modules:
        return
    loggers = [logging.getLogger(name) for name in ("sqlalchemy.engine", "alembic", "huey")]
    own = logging.getLogger("mlflow")
    if own.level or own.handlers:
        loggers.append(own)
    outputs = [(logger, logger.handlers[:], logger.propagate) for logger in loggers]
    with levels_restored(loggers):
        try:
            import_module("mlflow")
        finally:
            for logger, handlers, propagate in outputs:
                logger.handlers, logger.propagate = handlers, propagate
