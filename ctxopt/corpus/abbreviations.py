"""Which full stops end no sentence. ICU's lists lack some of the commonest, such as "Dr."."""

import re
from enum import IntEnum

from ctxopt.embedder.whole_tokens import SENTENCE_OPENERS


class Stop(IntEnum):
    """Whether a sentence ends after a piece."""

    AS_USUAL = 0
    BEFORE_AN_OPENER = 1  # "in the U.S. The", but not "the U.S. Army" or "J. R. Holt"
    NEVER = 2


# These lead on to a name or an example.
_LEADING = {
    "": "Dr Prof Mr Mrs Ms Sr Sra Mme Mlle Mgr cf Cf vs e.g i.e E.g I.e viz",
    "en": "Capt Col Gen Gov Hon Lt Messrs Mt Pres Rep Rev Sen Sgt approx esp incl v",
    "de": "Hr Hrn Fr Frl Dipl Ing med bzw ca vgl Vgl ggf inkl evtl sog bspw zzgl geb gem lt "
    "z.B Z.B d.h u.a z.T v.a i.d.R",
    "fr": "MM Mmes Pr Me Ste env ex p.ex av bd",
    "es": "Srta Dra Dña Ud Uds Av Avda ej",
    "it": "Sig Dott Avv Ing es",
    "nl": "dhr Dhr mevr Mevr dr mr prof ir drs bijv o.a",
    "pt": "Dra Exmo Av",
}
# These may also be a sentence's last word.
_TRAILING = {
    "": "St Jr Inc Ltd Co Corp Bros al Fig Figs Eq Vol Nr",
    "en": "Ave Dept Univ Ph.D",
    "de": "Abb Abs Bd Kap Str Tel Mio Mrd Jh usw",
    "fr": "chap vol éd apr",
}
_WRITE_ORDINALS_WITH_A_STOP = {"cs", "da", "de", "et", "fi", "hr", "hu", "no", "pl", "sk", "sl"}
_LAST_WORD = re.compile(r"(?<![\w.'+#&])((?:\w+\.)*\w+)\.$")
_DOTTED = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]")
_MAX_LENGTH = 16  # of a piece that is looked at
# The pieces that open a sentence even after an abbreviation.
OPENING_PIECES = frozenset(
    before + word + after
    for word in SENTENCE_OPENERS
    for before in ("", "(", '"', "\u201c", "\u201e")
    for after in ("", ",", "'s", "\u2019s")
)


class Abbreviations:
    """Those of one language. A text of no stated language gets the English, German and French."""

    def __init__(self, language: str | None) -> None:
        codes = ["", language] if language else ["", "en", "de", "fr"]
        self._stops = {
            word: stop
            for stop, table in ((Stop.BEFORE_AN_OPENER, _TRAILING), (Stop.NEVER, _LEADING))
            for code in codes
            for word in table.get(code, "").split()
        }
        self._has_ordinals = language in _WRITE_ORDINALS_WITH_A_STOP
        self._one_letter_words = {"I"} if language in (None, "en") else set()

    def stop_after(self, piece: str) -> Stop:
        """Return what the full stop at a piece's end means."""
        word = piece[:-1]
        if len(word) > 1 and word.isalpha():  # the usual case, which needs no pattern
            return self._stops.get(word, Stop.AS_USUAL)
        if len(piece) > _MAX_LENGTH or not (match := _LAST_WORD.search(piece)):
            return Stop.AS_USUAL
        word = match[1]
        if word in self._stops:
            return self._stops[word]
        has_case = word.lower() != word.upper()
        is_initial = len(word) == 1 and has_case and word not in self._one_letter_words
        is_ordinal = self._has_ordinals and len(word) <= 2 and word.isdigit()
        is_short = is_initial or is_ordinal or _DOTTED.fullmatch(word)
        return Stop.BEFORE_AN_OPENER if is_short else Stop.AS_USUAL
