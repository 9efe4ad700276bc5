"""The functions that this process was given as objects, each copied as it was at that time.

Settings and storages hold only a reference, `<function NAME DIGEST>`. The copies go to workers
with their jobs, and are never stored.
"""

import base64
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from ctxopt.errors import CtxoptError

_REFERENCE = re.compile(r"<function (?P<name>\w+) (?P<digest>[0-9a-f]{20})>")
_copies: dict[str, bytes] = {}  # by digest


class _Copy(NamedTuple):
    """What is pickled of a function."""

    function: Callable[..., Any]
    modules: dict[str, ModuleType]  # the user's own, which it may import when it runs
    process: int  # the id of the one that was given it


def function_name(function: Callable[..., Any]) -> str:
    """Return a name for a function, a `functools.partial` or an object that can be called."""
    named = getattr(function, "func", function)
    return re.sub(r"\W", "", str(getattr(named, "__name__", type(named).__name__))) or "function"


def as_reference(given: Any) -> Any:
    """Keep a copy of a function, and return its reference. Anything else is returned as it is."""
    if not callable(given):
        return given
    from ctxopt.user_code.copying import pickled
    from ctxopt.user_code.digest import Digest

    name = function_name(given)
    try:
        digest = Digest(given)
        copy = pickled(_Copy(given, digest.imported, os.getpid()), digest.own_modules.values())
    except Exception as error:
        variables = ", through ".join(map(repr, getattr(error, "__notes__", ())))
        raise CtxoptError(
            f"The function {name} uses {variables or 'something'}, which cannot be copied: "
            f"{error!r}. Make that inside the function, or put the function in a file and name "
            'it as "FILE.py:FUNCTION".'
        ) from error
    _copies[digest.text[:20]] = copy
    return f"<function {name} {digest.text[:20]}>"


def digest_in(reference: str) -> str | None:
    """Return the digest in a given function's reference, or None for any other reference."""
    match = _REFERENCE.fullmatch(reference)
    return match["digest"] if match else None


def name_in(reference: str) -> str:
    """Return the name of a given function, or any other reference as it is."""
    match = _REFERENCE.fullmatch(reference)
    return match["name"] if match else reference


def load_call(study: str | None, references: Iterable[str]) -> str:
    """Return the Python that opens a study with its functions."""
    names = ", ".join(map(name_in, references))
    return f"ctxopt.load_study({repr(study) if study else 'NAME'}, functions=[{names}])"


def require(references: Iterable[str], study: str | None = None) -> None:
    """Refuse to go on unless this process has been given each of these functions."""
    references = list(references)
    if missing := [name_in(each) for each in references if digest_in(each) not in _copies]:
        raise CtxoptError(
            f"The study needs its Python function{'s' * (len(missing) > 1)} "
            f"{' and '.join(missing)}, and stores no code. In Python, define the same again, and "
            f"open the study with {load_call(study, references)}."
        )


def give_again(functions: Any, references: Iterable[str], study: str) -> None:
    """Take one or more of a stored study's functions, and refuse any that it does not have."""
    references = list(references)
    for function in functions if isinstance(functions, list | tuple) else [functions]:
        if not callable(function):
            raise CtxoptError(f"functions is a list of functions, and has {function!r:.60}.")
        if not references:
            raise CtxoptError(f"The study {study!r} was given no function. Leave out functions=.")
        if digest_in(as_reference(function)) not in map(digest_in, references):
            raise CtxoptError(
                f"The function {function_name(function)} differs from what the study {study!r} was "
                f"given ({', '.join(map(name_in, references))}): in its code, in a value or a "
                "function that it uses, or in Python's version. Restore it, or create a new study."
            )


def load_copy(reference: str) -> Callable[..., Any]:
    """Return a fresh copy of a given function, which this process must have."""
    copy: _Copy = pickle.loads(_copies[digest_in(reference) or ""])
    if copy.process != os.getpid():  # a worker may lack their files, or find them edited
        sys.modules.update(
            {name: each for name, each in copy.modules.items() if name != "__main__"}
        )
    return copy.function


def for_workers(references: Iterable[str], study: str) -> dict[str, str]:
    """Return the copies of a study's functions as text, by digest."""
    references = list(references)
    require(references, study)
    digests = filter(None, map(digest_in, references))
    return {digest: base64.b64encode(_copies[digest]).decode() for digest in digests}


def receive(copies: Mapping[str, str]) -> None:
    """Take, in a worker, what its parent made with `for_workers`."""
    _copies.update({digest: base64.b64decode(text) for digest, text in copies.items()})
