"""The base of all settings: frozen, typed, and validated once where they enter."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from ctxopt.errors import CtxoptError, unknown

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


class Settings(BaseModel):
    """A frozen group of settings that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            for key in given:
                if key not in cls.model_fields:
                    raise ValueError(str(unknown("key", key, cls.model_fields)))
        return given

    @classmethod
    def parse(cls, given: Mapping[str, Any], place: str = "the settings") -> Self:
        """Validate `given`, and word the first fault as a CtxoptError that names `place`."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(part for part in fault["loc"] if isinstance(part, str))
            where = f"In {place}, at {key}" if key else f"In {place}"
            if fault["type"] == "value_error":
                reason = str(fault["ctx"]["error"])
            elif fault["type"] == "missing":
                reason = "A value is needed."
            else:
                reason = f"{fault['msg']}, not {fault['input']!r}."
            raise CtxoptError(f"{where}: {reason}") from None


def _as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(
            f"Unknown encoding {name!r}. Common ones are utf-8, utf-16, cp1252 and latin-1."
        ) from None
    return name


def _path_as_text(path: Any) -> Any:
    return str(path) if isinstance(path, Path) else path


def duration_seconds(text: str) -> float | None:
    """Return the seconds in a time such as `90`, `45m` or `2h`, or None if it is no time."""
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?(s|m|min|h|d)?", text)
    return float(match[1]) * _SECONDS[match[2] or "s"] if match else None


def _as_seconds(given: Any) -> Any:
    seconds = duration_seconds(given) if isinstance(given, str) else given
    if seconds is None:
        raise ValueError(f"Write a time such as 90, 10m or 2h, not {given!r}.")
    return seconds


Duration = Annotated[float, BeforeValidator(_as_seconds), Field(gt=0)]
PathText = Annotated[str, BeforeValidator(_path_as_text)]
OneOrMore = BeforeValidator(_as_list)
Encoding = Annotated[str, AfterValidator(_known_encoding)]


def apply_overrides(document: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Merge `overrides`, whose keys may be dotted, into `document`, and return that."""
    for dotted, value in overrides.items():
        *sections, key = dotted.split(".")
        table = document
        for section in sections:
            if table.get(section) is None:
                table[section] = {}
            table = table[section]
            if not isinstance(table, dict):
                raise CtxoptError(f"Cannot set {dotted}: {section} is not a table.")
        if not isinstance(value, Mapping):
            table[key] = value
        elif isinstance(table.get(key), dict):
            table[key] = {**table[key], **value}
        else:
            table[key] = dict(value)
    return document
