import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.int32]
_Batch = tuple[_Ids, _Ids, _Ids]

def regroup(
    words: _Ids, starts: _Ids, contexts: _Ids, row_pairs: int, stretches: int
) -> _Batch: ...
def interleave(words: _Ids, starts: _Ids, contexts: _Ids, stretches: int) -> _Batch: ...
