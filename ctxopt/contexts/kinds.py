"""The table of kinds of context, and the parser of their texts, such as `amod+conj` or `bow:2`."""

from collections.abc import Callable, Collection

from ctxopt.contexts.all_arcs import AllArcs
from ctxopt.contexts.bags import parse_bags
from ctxopt.contexts.context import Context
from ctxopt.contexts.custom import parse_custom
from ctxopt.contexts.patterns import SymmetricPatterns
from ctxopt.contexts.positional import parse_positional
from ctxopt.contexts.schemes import BAGS
from ctxopt.contexts.union import Union
from ctxopt.contexts.windows import parse_flat_window, parse_window
from ctxopt.errors import unknown

ContextParser = Callable[[str, str], Context]
"""Takes the text after the prefix, and a description of the whole text for error messages."""

# A prefix that ends in a colon takes an argument. A term with none of these prefixes names bags.
KINDS: dict[str, ContextParser] = {
    "window:": parse_window,
    "bow:": parse_flat_window,
    "posit:": parse_positional,
    "custom:": parse_custom,
    "deps-all": lambda argument, place: AllArcs(),
    "sp": lambda argument, place: SymmetricPatterns(),
}


def parse_context(text: str, bags: Collection[str] = BAGS) -> Context:
    """Return the contexts that a text names. `bags` are the names in the table of bags."""
    place = f"the contexts {text!r}"
    parts, bag_terms = [], []
    for term in text.split("+"):
        name, colon, argument = term.strip().partition(":")
        prefix = name + colon
        if prefix in KINDS and prefix not in bags:
            parts.append(KINDS[prefix](argument, place))
        elif colon:
            choices = [kind.removesuffix(":") for kind in KINDS if kind.endswith(":")]
            raise unknown("kind of context", name, choices, place)
        else:
            bag_terms.append(term)
    if bag_terms:
        other_kinds = [f"{kind}..." if kind.endswith(":") else kind for kind in KINDS]
        parts.append(parse_bags("+".join(bag_terms), bags, place, other_kinds))
    return Union.of(parts)
