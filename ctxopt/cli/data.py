"""`ctxopt data ...`"""

from typing import Annotated

import typer

from ctxopt.cli.output import print_table
from ctxopt.reporting.formats import Table

app = typer.Typer(help="Get public benchmarks and treebanks.", no_args_is_help=True)


@app.command("list")
def list_() -> None:
    """List the sets that data:NAME can stand for."""
    from ctxopt.api.datasets import DATASETS, download_path

    rows = []
    for name, data in DATASETS.items():
        downloaded = "yes" if download_path(name).exists() else "no"
        rows.append([name, data.about, data.credit, data.licence, downloaded])
    print_table(Table("", ["name", "what", "credit", "licence", "downloaded"], rows))


@app.command()
def get(name: Annotated[str, typer.Argument(help="A name from `ctxopt data list`.")]) -> None:
    """Download a set into the cache, and print its path."""
    from ctxopt.api.datasets import DATASETS, get_dataset

    path, data = get_dataset(name), DATASETS[name]
    typer.echo(f"{data.about}, by {data.credit}. Licence: {data.licence}.", err=True)
    print(path)
