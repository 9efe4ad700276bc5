"""The table of kinds of context, and the parser of their texts, such as `amod+conj` or `bow:2`."""

from collections.abc import Callable, Collection

from ctxopt.contexts.all_arcs import AllArcs
from ctxopt.contexts.bags import parse_bags
from ctxopt.contexts.context import Context
from ctxopt.contexts.patterns import SymmetricPatterns
from ctxopt.contexts.positional import parse_positional
from ctxopt.contexts.schemes import BAGS
from ctxopt.contexts.windows import parse_flat_window, parse_window
from ctxopt.errors import unknown

ContextParser = Callable[[str, str], Context]
"""Takes the text after the prefix, and a description of the whole text for error messages."""

# A prefix that ends in a colon takes an argument. Text with none of these prefixes names bags.
KINDS: dict[str, ContextParser] = {
    "window:": parse_window,
    "bow:": parse_flat_window,
    "posit:": parse_positional,
    "deps-all": lambda argument, place: AllArcs(),
    "sp": lambda argument, place: SymmetricPatterns(),
}


def parse_context(text: str, bags: Collection[str] = BAGS) -> Context:
    """Return the contexts that a text names. `bags` are the names in the table of bags."""
    name, colon, argument = text.strip().partition(":")
    prefix, place = name + colon, f"the contexts {text!r}"
    if prefix in KINDS and prefix not in bags:
        return KINDS[prefix](argument, place)
    if colon:
        choices = [kind.removesuffix(":") for kind in KINDS if kind.endswith(":")]
        raise unknown("kind of context", name, choices, place)
    other_kinds = [f"{kind}..." if kind.endswith(":") else kind for kind in KINDS]
    return parse_bags(name, bags, place, other_kinds)
