import csv
import io

from optuna_dashboard import get_note, save_note

from ctxopt.tracking.formats import Table, as_csv, as_latex
from ctxopt.tracking.tables import TABLES


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(odd):
    row = next(csv.DictReader(io.StringIO(as_csv(TABLES["results"](odd._digest())))))
    assert (row["study"], row["target"]) == ("'" + odd.name, "'+<b>V</b> 5%_")
    assert float(row["held_out"]) == odd.result().results[0].held_out
    assert as_csv(Table("", ["@a"], [[-0.5], ["-x"], [None]])) == "'@a\n-0.5\n'-x\n\"\"\n"


def test_latex_escapes_what_it_would_read_as_markup(odd):
    escaped = r"+\textless{}b\textgreater{}V\textless{}/b\textgreater{} 5\%\_ & obj+prep &"
    assert escaped in as_latex(TABLES["winners"](odd._digest()))
    assert r"{[}\textbackslash{}x\{\$\} & 1,000 \\" in as_latex(
        Table("", "ab", [[r"[\x{$}", 1000]])
    )


def test_costs_are_shares_of_all_arcs(odd):
    table = TABLES["costs"](odd._digest())
    best = dict(zip(table.header, table.rows[-1], strict=True))
    assert (best["pairs"], best["pair share"]) == (20_000, 2 / 7)


def test_the_users_part_of_the_dashboards_note_is_kept(odd):
    study = odd._record.studies["search"]
    save_note(study, get_note(study) + "Ask about prep.")
    odd.sync()
    assert get_note(study).endswith("Ask about prep.")
    assert get_note(study).count("use obj+prep") == 1
