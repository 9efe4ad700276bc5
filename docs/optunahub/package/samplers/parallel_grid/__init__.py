"""The grid of ctxopt, as an OptunaHub package."""

from ctxopt.samplers import GridSampler

__all__ = ["GridSampler"]
