"""`ctxopt study ...`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import ctxopt
from ctxopt.cli import options as o
from ctxopt.cli.globs import TakesGlobs
from ctxopt.cli.output import print_json, print_table, progress
from ctxopt.errors import CtxoptError
from ctxopt.reporting.formats import as_csv

app = typer.Typer(
    help="Search for the model that scores best on your benchmark.", no_args_is_help=True
)

MaxTrials = Annotated[int | None, Option(min=0, help="Stop after this many more trials.")]
Timeout = Annotated[str | None, Option(help="Start no trial after this time: 90, 45m, 2h.")]
Dask = Annotated[str | None, Option(metavar="ADDRESS", help="Run the workers on this scheduler.")]
Defer = Annotated[bool, Option("--defer-tracking", help="Leave MLflow to `study sync`.")]


@app.command(cls=TakesGlobs)
def create(
    file: Annotated[Path | None, Argument(help="A study file. Flags override it.")] = None,
    name: Annotated[str | None, Option(help="The default is the study file's name.")] = None,
    corpus: o.Corpus = None,
    benchmark: o.Benchmarks = None,
    budget: Annotated[
        str | None, Option(metavar="TIME", help="The whole study's wall time: 90, 10m, 2h.")
    ] = None,
    space: Annotated[
        str | None,
        Option(
            help="What to search: auto (blends of models), bags (dependency contexts) or windows. "
            "The default is auto with a budget or unparsed text, else bags."
        ),
    ] = None,
    sampler: Annotated[
        str | None,
        Option(
            help="How to search: beam, greedy, persistent, "
            " exhaustive, guided, grid, blend, tpe or random."
        ),
    ] = None,
    target: Annotated[
        str | None,
        Option(
            help="The items to aim at: word classes such as A,V,N, or all. "
            "pooled is the mean of several benchmarks."
        ),
    ] = None,
    assignments: o.Assignments = None,
    pretrained: o.Pretrained = None,
    max_dim: o.MaxDim = None,
    kind: o.Kind = None,
    test: Annotated[
        str | None,
        Option(
            metavar="PATH",
            help="The first benchmark's test file. Without one, half of the items are held out.",
        ),
    ] = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
    language: o.Language = None,
    tokenise: o.Tokenise = None,
    text_column: o.TextColumn = None,
    id_column: o.IdColumn = None,
    documents: o.Documents = None,
    protect: o.Protect = None,
    keep_case: o.KeepCase = None,
    spellings: o.Spellings = None,
    phrases: o.Phrases = None,
    unit: o.Unit = None,
    scheme: o.Scheme = None,
    workers: o.Workers = None,
    max_trials: MaxTrials = None,
    timeout: Timeout = None,
    dask: Dask = None,
    no_run: Annotated[
        bool, Option("--no-run", help="Create the study, and do not run it yet.")
    ] = False,
    defer_tracking: Defer = False,
    storage: o.Storage = None,
    tracking_uri: o.TrackingUri = None,
) -> None:
    """Check a study, print its plan, register it and run it."""
    flags = {
        "name": name,
        "corpus": corpus,
        "benchmarks": o.benchmark_entries(benchmark, kind=kind, columns=columns, encoding=encoding),
        "evaluation.test": o.benchmark_entries([test], encoding=encoding)[0] if test else None,
        "space": space,
        "budget": budget,
        "pretrained": pretrained,
        "max_dim": max_dim,
        "sampler": sampler,
        "reading.id_column": id_column,
        "reading.documents": documents,
        "targets": [part.strip() for part in target.split(",")] if target else None,
    }
    flags |= o.reading_flags(encoding, skip_damaged, language, tokenise, text_column, unit, scheme)
    flags |= o.word_flags(protect, keep_case, spellings, phrases)
    seconds = o.parse_duration(timeout)
    runs_here = not no_run and not dask  # and so has to fit this machine's memory
    with progress() as report:
        study = ctxopt.create_study(
            file,
            o.gather(assignments, flags),
            storage=storage,
            tracking_uri=tracking_uri,
            workers=(workers or 0) if runs_here else None,
            progress=report,
        )
    if not no_run:
        _run_and_print(study, workers, max_trials, seconds, dask, defer_tracking, storage)


@app.command()
def run(
    name: o.Name,
    workers: o.Workers = None,
    max_trials: MaxTrials = None,
    timeout: Timeout = None,
    dask: Dask = None,
    defer_tracking: Defer = False,
    storage: o.Storage = None,
    tracking_uri: o.TrackingUri = None,
) -> None:
    """Start, resume or join a study."""
    seconds = o.parse_duration(timeout)
    study = ctxopt.load_study(name, storage=storage, tracking_uri=tracking_uri)
    _run_and_print(study, workers, max_trials, seconds, dask, defer_tracking, storage)


def _run_and_print(
    study: "ctxopt.Study",
    workers: int | None,
    max_trials: int | None,
    timeout: float | None,
    dask: str | None,
    defer_tracking: bool,
    storage: str | None,
) -> None:
    from ctxopt.api.printing import closing_lines, storage_flags

    try:
        with progress() as report:
            result = study.run(
                workers=workers,
                max_trials=max_trials,
                timeout=timeout,
                dask=dask,
                defer_tracking=defer_tracking,
                progress=report,
            )
    except KeyboardInterrupt:
        typer.echo(
            "Stopped. Finished trials are kept: resume with `ctxopt study run`, "
            "or save the provisional answer with `ctxopt study export`.",
            err=True,
        )
        raise
    if result.finished and not any(target.answer for target in result.results):
        reasons = [*result.failed.values(), *reversed(result.notes)]
        raise CtxoptError(f"The study has no answer. {reasons[0]}")
    print(*closing_lines(result, storage_flags(storage)), sep="\n")


@app.command()
def show(
    name: o.Name,
    json: o.Json = False,
    csv: Annotated[bool, Option("--csv", help="Print one table as CSV.")] = False,
    latex: Annotated[bool, Option("--latex", help="Print a table for a paper.")] = False,
    table: Annotated[
        str | None,
        Option(
            help="Only answers, versus, steps, winners, gains, baselines, costs, models, bags, "
            "means, results or trials. With --latex, also all."
        ),
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="SYSTEM", help="The row that --latex tests the others against."),
    ] = None,
    storage: o.Storage = None,
) -> None:
    """Print a study's results."""
    from ctxopt.api.printing import (
        answer_lines,
        named_table,
        storage_flags,
        study_latex,
        summarise_study,
        summary_tables,
    )

    if json + csv + latex > 1:
        raise CtxoptError("Choose one of --json, --csv and --latex.")
    if against and not latex:
        raise CtxoptError("--against goes with --latex.")
    summary = summarise_study(name, storage)
    chosen = named_table(summary, table) if table and not latex else None
    if json:
        print_json(summary.result.to_json())
    elif csv:
        print(as_csv(chosen or named_table(summary, "results")), end="")
    elif latex:
        print(study_latex(summary, table, against), end="")
    elif chosen:
        print_table(chosen)
    else:
        print(*(f"Note: {remark}" for remark in summary.remarks()), "", sep="\n")
        for each in summary_tables(summary):
            print_table(each)
        print(*answer_lines(summary.result, storage_flags(storage)), sep="\n")


