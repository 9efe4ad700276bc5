"""The names by which `reading.format` sets a type of file."""

from typing import Literal

FileTypeName = Literal[
    "text", "csv", "jsonl", "parquet", "wikiextractor", "vertical",
    "conll", "conllu-plus", "conll-2009", "conll-wide", "conll-spaced", "corenlp",
    "pdf", "docx", "odt", "html", "xml", "markdown", "rst", "latex", "rtf", "epub", "notebook",
    "mail", "subtitles",
]  # fmt: skip
