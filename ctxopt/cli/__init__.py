"""The `ctxopt` command. A command imports what it needs when it runs, so that `--help` is quick."""

import io
import logging
import signal
import sys
from typing import Annotated

import typer

from ctxopt.cli import compare, corpus, data, study, ui, vectors
from ctxopt.cli.output import StderrHandler
from ctxopt.errors import CtxoptError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, passwords among them
    rich_markup_mode=None,
)
app.add_typer(study.app, name="study")
app.add_typer(corpus.app, name="corpus")
app.add_typer(data.app, name="data")
for command in (vectors.train, vectors.evaluate, compare.compare, vectors.neighbours, ui.ui):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ctxopt {version('ctxopt')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find which definition of context gives the best word vectors."""


def main() -> None:
    """Run the command line. A mistake that the user can put right is printed as one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for words that the locale lacks
    log = logging.getLogger("ctxopt")
    log.handlers, log.propagate = [StderrHandler()], False
    log.setLevel(logging.INFO)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        app()
    except (CtxoptError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: Out of memory. Lower dim, or raise min_count.")
