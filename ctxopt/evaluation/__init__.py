"""Benchmarks, folds, scores and intervals. This package sees only words and vectors.

`benchmark.py` says what a kind of benchmark must offer, and `kinds.py` lists the kinds.
"""
