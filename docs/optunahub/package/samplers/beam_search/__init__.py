"""The beam search of ctxopt, as an OptunaHub package."""

from ctxopt.samplers import BeamSearchSampler

__all__ = ["BeamSearchSampler"]
