"""The table of kinds of ingredient. A new kind is one file, and one entry here."""

from collections.abc import Callable, Collection

from ctxopt.ingredients.bm25 import WordMatching
from ctxopt.ingredients.counts import Counts
from ctxopt.ingredients.document import DocumentContexts
from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.ingredients.passage import PassageContexts, StartedPassage
from ctxopt.ingredients.pretrained import Pretrained, WholeSource
from ctxopt.ingredients.sgns import parse_sgns

# By name or prefix, what parses the rest, given the names of the bags. Any other text names the
# contexts of a training.
KINDS: dict[str, Callable[[str, Collection[str]], Ingredient]] = {
    Counts.prefix: Counts.parse,
    "counts": Counts.parse,
    Pretrained.prefix: lambda source, _: Pretrained.parse(source),
    WholeSource.prefix: lambda source, _: WholeSource.parse(source),
    "document": lambda *_: DocumentContexts(),
    "passage": lambda *_: PassageContexts(),
    StartedPassage.prefix: lambda source, _: StartedPassage.parse(source),
    "bm25": lambda *_: WordMatching(),
}


def parse_ingredient(name: str, bags: Collection[str]) -> Ingredient:
    """Return the ingredient of a text without settings. `bags` are those of the table of bags."""
    kind, colon, argument = name.partition(":")
    if kind + colon in KINDS and name not in bags:
        return KINDS[kind + colon](argument, bags)
    return parse_sgns(name, bags)
