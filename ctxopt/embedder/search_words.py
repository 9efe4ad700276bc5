"""The words by which a text is found: no stop words, and each identifier with its parts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ctxopt.embedder.word_rules import WordRules
from ctxopt.words import DOTLESS_I_LANGUAGES

# A piece of one word that has no parts, which is found without ICU.
_PLAIN_PIECE = re.compile(r"""[("]*([A-Z]?[a-z0-9]+|[A-Z0-9]+)[)",.;:!?]*""")
# Where read_file, os.path, readFile and HTTPServer part, and 3.14, pH and mRNA do not.
_JOINT = re.compile(
    r"_+|(?<!\d)[.:]|[.:](?!\d)|(?<=[a-z]{2})(?=[A-Z][A-Za-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})"
)
# Where IL-6, std::vector, a tag and a URL part.
_MARKS = re.compile(r"(?:[-+#&@/?=%~!*$()]|::|:(?=/))+")
_LETTER_WITH_SIGNS = re.compile(r"\w[+#]+")  # C++ is not C


@dataclass(frozen=True)
class SearchWords:
    """The rules of one model."""

    word_rules: WordRules
    stop_words: tuple[str, ...]

    @property
    def language(self) -> str:
        """The language, which also says whose stems count as the same word."""
        return self.word_rules.language or ""

    def of_pieces(self, pieces: Sequence[str]) -> list[list[str]]:
        """Return the normalised words of each piece between white space."""
        is_quick = self.language not in DOTLESS_I_LANGUAGES and not self.word_rules.has_lists
        matches = [_PLAIN_PIECE.fullmatch(piece) if is_quick else None for piece in pieces]
        others = [piece for piece, match in zip(pieces, matches, strict=True) if not match]
        segmented = iter(self.word_rules.written_words(others) if others else ())
        found = ([m[1].lower()] if m else self._with_parts(next(segmented)) for m in matches)
        return [[word for word in words if word not in self.stop_set] for words in found]

    def of_text(self, text: str) -> list[str]:
        """Return the normalised words of a text."""
        return self.of_texts([text])[0]

    def of_texts(self, texts: Sequence[str]) -> list[list[str]]:
        """Return those of each text, with one call to ICU for them all."""
        split = [text.replace("\0", " ").split() for text in texts]
        found = iter(self.of_pieces([piece for pieces in split for piece in pieces]))
        return [[word for words in islice(found, len(each)) for word in words] for each in split]

    @cached_property
    def stop_set(self) -> frozenset[str]:
        """The stop words."""
        return frozenset(self.stop_words)

    def _with_parts(self, written: list[str]) -> list[str]:
        rules = self.word_rules
        words = list(_compounds(written)) if rules.whole_tokens and len(written) > 2 else []
        for word in filter(_is_word, written):
            words.append(word)
            if rules.has_lists and rules.name(word) in rules.listed_names:
                continue
            parts = [word] if _LETTER_WITH_SIGNS.fullmatch(word) else _MARKS.split(word)
            for part in filter(_is_word, parts):
                if part != word:
                    words.append(part)
                words += [each for each in _JOINT.split(part) if 1 < len(each) < len(part)]
        return [rules.name(word) for word in words]


def has_parts(word: str) -> bool:
    """Return whether a word is found beside its parts because marks stand between them."""
    has_marks = word.startswith(".") or bool(_MARKS.search(word))
    return has_marks and not _LETTER_WITH_SIGNS.fullmatch(word)


def _compounds(written: list[str]) -> Iterator[str]:
    """Yield the runs of words with a hyphen or a full stop between each two, such as x-ray."""
    kinds = "".join("w" if _is_word(w) else "-" if w in ("-", ".") else " " for w in written)
    return ("".join(written[slice(*run.span())]) for run in re.finditer("w(?:-w)+", kinds))


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))
