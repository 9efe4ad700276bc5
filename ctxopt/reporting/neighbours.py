"""Lists of neighbours as tables and sentences, for the terminal and for a notebook."""

from collections.abc import Iterable, Sequence

from ctxopt.embedder.neighbour_lists import RARE_BELOW, Example, Neighbour, NeighbourList
from ctxopt.embedder.support import list_length
from ctxopt.reporting.formats import Cell, Table

_MARKS = {
    "rare": f"rare: under {RARE_BELOW} times in the corpus, too few to trust whatever its support.",
    "pretrained": "pretrained: its vector comes from a pretrained model, not from the corpus.",
}


class NeighbourLists(list[NeighbourList]):
    """A list with an entry for each word, which a notebook shows as tables."""

    def __init__(self, entries: Iterable[NeighbourList] = (), has_examples: bool = False) -> None:
        super().__init__(entries)
        self.has_examples = has_examples

    @property
    def notes(self) -> list[str]:
        """What support covers, or why there is none, and what the neighbours' marks mean."""
        return legend(self)

    def _repr_html_(self) -> str:
        from jinja2 import Environment, PackageLoader

        environment = Environment(loader=PackageLoader("ctxopt.reporting", "."), autoescape=True)
        return environment.get_template("neighbours.html").render(
            lists=self, table_of=neighbour_table, shared=shared_sentence, place=place_of
        )


def legend(lists: Sequence[NeighbourList]) -> list[str]:
    """Return the sentences that explain some lists' columns."""
    neighbours = [neighbour for each in lists for neighbour in each.neighbours]
    if not neighbours:
        return []
    if neighbours[0].count is None:
        return ["A file of word vectors has no counts and no support. A model folder has them."]
    marks = {neighbour.mark for neighbour in neighbours}
    meanings = [meaning for mark, meaning in _MARKS.items() if mark in marks]
    if neighbours[0].support is None:
        reason = "this model has no record of how its vectors vary from seed to seed"
        return [f"There is no support, since {reason}.", *meanings]
    count = list_length(max(len(each.neighbours) for each in lists))
    covers = (
        f"Support is the estimated chance that a neighbour is among the nearest {count} again "
        "if the model is trained anew, on the same text and settings; it does not say that other "
        "texts would agree, or that the two words mean the same."
    )
    return [covers, *meanings]


def neighbour_table(entry: NeighbourList) -> Table:
    """Return a row for each neighbour, with the columns that the model can fill."""
    neighbours = entry.neighbours
    columns: dict[str, list[Cell]] = {
        f"near {entry.word}": [each.word for each in neighbours],
        "cosine": [each.cosine for each in neighbours],
        "count": [each.count for each in neighbours],
        "support": [each.support for each in neighbours],
        "mark": [each.mark for each in neighbours],
    }
    header = [name for name, cells in columns.items() if set(cells) != {None}]
    rows = list(zip(*map(columns.__getitem__, header), strict=True))
    title = f"{entry.word}: {entry.count:,} in the corpus" if entry.count else ""
    return Table(title, header, rows, decimals={"support": 2})


def shared_sentence(word: str, neighbour: Neighbour) -> str:
    """Return the line above a neighbour's examples."""
    if not neighbour.shared_contexts:
        return f"{word} and {neighbour.word} share no context word in these texts."
    return f"{word} and {neighbour.word} both stand near: {', '.join(neighbour.shared_contexts)}"


def place_of(example: Example) -> str:
    """Return an example's file, and its line if it has one."""
    return f"{example.source}:{example.line}" if example.line else example.source
