"""MLflow's server as `ctxopt ui` starts it, by the entry point `mlflow.app`.

A new browser gets MLflow's pages for traces, which a study has none of, and an assistant's panel
that pushes a run's description out of sight. This changes those two defaults. It also shows a
run's description whole and first, since that is where a study's answer stands.
"""

from pathlib import Path
from typing import Any

from ctxopt.processes import collect_seldom

_DEFAULTS = """<script>
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] ??= "true";
</script>"""
_STYLE = """<style>
[data-testid=entity-overview-container] {
  div:has(> .note-view-outer-container) { max-height: none; }
  [data-testid=truncation-gradient], [data-testid=show-comment-toggle] { display: none !important; }
  .note-editor-preview-content :is(th, td) { padding: 2px 16px 2px 0; text-align: left; }
  .note-editor-preview-content table { margin-bottom: 1em; }
  .note-editor-preview-content pre { white-space: pre-wrap; }
  @media (max-width: 1280px) {
    &:has(.note-view-outer-container) { flex-direction: column; > div { width: 100%; } }
  }
}
</style>"""


def create_app() -> Any:
    """Return MLflow's own application, whose page sets our defaults unless the user has chosen."""
    collect_seldom()
    from mlflow.server import app as flask_app
    from mlflow.server.fastapi_app import app

    def page() -> str:
        index = Path(str(flask_app.static_folder), "index.html").read_text("utf-8")
        return index.replace("</head>", f"{_DEFAULTS}{_STYLE}</head>")

    flask_app.view_functions["serve"] = page
    return app
