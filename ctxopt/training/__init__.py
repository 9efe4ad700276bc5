"""The trainer and its vectors. It sees ids, and does not know what a context is."""
