"""Pickles a function with the user's code and data that it uses, so that a copy needs no file."""

import io
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import ModuleType
from typing import Any

import cloudpickle

_CACHED_FUNCTION = type(lru_cache(print))
_PROTOCOL = 4  # in which an array's state is plain bytes


def pickled(value: object, own_modules: Iterable[ModuleType]) -> bytes:
    """Return a pickle that holds the code of `own_modules`, where others would hold their names."""
    registered = cloudpickle.list_registry_pickle_by_value()
    added = [module for module in own_modules if module.__name__ not in registered]
    file = io.BytesIO()
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(file).dump(value)
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


def reduced(value: Any) -> str | tuple[Any, ...]:
    """Return what a pickle keeps of an object that is no function, class or module."""
    reduce = _Pickler.dispatch_table.get(type(value))
    parts: str | tuple[Any, ...] = reduce(value) if reduce else value.__reduce_ex__(_PROTOCOL)
    return parts


def _with_cache(function: Callable[..., Any], maxsize: int | None, typed: bool) -> object:
    return lru_cache(maxsize, typed)(function)


def _reduce_cached(cached: Any) -> tuple[Any, ...]:
    parameters = cached.cache_parameters()
    return _with_cache, (cached.__wrapped__, parameters["maxsize"], parameters["typed"])


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    # A function under `functools.cache` would be pickled by its name, which a worker lacks.
    dispatch_table = cloudpickle.Pickler.dispatch_table.new_child(
        {_CACHED_FUNCTION: _reduce_cached}
    )

    def reducer_override(self, value: Any) -> Any:
        """Leave out the id by which cloudpickle finds a class again in its own process.

        With it, loading a copy would replace the methods of the user's class.
        """
        parts = super().reducer_override(value)
        if isinstance(value, type) and parts is not NotImplemented and len(parts) > 2:
            make, (*arguments, _, extra), *rest = parts
            return make, (*arguments, None, extra), *rest
        return parts
