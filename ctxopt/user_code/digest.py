"""A digest of all that a function's results depend on, which is the same in every process.

It covers the function's code, defaults and closure, the globals that it reads, and in turn those
of the user's functions, classes and modules among them. A library's parts count by name alone.
A pickle's bytes would not do: they hold paths, line numbers and the order of each set.
"""

import hashlib
import sys
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ctxopt.files import fingerprint
from ctxopt.user_code.bytecode import behaviour, global_names, imports
from ctxopt.user_code.copying import reduced
from ctxopt.user_code.libraries import is_library

_PLAIN = {type(None), type(...), type(NotImplemented), bool, int, float, complex, str}
# Python fills some of these in when they are first used, and the rest say where a class stands.
_NOT_BEHAVIOUR = {
    "__annotate_func__",
    "__annotations__",
    "__annotations_cache__",
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__module__",
    "__slotnames__",
    "__weakref__",
    "_abc_impl",
}


class Digest:
    """The digest of one function.

    Attributes:
        text: The digest, in hexadecimal.
        own_modules: The user's modules that the function has code from, by name.
        imported: Those of them that it holds or imports whole.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.own_modules: dict[str, ModuleType] = {}
        self.imported: dict[str, ModuleType] = {}
        self._hash = hashlib.sha256()
        # By id, each object's number. It is kept too, so that no other object takes its id.
        self._seen: ChainMap[int, tuple[int, object]] = ChainMap()
        self._count = 0
        self._add(function)
        module = getattr(function, "__module__", None) or ""
        file = getattr(sys.modules.get(module), "__file__", None)
        if file and is_library(module) and _is_importable(function):
            self._add(fingerprint(Path(file)))
        self.text = self._hash.hexdigest()

    def _add(self, value: Any) -> None:
        kind = type(value)
        if kind in _PLAIN:
            self._write(ascii(value))
        elif kind in (bytes, bytearray):
            self._write(f"{kind.__name__} {hashlib.sha256(value).hexdigest()}")
        elif kind is tuple:
            self._write(f"tuple {len(value)}")
            for part in value:
                self._add(part)
        elif kind is frozenset:
            self._add(("frozenset", *sorted(map(self._digest_alone, value))))
        elif kind is CodeType:
            self._add(("code", behaviour(value)))
        elif id(value) in self._seen:
            self._write(f"object {self._seen[id(value)][0]}")
        else:
            self._count += 1
            self._seen[id(value)] = self._count, value
            self._add(self._parts(value))

    def _write(self, line: str) -> None:
        self._hash.update(f"{line}\n".encode())

    def _digest_alone(self, value: Any) -> str:
        """Return the digest of a set's member, on which the members before it have no effect."""
        outer = self._hash, self._seen, self._count
        self._hash, self._seen = hashlib.sha256(), self._seen.new_child()
        self._add(value)
        text = self._hash.hexdigest()
        self._hash, self._seen, self._count = outer
        return text

    def _add_named(self, values: Mapping[str, Any]) -> None:
        """Add some variables. An error gets a note of the one that it comes from."""
        for name, value in values.items():
            try:
                self._add((name, value))
            except Exception as error:
                error.add_note(name)
                raise

    def _parts(self, value: Any) -> tuple[Any, ...]:
        """Return what an object is made of, apart from any variables, which are added here."""
        if type(value) is list:
            return "list", *value
        if type(value) is dict:
            return "dict", *value.items()
        if isinstance(value, set | frozenset):
            return type(value), frozenset(value), getattr(value, "__dict__", None)
        if isinstance(value, ModuleType):
            return self._module_parts(value)
        if isinstance(value, type | FunctionType):
            module = value.__module__ or ""
            if is_library(module) and (module == "builtins" or _is_importable(value)):
                return "library", module, value.__qualname__
            self._note_module(module)
            if isinstance(value, FunctionType):
                return self._function_parts(value)
            members = sorted(vars(value).keys() - _NOT_BEHAVIOUR)
            self._add_named({name: vars(value)[name] for name in members})
            return "class", value.__name__, type(value), value.__bases__
        if isinstance(value, Enum):
            return type(value), value.name, value.value
        parts = reduced(value)
        if isinstance(parts, str):
            return "library", getattr(value, "__module__", None), parts
        return tuple(tuple(part) if isinstance(part, Iterator) else part for part in parts)

    def _module_parts(self, module: ModuleType) -> tuple[Any, ...]:
        if not is_library(module.__name__):
            self._note_module(module.__name__)
            self.imported[module.__name__] = module
            names = sorted(name for name in vars(module) if not name.startswith("__"))
            self._add_named({name: vars(module)[name] for name in names})
        return "module", module.__name__

    def _function_parts(self, function: FunctionType) -> tuple[Any, ...]:
        code, scope = function.__code__, function.__globals__
        cells = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has no value yet
                cells[name] = cell.cell_contents
        self._add_named(cells)
        if not is_library(scope.get("__name__", "")):  # as a decorator's wrapper is
            self._add_named({name: scope[name] for name in global_names(code) if name in scope})
            self._add(tuple(_own_imports(function)))
        return "function", code, function.__defaults__, function.__kwdefaults__, vars(function)

    def _note_module(self, name: str) -> None:
        if name in sys.modules and name != "__main__" and not is_library(name):
            self.own_modules[name] = sys.modules[name]


def _is_importable(named: Any) -> bool:
    found: Any = sys.modules.get(named.__module__)
    for name in getattr(named, "__qualname__", "").split("."):
        found = getattr(found, name, None)
    return found is named


def _own_imports(function: FunctionType) -> Iterator[ModuleType]:
    """Yield the user's modules that a function imports when it runs."""
    for name, members, level in imports(function.__code__):
        if level or not is_library(name):
            with suppress(ImportError):  # it may be optional, and else the function will fail
                yield __import__(name, function.__globals__, None, members or (), level)
