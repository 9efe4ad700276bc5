"""The `ctxopt` command. A command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import logging
import os
import sys
import threading
from typing import Annotated

import typer

from ctxopt.cli import cache, compare, corpus, data, models, neighbours, search, study, train, ui
from ctxopt.cli.globs import TakesGlobs
from ctxopt.cli.output import StderrHandler
from ctxopt.errors import CtxoptError, os_error_text
from ctxopt.interrupts import INTERRUPTED, STOP_SIGNALS, safe_interrupts
from ctxopt.processes import begin_command, collect_seldom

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
app.command(cls=TakesGlobs)(train.train)
app.command(cls=TakesGlobs)(search.search)
app.command(cls=TakesGlobs)(neighbours.neighbours)
app.command("map")(neighbours.word_map)
for command in (models.evaluate, compare.compare, models.embed, ui.ui):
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
    """Turn your documents into a small model of words and texts, and test how good it is."""


def main() -> None:
    """Run the command line. A mistake that the user can put right is printed as one line."""
    begin_command()
    collect_seldom()
    was_interrupted = threading.Event()
    atexit.register(_exit_quickly, was_interrupted)  # before any library does, so it runs last
    _open_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for words that the locale lacks
    log = logging.getLogger("ctxopt")
    log.handlers, log.propagate = [StderrHandler()], False
    log.setLevel(logging.INFO)
    try:
        with safe_interrupts(STOP_SIGNALS, insist=lambda: os._exit(INTERRUPTED)):
            _run_and_flush()
    except (KeyboardInterrupt, SystemExit) as end:
        if isinstance(end, SystemExit) and end.code != INTERRUPTED:  # Typer's word for Ctrl-C
            raise
        was_interrupted.set()
        _discard(sys.stderr.fileno())  # a thread may yet complain of what the exit cleans up
        sys.exit(INTERRUPTED)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        sys.exit(1)
    except CtxoptError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {os_error_text(error)}")
    except MemoryError:
        sys.exit("Error: Out of memory. Lower dim, or raise min_count.")


def _exit_quickly(was_interrupted: threading.Event) -> None:
    """Shorten Python's own exit, which takes seconds to collect all that was imported."""
    if was_interrupted.is_set():
        os._exit(INTERRUPTED)  # it could also crash on a thread that is still importing MLflow
    gc.freeze()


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
