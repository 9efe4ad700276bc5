"""`ctxopt compare`"""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import ctxopt
from ctxopt.cli import options as o
from ctxopt.cli.output import print_json, print_table, progress
from ctxopt.errors import CtxoptError

Side = Annotated[str, Argument(help="A model folder, a file of vectors, or a finished study.")]


def compare(
    a: Side,
    b: Side,
    more_benchmarks: Annotated[
        list[str] | None, Argument(metavar="PATH", help="Further benchmarks, after --benchmark.")
    ] = None,
    benchmark: o.Benchmarks = None,
    json: o.Json = False,
    target: Annotated[str | None, Option(help="Whose answer, if a study has several.")] = None,
    kind: o.Kind = None,
    test: o.Test = None,
    language: o.BenchmarkLanguage = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    corpus: o.Corpus = None,
    documents: o.Documents = None,
    text_column: o.TextColumn = None,
    id_column: o.IdColumn = None,
    storage: o.Storage = None,
) -> None:
    """Score two models on the items that both have vectors for, with an interval for A − B."""
    from ctxopt.api.printing import comparison_table

    if not benchmark:
        raise CtxoptError("Name a benchmark with --benchmark.")
    paths = [*benchmark, *(more_benchmarks or ())]  # as a shell's glob leaves them
    entries = o.benchmark_entries(paths, kind=kind, columns=columns, encoding=encoding)
    with progress() as report:
        comparisons = ctxopt.compare(
            a,
            b,
            entries,
            target=target,
            test=test,
            encoding=encoding or "utf-8",
            language=language,
            corpus=corpus,
            reading=o.document_keys(documents, text_column, id_column, encoding),
            storage=storage,
            progress=report,
        )
    if json:
        print_json([asdict(comparison) for comparison in comparisons])
    else:
        print_table(comparison_table(a, b, comparisons))
