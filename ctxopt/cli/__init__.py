"""The `ctxopt` command. A command imports what it needs when it runs, so that `--help` is quick."""

import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from ctxopt.cli import cache, compare, corpus, data, study, ui, vectors
from ctxopt.cli.output import StderrHandler
from ctxopt.errors import CtxoptError, os_error_text

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, passwords among them
    rich_markup_mode=None,
)
app.add_typer(study.app, name="study")
app.add_typer(corpus.app, name="corpus")
app.add_typer(data.app, name="data")
app.add_typer(cache.app, name="cache")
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
    _open_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for words that the locale lacks
    log = logging.getLogger("ctxopt")
    log.handlers, log.propagate = [StderrHandler()], False
    log.setLevel(logging.INFO)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        _run_and_flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        sys.exit(1)
    except CtxoptError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {os_error_text(error)}")
    except MemoryError:
        sys.exit("Error: Out of memory. Lower dim, or raise min_count.")


def _open_closed_streams() -> None:
    """Point a closed stdout or stderr at nothing. The next file opened would take its number."""
    for number, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:
            _discard(number)
            setattr(sys, name, os.fdopen(number, "w"))


def _run_and_flush() -> None:
    """Run the command. Its output is flushed here, since a failure at exit would be a traceback."""
    try:
        app()
    finally:
        try:
            sys.stdout.flush()
        except OSError as error:
            _discard(sys.stdout.fileno())
            raise OSError(error.errno, error.strerror, "standard output") from None


def _discard(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    os.set_inheritable(descriptor, True)
