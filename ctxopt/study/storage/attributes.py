"""Stores JSON values of any size in Optuna's attributes, of which MySQL limits each to 64 KB.

A small value is stored as it is. A larger one is compressed and cut into parts, which have
attributes of their own. The parts are named after their content and written first, so a reader
finds the old value or the new one, whenever the writer is interrupted.
"""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")

MAX_ATTRIBUTE_BYTES = 60_000
_PARTS = "ctxopt:parts"
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def fits(value: Any) -> bool:
    """Return whether a value fits in one attribute. Optuna writes it as ASCII JSON."""
    return len(json.dumps(value)) <= MAX_ATTRIBUTE_BYTES


def write_attribute(set_attribute: Callable[[str, Any], None], key: str, value: Any) -> None:
    """Store a value under `key`, through a setter such as `Study.set_user_attr`."""
    if fits(value):
        set_attribute(key, value)
        return
    # Base64 ignores spaces, and they let the dashboard wrap the parts where it lists them.
    packed = " ".join(re.findall(".{1,60}", pack(json.dumps(value).encode())))
    digest = hashlib.sha256(packed.encode()).hexdigest()[:12]
    starts = range(0, len(packed), MAX_ATTRIBUTE_BYTES)
    for number, start in enumerate(starts):
        set_attribute(f"{key}:{digest}:{number}", packed[start : start + MAX_ATTRIBUTE_BYTES])
    set_attribute(key, {_PARTS: len(starts), "digest": digest})


def read_attribute(attributes: Mapping[str, Any], key: str) -> Any:
    """Return what `write_attribute` stored under `key`."""
    value = attributes[key]
    if not (isinstance(value, dict) and _PARTS in value):
        return value
    parts = [attributes[f"{key}:{value['digest']}:{number}"] for number in range(value[_PARTS])]
    return json.loads(unpack("".join(parts)))


def pack(data: bytes) -> str:
    """Return bytes compressed, as text."""
    return base64.b64encode(zlib.compress(data)).decode()


def unpack(text: str) -> bytes:
    """Return the bytes that `pack` was given."""
    return zlib.decompress(base64.b64decode(text))


def to_json(instance: Any) -> Any:
    """Return a dataclass as dicts and lists."""
    return _adapter(type(instance)).dump_python(instance, mode="json")


def from_json(kind: type[T], value: Any) -> T:
    """Return the dataclass of this kind that `to_json` was given."""
    instance: T = _adapter(kind).validate_python(value)
    return instance
