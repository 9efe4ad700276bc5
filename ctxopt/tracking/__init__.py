"""Mirrors a study in MLflow and in the Optuna dashboard, and serves both."""
