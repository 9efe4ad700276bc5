"""Optuna samplers that try each configuration once, with any number of workers.

They work in any Optuna study, and import nothing from the rest of ctxopt.
"""

from ctxopt.samplers.beam import BeamSearchSampler
from ctxopt.samplers.grid import GridSampler
from ctxopt.samplers.guided import GuidedSampler

__all__ = ["BeamSearchSampler", "GridSampler", "GuidedSampler"]
