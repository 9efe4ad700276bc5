"""`ctxopt search`"""

import re
import shutil
import textwrap
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from ctxopt.cli import options as o
from ctxopt.cli.output import print_json, progress
from ctxopt.errors import CtxoptError

_MAX_WIDTH = 100
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a document's would steer the terminal


def search(
    model: o.Model,
    queries: Annotated[list[str] | None, Argument(help="Each in quotes.")] = None,
    corpus: o.Corpus = None,
    count: Annotated[int, Option("--count", "-n", min=1, help="How many to list.")] = 10,
    json: o.Json = False,
    documents: o.Documents = None,
    text_column: o.TextColumn = None,
    id_column: o.IdColumn = None,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
) -> None:
    """Find the documents that answer queries. They need not be those of the model's training."""
    from ctxopt.api.searching import search_files

    if not corpus:
        raise CtxoptError("Name the documents to search with --corpus.")
    if not queries and len(corpus) > 1:  # a query that is also a path was taken for one
        corpus, queries = corpus[:-1], corpus[-1:]
    if not queries:
        raise CtxoptError('Give a query, as in: ctxopt search model/ --corpus docs/ "data races"')
    keys = o.document_keys(documents, text_column, id_column, encoding, skip_damaged)
    with progress() as report:
        answers = search_files(model, corpus, queries, count, keys, report)
    if json:
        print_json(list(map(asdict, answers)))
        return
    width = min(shutil.get_terminal_size((_MAX_WIDTH, 0)).columns, _MAX_WIDTH)
    for answer in answers:
        if len(answers) > 1:
            print(f"{answer.query}\n")
        if not answer.hits:
            print("Nothing was found: the query has only stop words, or words that are unknown.\n")
        for rank, hit in enumerate(answer.hits, 1):
            print(f"{rank:>2}. {_CONTROL.sub(' ', hit.id)}  (score {hit.score:.2f})")
            lines = textwrap.wrap(_CONTROL.sub(" ", hit.excerpt), max(width - 4, 20))
            print(*(f"    {line}" for line in lines), "", sep="\n")
