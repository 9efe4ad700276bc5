from array import array

import numpy as np
from numpy.typing import NDArray

def scan(
    text: memoryview, max_tokens: int
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64], int]: ...
def words_of_pieces(
    pieces: NDArray[np.int32],
    starts: array[int],
    words: array[int],
    may_end: array[int],
    may_open: array[int],
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.bool_]]: ...
