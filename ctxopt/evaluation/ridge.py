"""A ridge classifier whose leave-one-out predictions come in closed form.

It regresses each label's indicator on the features, and predicts the label with the largest
value, as scikit-learn's RidgeClassifierCV does. That class leaves out one row at a time, so a
repeated text would be classified by its own copy.

With centred features X = P Vᵀ, where V and λ are the eigenvectors and eigenvalues of XᵀX, row i
has the weight h = 1/n + Σₖ P²ᵢₖ / (λₖ + penalty) in its own fitted value. Leaving out its m equal
rows, whose indicators sum to s, turns a fitted value f into (f − h s) / (1 − m h).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

Features = NDArray[np.float32]
Integers = NDArray[np.int64]

# Times the mean eigenvalue, so the vectors' scale does not matter. Under a larger penalty the
# intercept would decide, and that always speaks against the label of the row that is left out.
PENALTIES = (0.001, 0.01, 0.1, 1.0)


@dataclass(frozen=True)
class RidgeClassifier:
    """A fitted classifier. Make one with `fit`."""

    weights: Features
    intercepts: Features
    left_out_predictions: Integers  # for each training row, from a fit to the other rows

    @classmethod
    def fit(cls, features: Features, labels: Integers, texts: Integers) -> "RidgeClassifier":
        """Fit with the penalty of the least leave-one-out squared error.

        Rows with the same number in `texts` are equal, and are left out together. There must be
        two or more such numbers.
        """
        indicators = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        shares, centre = indicators.mean(axis=0), features.mean(axis=0)
        centred = features - centre
        eigenvalues, axes = eigh(centred.T @ centred, driver="evd", check_finite=False)
        projected = centred @ axes
        squares = np.square(projected)
        moments = projected.T @ (indicators - shares)

        _, text_of_row = np.unique(texts, return_inverse=True)
        sums = np.zeros_like(indicators)
        np.add.at(sums, text_of_row, indicators)
        sums = sums[text_of_row]
        copies = sums.sum(axis=1, keepdims=True)

        scale = float(eigenvalues.sum()) / min(features.shape) or 1.0
        fits = []
        for penalty in PENALTIES:
            inverses = 1 / (np.maximum(eigenvalues, 0) + penalty * scale)[:, None]
            coefficients = inverses * moments
            own_weights = 1 / len(features) + squares @ inverses
            fitted = shares + projected @ coefficients
            left_out = (fitted - own_weights * sums) / (1 - copies * own_weights)
            error = np.square(left_out - indicators).sum()
            fits.append((error, coefficients, left_out.argmax(axis=1)))
        _, coefficients, predictions = min(fits, key=lambda fit: fit[0])
        weights = axes @ coefficients
        return cls(weights, shares - centre @ weights, predictions)

    def predict(self, features: Features) -> Integers:
        """Return the label of each row."""
        return np.asarray((features @ self.weights + self.intercepts).argmax(axis=1))
