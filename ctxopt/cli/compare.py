"""`ctxopt compare`"""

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
    objective: Annotated[
        str | None, Option(metavar="FILE.py:FUNCTION", help="Also compare by your own function.")
    ] = None,
    json: o.Json = False,
    latex: Annotated[bool, Option("--latex", help="Print a table for a paper.")] = False,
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

    if json and latex:
        raise CtxoptError("Choose one of --json and --latex.")
    if more_benchmarks and not benchmark:
        raise CtxoptError("Name a benchmark with --benchmark.")
    paths = [*(benchmark or ()), *(more_benchmarks or ())]  # as a shell's glob leaves them
    entries = o.benchmark_entries(paths, kind=kind, columns=columns, encoding=encoding)
    with progress() as report:
        comparisons = ctxopt.compare(
            a,
            b,
            entries or (),
            objective=objective,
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
        print_json(comparisons.to_json())
    elif latex:
        print(comparisons.latex(), end="")
    else:
        print_table(comparison_table(a, b, comparisons))
