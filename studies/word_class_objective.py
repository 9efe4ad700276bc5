"""An objective of one's own: how well a classifier tells a word's class from its vector."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from ctxopt import Vectors

LABELS = {f"{kind}{number}": kind for kind in ("adj", "noun", "verb") for number in range(80)}
TRAIN, TEST = list(LABELS)[::20], [word for n, word in enumerate(LABELS) if n % 20]


def accuracy(vectors: Vectors) -> list[bool]:
    """Return a score for each test example, so that ctxopt can hold half of them out."""

    def features(words: list[str]) -> list[np.ndarray]:
        unknown = np.zeros_like(vectors.matrix[0])
        return [vectors.get(word, unknown) for word in words]

    classifier = LogisticRegression().fit(features(TRAIN), [LABELS[word] for word in TRAIN])
    guesses = classifier.predict(features(TEST))
    return [guess == LABELS[word] for guess, word in zip(guesses, TEST, strict=True)]
