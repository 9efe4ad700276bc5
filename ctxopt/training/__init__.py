"""The trainer. It sees ids, and does not know what a context is."""
