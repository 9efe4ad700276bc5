import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.int32]
_Chances = NDArray[np.float32]

def select_pairs(pairs: _Ids, renumber: _Ids) -> _Ids: ...
def pairs_within(batch: tuple[_Ids, _Ids, _Ids], word_limit: int, context_limit: int) -> _Ids: ...
def count_words(pairs: _Ids, rates: _Chances, counts: NDArray[np.float64]) -> None: ...
def pair_batch(
    pairs: _Ids, keep_word: _Chances, keep_context: _Chances, seed: int
) -> tuple[_Ids, _Ids, _Ids]: ...

class WindowCutter:
    def __init__(
        self,
        tokens: _Ids,
        bounds: NDArray[np.int64],
        keep: _Chances,
        chances: _Chances,
        left: bool,
        right: bool,
        slots: _Ids | None = None,
    ) -> None: ...
    def batch(self, first: int, end: int, seed: int) -> tuple[_Ids, _Ids, _Ids]: ...
