import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.int32]

def joined(words: _Ids, starts: _Ids, contexts: _Ids, longest: int) -> tuple[_Ids, _Ids, _Ids]: ...
def dealt(words: _Ids, starts: _Ids, contexts: _Ids, longest: int) -> tuple[_Ids, _Ids, _Ids]: ...