@app.command("list")
def list_(storage: o.Storage = None) -> None:
    """List the studies."""
    from ctxopt.api.printing import study_list_table

    print_table(study_list_table(storage))


@app.command()
def report(name: o.Name, output: o.Output, storage: o.Storage = None) -> None:
    """Write a study's answer, figures and settings as one HTML file."""
    ctxopt.load_study(name, storage=storage).report(output)
    print(f"{output} is the report. Open it in a browser.")


@app.command()
def sync(name: o.Name, storage: o.Storage = None, tracking_uri: o.TrackingUri = None) -> None:
    """Bring MLflow and the dashboard's figures up to date."""
    ctxopt.load_study(name, storage=storage, tracking_uri=tracking_uri).sync()


@app.command()
def delete(name: o.Name, storage: o.Storage = None, tracking_uri: o.TrackingUri = None) -> None:
    """Delete a study, its baselines and its MLflow runs."""
    ctxopt.delete_study(name, storage=storage, tracking_uri=tracking_uri)


@app.command()
def export(
    name: o.Name,
    output: o.ModelOutput,
    target: Annotated[str | None, Option(help="Needed if the study has several.")] = None,
    configuration: Annotated[
        str | None, Option(metavar="TEXT", help="Save this configuration, and not the answer.")
    ] = None,
    trial: Annotated[
        int | None, Option(metavar="N", help="Save this trial of the search, and not the answer.")
    ] = None,
    format: o.Format = None,
    forms: o.Forms = False,
    dim: Annotated[
        int | None, Option(min=1, metavar="N", help="Cut the vectors to N dimensions, by PCA.")
    ] = None,
    register: Annotated[
        str | None, Option(metavar="MODEL", help="Also register the model in MLflow.")
    ] = None,
    storage: o.Storage = None,
    tracking_uri: o.TrackingUri = None,
) -> None:
    """Save a study's answer as a model folder, or as a file of word vectors."""
    from ctxopt.api.exports import Destination, ExportRequest, export_study

    request = ExportRequest(target, configuration, trial, dim)
    destination = Destination(output, format, forms, register)
    with progress() as report:
        lines = export_study(name, request, destination, storage, tracking_uri, report)
    print(*lines, sep="\n")


@app.command()
def transfer(
    name: o.Name,
    corpus: o.Corpus = None,
    benchmark: o.Benchmarks = None,
    assignments: o.Assignments = None,
    kind: o.Kind = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
    language: o.Language = None,
    tokenise: o.Tokenise = None,
    text_column: o.TextColumn = None,
    id_column: o.IdColumn = None,
    scheme: o.Scheme = None,
    workers: o.Workers = None,
    json: o.Json = False,
    storage: o.Storage = None,
) -> None:
    """Train a study's winners and baselines on another corpus, scheme or language."""
    from ctxopt.api.printing import transfer_table

    if not corpus or not benchmark:
        raise CtxoptError("A transfer needs --corpus and --benchmark.")
    flags = o.reading_flags(encoding, skip_damaged, language, tokenise, text_column, scheme=scheme)
    flags["reading.id_column"] = id_column
    with progress() as report:
        result = ctxopt.load_study(name, storage=storage).transfer(
            corpus,
            o.benchmark_entries(benchmark, kind=kind, columns=columns, encoding=encoding),
            o.gather(assignments, flags),
            workers=workers,
            progress=report,
        )
    if json:
        print_json(asdict(result))
    else:
        print_table(transfer_table(result))
        print(*(f"Note: {note}" for note in result.notes), sep="\n")
