"""Runs a study's trials: the runner starts a pool of workers, and each runs trial after trial."""
