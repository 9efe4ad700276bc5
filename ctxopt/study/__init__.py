"""From a study file to a search space, an objective, workers and results."""
