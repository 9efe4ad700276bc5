from array import array

import numpy as np
from numpy.typing import NDArray

def split(text: bytes, text_end: int) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
def pool(
    firsts: NDArray[np.int64],
    pieces: NDArray[np.int32],
    starts: array[int],
    rows: array[int],
    weights: array[float],
    matrix: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None: ...
