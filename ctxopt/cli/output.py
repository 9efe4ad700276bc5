"""Results go to stdout, and progress to stderr."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ctxopt.reporting.formats import Table

LINE_SECONDS = 15


class StderrHandler(logging.Handler):
    """Prints log records to the present stderr, which a progress bar replaces."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


@contextmanager
def progress() -> Iterator[Callable[[str, float], None]]:
    """Yield a callback that draws a bar on a terminal, or now and then adds a line to a log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = TimeElapsedColumn(), BarColumn(20), TextColumn("{task.description}", markup=False)
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("Starting", total=1)
            yield lambda text, share: bar.update(
                task, description=text, completed=min(share, 0.999)
            )
        return
    last, written = time.monotonic(), set()

    def write_line(text: str, share: float) -> None:
        nonlocal last
        percent = int(100 * share)
        line = f"{text} ({percent}%)" if percent else text
        if time.monotonic() - last > LINE_SECONDS and line not in written:
            last = time.monotonic()
            written.add(line)
            print(line, file=sys.stderr)

    yield write_line


def print_table(table: Table) -> None:
    """Print a table with aligned columns. Into a pipe or a file, no cell is folded."""
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable

    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, numeric in zip(table.header, table.numeric, strict=True):
        drawn.add_column(name, justify="right" if numeric else "left", overflow="fold")
    for row in table.texts:
        drawn.add_row(*row)
    width = None if sys.stdout.isatty() else 1000
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    if table.title:
        console.print(f"{table.title}. {table.caption}".strip(), style="bold")
    console.print(drawn)
    console.print()


def print_json(value: object) -> None:
    """Print a value as indented JSON."""
    print(json.dumps(value, indent=2))
