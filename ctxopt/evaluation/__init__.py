"""Benchmarks, folds, scores and intervals. This package sees only words and vectors."""
