from typing import Any

import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.int32]
_Rows = tuple[_Ids, _Ids]

KERNELS: tuple[str, ...]
ROWS_PER_STEP: int

def zero_matrix(rows: int, dim: int) -> NDArray[np.float32]: ...

class AliasTable:
    def __init__(self, weights: NDArray[Any]) -> None: ...
    def draw(self, count: int, seed: int) -> NDArray[np.int32]: ...

class Descent:
    def __init__(
        self,
        inputs: NDArray[np.float32],
        outputs: NDArray[np.float32],
        dim: int,
        noise: AliasTable,
        negatives: int,
        kernel: str,
    ) -> None: ...
    def trained_inputs(self) -> NDArray[np.intp]: ...
    def stop(self) -> None: ...
    def is_stopped(self) -> bool: ...
    def learn(
        self, inputs: _Rows, outputs: _Rows, first_lr: float, last_lr: float, seed: int
    ) -> tuple[float, int]: ...
