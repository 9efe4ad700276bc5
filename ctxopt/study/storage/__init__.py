"""A study in Optuna's storage. Nothing here runs a sampler or opens a corpus."""
