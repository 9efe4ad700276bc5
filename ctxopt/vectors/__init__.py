"""Word vectors: the `Vectors` class, its files, and looking words up."""
