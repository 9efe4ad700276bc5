"""Label schemes: how each treebank style builds prepositions, and which label goes to which bag."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

MAX_BAGS = 64
SchemeName = Literal["ud", "stanford", "spacy", "google", "tiger"]
BagTable = Mapping[str, Sequence[str]]


def base_label(label: str) -> str:
    """Return a label without its subtype: `nmod` for `nmod:poss`."""
    return label.partition(":")[0]


@dataclass(frozen=True)
class Scheme:
    """A treebank style, with its table from bags to labels.

    A collapsed preposition has the label `prep:X`; every other arc keeps its own.
    """

    name: str
    table: BagTable
    # Where the preposition is the head of its object: its labels, and those of the object.
    prepositions: frozenset[str] = field(default=frozenset())
    objects: frozenset[str] = field(default=frozenset())

    def bags_of(self, label: str) -> list[str]:
        """Return a label's bags. A subtype follows its base label, unless it is listed itself."""
        if label == "conj:preconj":
            candidates = [label]
        elif label == "prep":  # a preposition without an object, so one that was not collapsed
            candidates = []
        else:
            candidates = [label, base_label(label)]
        for candidate in candidates:
            if bags := [bag for bag, labels in self.table.items() if candidate in labels]:
                return bags
        return []

    def empty_bags(self, labels: Collection[str]) -> list[str]:
        """Return the bags that a parser with these labels cannot fill."""
        bases = set(map(base_label, labels)) - {"prep"}
        if bases & (self.objects or {"case"}):
            bases.add("prep")
        return [bag for bag, own in self.table.items() if bases.isdisjoint(map(base_label, own))]


def _table(**labels: str) -> dict[str, list[str]]:
    return {bag: text.split() for bag, text in labels.items()}


_UD = _table(
    subj="nsubj nsubjpass csubj csubjpass",
    obj="obj dobj iobj",
    comp="ccomp xcomp",
    nummod="nummod",
    appos="appos",
    nmod="nmod obl",
    acl="acl",
    amod="amod",
    prep="prep",
    adv="advmod advcl",
    compound="compound flat name",
    conjlr="conj",
    conjll="conj",
)
_STANFORD = _UD | _table(
    obj="dobj iobj dative",
    comp="ccomp xcomp acomp oprd attr",
    nummod="nummod num",
    nmod="poss tmod npadvmod nmod",
    acl="acl relcl rcmod partmod infmod vmod",
    adv="advmod advcl quantmod",
    compound="compound nn number prt",
)
_GOOGLE = _STANFORD | _table(compound="compmod prt")
# The subtypes come from the words' tags: see tiger.py.
_TIGER = _table(
    subj="sb",
    obj="oa oa2 da og",
    comp="oc pd",
    nummod="nk:num",
    appos="app nk:noun",
    nmod="ag ams mo:noun",
    acl="rc",
    amod="nk:adj",
    prep="prep",
    adv="mo mnr",
    compound="pnc nmc svp",
    conjlr="cj",
    conjll="cj",
)
for _labels in _TIGER.values():  # the treebank itself has capitals
    _labels += [label.upper() for label in _labels if ":" not in label]
_PREPOSITIONS = frozenset({"prep", "agent", "dative"})
_OBJECTS = frozenset({"pobj", "pcomp"})

BAGS = tuple(_UD)
# Names for sets of bags: the bag paper's COORD baseline, and its four winners.
BAG_ALIASES = {
    "coord": "conjlr",
    "best-adj": "amod+conj",
    "best-verbs": "prep+acl+adv+conj",
    "best-nouns": "amod+subj+obj+compound+conj",
    "best-all": "amod+subj+obj+compound+prep+adv+conj",
}
SCHEMES = {
    "ud": Scheme("ud", _UD),
    "stanford": Scheme("stanford", _STANFORD, _PREPOSITIONS, _OBJECTS),
    "spacy": Scheme("spacy", _STANFORD, _PREPOSITIONS, _OBJECTS),
    "google": Scheme("google", _GOOGLE, frozenset({"adpmod"}), frozenset({"adpobj", "adpcomp"})),
    "tiger": Scheme("tiger", _TIGER, objects=frozenset({"nk"})),
}


def choose_scheme(
    label_counts: Mapping[str, int], name: SchemeName | None = None, table: BagTable | None = None
) -> Scheme:
    """Return the named scheme, or the one that the labels point to, with the user's own table."""
    scheme = SCHEMES[name or _infer(label_counts)]
    return replace(scheme, table=table) if table else scheme


def _infer(label_counts: Mapping[str, int]) -> str:
    def seen(*labels: str) -> int:
        return sum(n for label, n in label_counts.items() if base_label(label) in labels)

    evidence = {
        "ud": seen("case", "obl", "obj"),
        "stanford": seen("prep", "pobj", "nn"),
        "google": seen("adpmod", "adpobj", "compmod"),
        "tiger": seen("nk", "sb", "oa", "mo", "NK", "SB", "OA", "MO"),
    }
    name = max(evidence, key=evidence.__getitem__)
    if name == "stanford" and seen("compound", "relcl", "nummod") > seen("nn", "rcmod", "num"):
        return "spacy"
    return name
