"""Tables, and their forms as CSV, LaTeX and Markdown. In each, a user's text stays text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

Cell = str | int | float | None

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after \\, a bare [ or * would be read as an argument
    "*": "{*}",
    '"': r"\texttt{\char34}",  # which babel makes a shorthand in some languages
    "ρ": r"$\rho$",
    "−": "$-$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
}
# In a float, these stand in for booktabs' rules if that package is not loaded.
LATEX_RULES = "".join(
    rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom")
)
# Beside HTML and formulas, MLflow makes `@name` a link to GitHub and `:name:` an emoji.
_NEEDS_ENTITY = re.compile(r"[&<>$@]|:(?=\S+:)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. None is an empty cell."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    decimals: Mapping[str, int] = field(default_factory=dict)  # by column, where not three

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds only numbers."""
        return [
            not any(isinstance(row[column], str) for row in self.rows)
            for column in range(len(self.header))
        ]

    @property
    def texts(self) -> list[list[str]]:
        """The rows as they are shown."""
        decimals = [self.decimals.get(name, 3) for name in self.header]
        return [list(map(cell_text, row, decimals)) for row in self.rows]

    def without_empty_columns(self) -> "Table":
        """Return the table without the columns that show nothing in any row."""
        texts = self.texts
        kept = [column for column in range(len(self.header)) if any(row[column] for row in texts)]
        rows = [[row[column] for column in kept] for row in self.rows]
        return replace(self, header=[self.header[column] for column in kept], rows=rows)


def cell_text(cell: Cell, decimals: int = 3) -> str:
    """Return a cell as it is shown. Scores have three decimals."""
    if isinstance(cell, float):
        return f"{cell:.{decimals}f}" if abs(cell) < 10 else f"{cell:,.1f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return cell or ""


def as_csv(table: Table) -> str:
    """Return a table as CSV. Text that a spreadsheet would run gets a leading apostrophe."""

    def guarded(cell: Cell) -> Cell:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        map(guarded, row) for row in [table.header, *table.rows]
    )
    return text.getvalue()


def latex_text(text: str) -> str:
    """Return text on one line, with all that LaTeX would interpret escaped."""
    from pylatexenc.latexencode import unicode_to_latex

    def escaped(character: str) -> str:
        is_greek = "\u0391" <= character <= "\u03c9"  # pdfLaTeX takes such letters only as symbols
        return _LATEX.get(character) or (unicode_to_latex(character) if is_greek else character)

    return "".join(map(escaped, " ".join(text.split())))


def as_latex(table: Table) -> str:
    """Return a table as LaTeX."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    columns = "".join("r" if numeric else "l" for numeric in table.numeric)
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            LATEX_RULES,
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line(table.header),
            r"\midrule",
            *map(line, table.texts),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{latex_text(f'{table.title}. {table.caption}')}}}",
            "\\end{table}\n",
        ]
    )


def markdown_text(text: str) -> str:
    """Return text on one line, with all that MLflow's or the dashboard's Markdown acts on escaped.

    MLflow's shows the backslash before `&`, `<` and `$`, so those are written as entities.
    """
    text = re.sub(r"[\\`*_\[\]|#~!]|^[-+](?= )|(?<=\.)\.", r"\\\g<0>", " ".join(text.split()))
    text = re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # it would start a list
    return _NEEDS_ENTITY.sub(lambda found: _ENTITIES.get(found[0], f"&#{ord(found[0])};"), text)


def as_markdown(table: Table) -> str:
    """Return a table as Markdown, without its title."""
    rule = ["--:" if numeric else "---" for numeric in table.numeric]
    rows = [[markdown_text(cell) for cell in row] for row in [table.header, *table.texts]]
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], rule, *rows[1:]])


def listed(parts: Sequence[str]) -> str:
    """Return one or more names as a sentence lists them: `a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def interval_text(interval: tuple[float, float]) -> str:
    """Return the interval of a gain, for a sentence."""
    low, high = interval
    return f"95% interval {low:+.3f} to {high:+.3f}"
