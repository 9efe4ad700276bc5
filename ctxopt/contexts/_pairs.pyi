import numpy as np
from numpy.typing import NDArray

def pairs_of_arcs(
    words: NDArray[np.int32],
    heads: NDArray[np.int32],
    modifiers: NDArray[np.int32],
    labels: NDArray[np.int32],
    suffixes: NDArray[np.int32],
) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
def keep_pairs(
    pairs: NDArray[np.int32], words: int, new_ids: NDArray[np.int32], counts: NDArray[np.int64]
) -> NDArray[np.int32]: ...
