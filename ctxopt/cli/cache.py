"""`ctxopt cache ...`"""

from typing import Annotated

import typer

from ctxopt.cli.output import print_table

app = typer.Typer(help="See or free the disk space that ctxopt takes.", no_args_is_help=True)


@app.command("list")
def list_() -> None:
    """List what the cache keeps, its size, and the studies that use it."""
    from ctxopt.api.caches import cache_table

    print_table(cache_table())


@app.command()
def clear(
    downloads: Annotated[bool, typer.Option("--downloads", help="Remove those too.")] = False,
) -> None:
    """Remove all but downloads and what is in use. Whatever is needed again is rebuilt."""
    from ctxopt.api.caches import clear_cache

    print(clear_cache(downloads=downloads))
