"""`ctxopt ui`"""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from ctxopt.cli import options as o


def ui(
    name: Annotated[str | None, Argument(help="A study. The default is all of them.")] = None,
    port: Annotated[int, Option(min=1, max=65535, help="Of the Optuna dashboard.")] = 8080,
    mlflow_port: Annotated[int, Option(min=1, max=65535, help="Of MLflow.")] = 5000,
    storage: o.Storage = None,
    tracking_uri: o.TrackingUri = None,
) -> None:
    """Serve the Optuna dashboard and MLflow on loopback, until Ctrl-C."""
    from ctxopt.api.servers import serve_pages

    signal.signal(signal.SIGHUP, signal.default_int_handler)  # a closed terminal stops both too
    with serve_pages(name, storage, tracking_uri, (port, mlflow_port)) as links:
        for title, link in links.items():
            print(f"{title}: {link}")
        print("Press Ctrl-C to stop.", flush=True)
        with suppress(KeyboardInterrupt):
            while True:
                signal.pause()
