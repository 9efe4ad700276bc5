"""A user's own functions, which are named by their file or module, or given as objects."""
