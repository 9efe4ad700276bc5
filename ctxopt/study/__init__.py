"""A study, from its settings to its result. docs/architecture.md follows a trial through it."""
