import numpy as np
from numpy.typing import NDArray

def rank_moments(
    x_places: NDArray[np.int64], y_places: NDArray[np.int64], weights: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]: ...
