"""Reads corpus files into the store: columns of ids in the cache, one entry a token."""
