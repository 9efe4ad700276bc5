"""`ctxopt compare`"""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from ctxopt.cli import options as o
from ctxopt.cli.output import print_json, print_table, progress
from ctxopt.errors import CtxoptError

Side = Annotated[str, Argument(help="A file of vectors, or else the name of a finished study.")]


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
    storage: o.Storage = None,
) -> None:
    """Score two sets of vectors on the items that both cover, with an interval for A less B."""
    from ctxopt.api.comparisons import compare
    from ctxopt.api.printing import comparison_table

    if not benchmark:
        raise CtxoptError("Name a benchmark with --benchmark.")
    paths = [*benchmark, *(more_benchmarks or ())]  # as a shell's glob leaves them
    entries = o.benchmark_entries(paths, kind=kind, columns=columns, encoding=encoding)
    with progress() as report:
        comparisons = compare(
            a, b, entries, target, storage, report, test, encoding or "utf-8", language
        )
    if json:
        print_json([asdict(comparison) for comparison in comparisons])
    else:
        print_table(comparison_table(a, b, comparisons))
