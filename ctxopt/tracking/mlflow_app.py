"""MLflow's server as `ctxopt ui` starts it, by the entry point `mlflow.app`.

A new browser gets MLflow's pages for traces, which a study has none of, and an assistant's panel
that pushes a run's description out of sight. This changes those two defaults.
"""

from pathlib import Path
from typing import Any

from ctxopt.processes import collect_seldom

_DEFAULTS = """<script>
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] ??= "true";
</script>"""


def create_app() -> Any:
    """Return MLflow's own application, whose page sets our defaults unless the user has chosen."""
    collect_seldom()
    from mlflow.server import app as flask_app
    from mlflow.server.fastapi_app import app

    def page() -> str:
        index = Path(str(flask_app.static_folder), "index.html").read_text("utf-8")
        return index.replace("</head>", f"{_DEFAULTS}</head>")

    flask_app.view_functions["serve"] = page
    return app
