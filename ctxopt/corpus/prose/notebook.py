"""Reads the Markdown cells of a Jupyter notebook."""

import json

from ctxopt.corpus.prose.decoding import decode
from ctxopt.corpus.prose.markdown import markdown_prose
from ctxopt.corpus.prose.refusals import damaged


def read(data: bytes, encoding: str) -> list[str]:
    """Return the cells' prose, as one document."""
    notebook = json.loads(decode(data, encoding))
    if not isinstance(notebook, dict) or not notebook.keys() & {"cells", "worksheets"}:
        raise damaged("it has no cells")
    sheets = notebook.get("worksheets", [notebook])  # which formats before 4 have
    texts = (
        markdown_prose("".join(cell.get("source", "")))
        for sheet in sheets
        for cell in sheet["cells"]
        if cell.get("cell_type") in ("markdown", "heading")
    )
    return ["\n".join(filter(None, texts))]
