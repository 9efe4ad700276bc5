"""The settings of one training."""

from typing import Literal

from pydantic import Field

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
