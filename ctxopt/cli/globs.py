"""Lets an option take all the paths that a shell makes of a glob."""

import os
from typing import Any

from typer.core import TyperCommand

_PATH_OPTIONS = ("--corpus", "--benchmark", "--pairs")


class TakesGlobs(TyperCommand):
    """Reads `--corpus a.txt b.txt` as `--corpus a.txt --corpus b.txt`. A study file is no text."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        for argument in args:
            option = spelled_out[-2] if len(spelled_out) > 1 else None
            is_path = not argument.startswith("-") and os.path.exists(argument)
            if option in _PATH_OPTIONS and is_path and not argument.lower().endswith(".toml"):
                spelled_out.append(option)
            spelled_out.append(argument)
        return super().parse_args(ctx, spelled_out)
