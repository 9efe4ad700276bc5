import numpy as np
from numpy.typing import NDArray

def scan(
    text: memoryview, max_tokens: int
) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64], int]: ...
