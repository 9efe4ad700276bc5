"""`ctxopt data ...`"""

from typing import Annotated

import typer

from ctxopt.cli.output import print_table
from ctxopt.tracking.formats import Table

app = typer.Typer(help="Get public benchmarks and treebanks.", no_args_is_help=True)


@app.command("list")
def list_() -> None:
    """List the sets that data:NAME can stand for."""
    from ctxopt.data.catalogue import DATASETS, download_path

    rows = [
        [
            name,
            data.about,
            data.credit,
            data.licence,
            "yes" if download_path(name).exists() else "no",
        ]
        for name, data in DATASETS.items()
    ]
    print_table(Table("", ["name", "what", "credit", "licence", "downloaded"], rows))


@app.command()
def get(name: Annotated[str, typer.Argument(help="A name from `ctxopt data list`.")]) -> None:
    """Download a set into the cache, and print its path."""
    from ctxopt.data.catalogue import DATASETS, get_dataset

    path, data = get_dataset(name), DATASETS[name]
    typer.echo(f"{data.about}, by {data.credit}. Licence: {data.licence}.", err=True)
    print(path)
