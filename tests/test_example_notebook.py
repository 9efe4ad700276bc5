"""The example notebook runs in a real kernel, on fewer texts, and its table compiles."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from helpers import ROOT, typeset

NOTEBOOK = ROOT / "docs/examples/own-context.ipynb"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_it_is_saved_without_outputs():
    cells = code_cells(nbformat.read(NOTEBOOK, 4))
    assert cells and not any(cell.outputs or cell.execution_count for cell in cells)


@pytest.mark.downloads
def test_it_writes_a_table_of_the_function_the_window_and_the_download(speeches):
    notebook = nbformat.read(NOTEBOOK, 4)
    for old, new in {
        '"demo/speeches"': repr(str(speeches)),
        '"training.min_count": 5': '"training.min_count": 5, "training.epochs": 1',
        '"budget": "5m"': '"budget": "30m", "search.models": 1',
        "study.run()": "study.run(workers=1, defer_tracking=True)",
        "(ours)": "(R&D_1, 5%)",
    }.items():
        (cell,) = [cell for cell in code_cells(notebook) if old in cell.source]
        cell.source = cell.source.replace(old, new)
    NotebookClient(notebook, timeout=600).execute()

    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert sum("text/html" in output.get("data", {}) for output in outputs) == 5
    table = Path("table.tex").read_text()
    rows = {line.partition(" & ")[0]: line for line in table.splitlines()}
    assert r"\uparrow" in rows["all-MiniLM-L6-v2"] and "arrow" not in rows["bow:2"]
    assert "content neighbours (R&D 1, 5%)" in typeset(table, "twocolumn")
