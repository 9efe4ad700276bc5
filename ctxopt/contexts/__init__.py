"""Definitions of context. Each one yields batches of (word id, context id) pairs."""
