"""Configurations, and the search spaces from whose Optuna parameters they are made.

`space.py` says what a search space must offer, and `spaces.py` lists the spaces. Nothing outside
this package asks which space a study has.
"""
