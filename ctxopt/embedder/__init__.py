"""The `Embedder`, which benchmarks score and applications load, with its parts and its files.

A text goes through `analyser.py`, which finds its words in `vocabulary.py` or else guesses them in
`unseen.py`. Their rows come from `projection.py`, which is where a blend is made.

An application imports this package alone, so it stays clear of slow imports.
"""
