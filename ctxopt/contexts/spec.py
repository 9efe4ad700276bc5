"""SPEC, the text that names a definition of context, such as `amod+conj` or `bow:2`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from ctxopt.contexts.windows import Window
from ctxopt.corpus.schemes import BAGS
from ctxopt.errors import CtxoptError, unknown

NAMED = {
    "coord": "conjlr",
    "best-adj": "amod+conj",
    "best-verbs": "prep+acl+adv+conj",
    "best-nouns": "amod+subj+obj+compound+conj",
    "best-all": "amod+subj+obj+compound+prep+adv+conj",
}
RESERVED = ("deps-all", "sp", *NAMED)
_CONJ = ("conjlr", "conjll")


@dataclass(frozen=True)
class Bags:
    rates: Mapping[str, float]  # the share of each bag's pairs that is trained on

    def __str__(self) -> str:
        rates = dict(self.rates)
        if "conjlr" in rates and rates["conjlr"] == rates.get("conjll"):
            rates["conj"] = rates.pop("conjlr")
            del rates["conjll"]
        return "+".join(b if r == 1 else f"{b}*{r:g}" for b, r in sorted(rates.items()))


@dataclass(frozen=True)
class Positional:
    size: int

    def __str__(self) -> str:
        return f"posit:{self.size}"


Spec = Bags | Window | Positional | Literal["deps-all", "sp"]


def parse_spec(text: str, bags: Collection[str] = BAGS) -> Spec:
    """Parse a SPEC. Specs that mean the same give the same `str`."""
    kind, colon, rest = text.strip().partition(":")
    place = f"the contexts {text!r}"
    if not colon:
        if kind == "deps-all":
            return "deps-all"
        return "sp" if kind == "sp" else Bags(_parse_rates(kind, bags, place))
    if kind in ("bow", "posit"):
        window = Window.parse({"size": rest, "weighting": "flat"}, place)
        return window.canonical() if kind == "bow" else Positional(window.size)
    if kind != "window":
        raise unknown("kind of context", kind, ["window", "bow", "posit"], place)
    items = [item.partition("=") for item in rest.split(",") if item.strip()]
    keys = {key.strip(): value.strip() for key, _, value in items}
    if len(keys) < len(items):
        raise CtxoptError(f"A key stands twice in {place}.")
    return Window.parse(keys, place).canonical()


def _parse_rates(text: str, bags: Collection[str], place: str) -> dict[str, float]:
    rates: dict[str, float] = {}
    for term in text.split("+"):
        name, star, weight = (part.strip() for part in term.partition("*"))
        try:
            rate = float(weight) if star else 1.0
        except ValueError:
            rate = 0.0
        if not 0 < rate <= 1:
            raise CtxoptError(f"A weight is above 0 and at most 1, but {place} have {weight!r}.")
        if name in bags:
            members: Collection[str] = [name]
        elif name == "conj" and set(_CONJ) <= set(bags):
            members = _CONJ
        elif name in NAMED:
            members = _parse_rates(NAMED[name], bags, place)
        else:
            others = ["conj", *RESERVED, "bow:L", "posit:L", "window:KEY=VALUE,..."]
            raise unknown("bag", name, [*bags, *others], place)
        for bag in members:
            if rates.setdefault(bag, rate) != rate:
                raise CtxoptError(f"The bag {bag} has two weights in {place}.")
    return rates
