"""The words by which a text is found: no stop words, and each identifier with its parts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ctxopt.embedder.segmentation import written_words
from ctxopt.words import DOTLESS_I_LANGUAGES, normalise_in

# A piece of one word that has no parts, which is found without ICU.
_PLAIN_PIECE = re.compile(r"""[("]*([A-Z]?[a-z0-9]+|[A-Z0-9]+)[)",.;:!?]*""")
# Where read_file, os.path, readFile and HTTPServer part, and 3.14, pH and mRNA do not.
_JOINT = re.compile(
    r"_+|(?<!\d)[.:]|[.:](?!\d)|(?<=[a-z]{2})(?=[A-Z][A-Za-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})"
)


@dataclass(frozen=True)
class SearchWords:
    """The rules of one model. `language` also says whose stems count as the same word."""

    language: str
    stop_words: tuple[str, ...]

    def of_pieces(self, pieces: Sequence[str]) -> list[list[str]]:
        """Return the normalised words of each piece between white space."""
        is_quick = self.language not in DOTLESS_I_LANGUAGES
        matches = [_PLAIN_PIECE.fullmatch(piece) if is_quick else None for piece in pieces]
        others = [piece for piece, match in zip(pieces, matches, strict=True) if not match]
        segmented = iter(written_words(others, self.language) if others else ())
        found = ([m[1].lower()] if m else self._with_parts(next(segmented)) for m in matches)
        return [[word for word in words if word not in self.stop_set] for words in found]

    def of_text(self, text: str) -> list[str]:
        """Return the normalised words of a text."""
        pieces = text.replace("\0", " ").split()
        return [word for words in self.of_pieces(pieces) for word in words]

    @cached_property
    def stop_set(self) -> frozenset[str]:
        """The stop words."""
        return frozenset(self.stop_words)

    def _with_parts(self, written: list[str]) -> list[str]:
        words = []
        for word in written:
            if any(map(str.isalnum, word)):
                parts = _JOINT.split(word)
                words += [word, *(part for part in parts if 1 < len(part) < len(word))]
        return [normalise_in(self.language, word) for word in words]
