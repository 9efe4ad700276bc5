import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.int32]
_Places = NDArray[np.int64]
_Floats = NDArray[np.float32]

def places_by_word(tokens: _Ids, first: int, starts: _Places) -> _Places: ...

class WindowCounter:
    def __init__(
        self,
        tokens: _Ids,
        bounds: _Places,
        keep: _Floats,
        chances: _Floats,
        left: bool,
        right: bool,
        contexts: int,
    ) -> None: ...
    def rows(
        self, places: _Places, starts: _Places, entries: int
    ) -> tuple[_Floats, _Ids, _Ids]: ...
