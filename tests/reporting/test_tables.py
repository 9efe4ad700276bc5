import csv
import io

from ctxopt.reporting.formats import Table, as_csv, as_latex
from ctxopt.reporting.tables import TABLES
from helpers import summary


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(odd):
    row = next(csv.DictReader(io.StringIO(as_csv(TABLES["results"](summary(odd))))))
    assert (row["study"], row["target"]) == ("'" + odd.name, "'+<b>V</b> 5%_")
    assert float(row["held_out"]) == odd.result().results[0].held_out
    assert as_csv(Table("", ["@a"], [[-0.5], ["-x"], [None]])) == "'@a\n-0.5\n'-x\n\"\"\n"


def test_latex_escapes_what_it_would_read_as_markup(odd):
    escaped = r"+\textless{}b\textgreater{}V\textless{}/b\textgreater{} 5\%\_ & obj+prep &"
    assert escaped in as_latex(TABLES["winners"](summary(odd)))
    assert r"{[}\textbackslash{}x\{\$\} & 1,000 \\" in as_latex(
        Table("", "ab", [[r"[\x{$}", 1000]])
    )


def test_costs_are_shares_of_all_arcs(odd):
    table = TABLES["costs"](summary(odd))
    best = dict(zip(table.header, table.rows[-1], strict=True))
    assert (best["pairs"], best["pair share"]) == (20_000, 2 / 7)


def test_a_column_of_zeros_stays_where_empty_ones_go():
    table = Table("", "abcd", [["x", "", 0, None], ["", None, 0.0, 2]]).without_empty_columns()
    assert (table.header, table.rows) == (list("acd"), [["x", 0, None], ["", 0.0, 2]])
