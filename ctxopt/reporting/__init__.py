"""A study as tables, figures and an HTML page. Nothing here writes to a storage or a file."""
