"""The `Embedder`, which benchmarks score and applications load, with its parts and its files.

A text goes through `analyser.py`, which finds its words in `vocabulary.py` or else guesses them in
`unseen.py`. Their rows come from `projection.py`, which is where a blend is made.

A model for search has `search_analyser.py`. Any model's `index.py` scores the `passages.py` of some
documents by their vectors, and perhaps by `bm25.py`.

An application imports this package alone, so it stays clear of slow imports.
"""
