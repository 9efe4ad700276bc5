"""The commands that use a saved model: `ctxopt evaluate` and `embed`."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import ctxopt
from ctxopt.cli import options as o
from ctxopt.cli.output import print_json, print_table, progress
from ctxopt.errors import CtxoptError
from ctxopt.reporting.formats import Table


def evaluate(
    model: o.Model,
    benchmark: o.Benchmarks = None,
    json: o.Json = False,
    kind: o.Kind = None,
    test: o.Test = None,
    language: o.BenchmarkLanguage = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    method: Annotated[
        str | None, Option(help="For analogies: 3cosadd (default) or 3cosmul.")
    ] = None,
    corpus: o.Corpus = None,
    documents: o.Documents = None,
    text_column: o.TextColumn = None,
    id_column: o.IdColumn = None,
) -> None:
    """Score a model on ratings, analogies, questions, word groups, labelled texts or queries."""
    if not benchmark:
        raise CtxoptError("Name a benchmark with --benchmark.")
    entries = o.benchmark_entries(
        benchmark, kind=kind, columns=columns, encoding=encoding, method=method
    )
    scores = ctxopt.evaluate(
        model,
        entries,
        test=test,
        encoding=encoding or "utf-8",
        language=language,
        corpus=corpus,
        reading=o.document_keys(documents, text_column, id_column, encoding),
    )
    if json:
        print_json(list(map(asdict, scores)))
    else:
        print_table(Table("", list(asdict(scores[0])), list(map(astuple, scores))))


def embed(
    model: o.Model,
    paths: Annotated[list[str], Argument(help="Files, folders or globs of documents.")],
    output: Annotated[Path, Option("--output", "-o", help="The .npy file to write.")],
    documents: o.Documents = None,
    text_column: o.TextColumn = None,
    id_column: o.IdColumn = None,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
) -> None:
    """Write a vector for each document as a NumPy file, and the documents' ids beside it."""
    from ctxopt.api.embedding import embed_files

    keys = o.document_keys(documents, text_column, id_column, encoding, skip_damaged)
    with progress() as report:
        done = embed_files(model, paths, output, keys, report)
    print(f"{output} holds {done.documents:,} vectors in {done.dim:,} dimensions.")
    print(f"{done.ids_path} has their ids, one on each line. The first is {done.first_id}")
    if done.without_vector:
        print(f"Documents with no word that the model knows got zeros: {done.without_vector:,}.")
