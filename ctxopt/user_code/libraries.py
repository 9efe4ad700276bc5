"""Tells installed libraries from the user's own modules, which may be edited at any time."""

import site
import sys
import sysconfig
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path


def is_library(module_name: str) -> bool:
    """Return whether a module is compiled, or part of Python, of ctxopt or of an installed package.

    Nothing is imported. A package in editable mode is the user's own.
    """
    package = module_name.partition(".")[0]
    if package in ("", "__main__"):
        return False
    if package == "ctxopt" or package in sys.builtin_module_names:
        return True
    if str(getattr(sys.modules.get(module_name), "__file__", "")).endswith((*EXTENSION_SUFFIXES,)):
        return True
    place = _place_of(package)
    if place is None:
        return package in sys.stdlib_module_names
    return any(Path(place).resolve().is_relative_to(folder) for folder in _library_folders())


def _place_of(package: str) -> str | None:
    """Return a top-level module's file, or else its folder."""
    if module := sys.modules.get(package):
        file, folders = getattr(module, "__file__", None), getattr(module, "__path__", None)
    elif spec := find_spec(package):
        file, folders = spec.origin if spec.has_location else None, spec.submodule_search_locations
    else:
        return None
    return file or next(iter(folders or ()), None)


@cache
def _library_folders() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    folders += [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
    return [Path(folder).resolve() for folder in folders]
