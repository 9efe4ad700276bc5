"""Definitions of context. Each opens into a stream of (word id, context id) pairs.

`context.py` says what a kind of context must offer, and `kinds.py` lists the kinds.
"""
