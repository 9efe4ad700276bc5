"""The settings of one training."""

import re
from typing import Literal

from pydantic import Field, field_validator

from ctxopt.settings import Settings


class Training(Settings):
    """The `training` section of a study file. The defaults suit 1M to 100M tokens."""

    dim: int = Field(default=100, ge=1, le=4096)
    negative: int = Field(default=15, ge=1, le=100_000)
    epochs: int = Field(default=5, ge=1)
    lr: float = Field(default=0.05, gt=0)
    sample: float = Field(default=1e-4, ge=0)
    min_count: int = Field(default=10, ge=1)
    threads: int = Field(default=1, ge=1, le=1024)
    seed: int = Field(default=1, ge=0)
    model: Literal["sgns", "cbow"] = "sgns"
    subwords: str | None = None  # the lengths of character n-grams, such as "3-6"

    @field_validator("subwords")
    @classmethod
    def _check_lengths(cls, text: str | None) -> str | None:
        if text is None:
            return None
        match = re.fullmatch(r"([1-9])-([1-9])", text)
        if not match or match[1] > match[2]:
            raise ValueError(f"Write the n-grams' lengths like 3-6, from 1 to 9, not {text!r}.")
        return text

    @property
    def ngram_lengths(self) -> range | None:
        """The lengths that `subwords` names."""
        if self.subwords is None:
            return None
        shortest, longest = map(int, self.subwords.split("-"))
        return range(shortest, longest + 1)
