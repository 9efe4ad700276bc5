import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.int32]
_Floats = NDArray[np.float32]

class Products:
    def __init__(self, name: str) -> None: ...
    def sparse(
        self, starts: _Ids, columns: _Ids, values: _Floats, b: _Floats, out: _Floats
    ) -> None: ...
    def dense(self, a: _Floats, b: _Floats, out: _Floats) -> None: ...
    def descend(
        self,
        starts: _Ids,
        columns: _Ids,
        values: _Floats,
        b: _Floats,
        ids: _Ids,
        table: _Floats,
        squares: _Floats,
        rate: float,
        scratch: _Floats,
    ) -> None: ...
