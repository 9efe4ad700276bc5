import pytest

from ctxopt.reporting.figures import _label

SOURCE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NAMES = [f"whole:{SOURCE}", f"pretrained:{SOURCE}", f"pretrained:{SOURCE} layers=last", "bow"]


@pytest.mark.parametrize(("rows", "lines"), [(4, 3), (6, 3), (9, 2), (12, 1), (30, 1)])
def test_long_names_of_baselines_fit_their_rows_and_stay_distinct(rows, lines):
    labels = [_label(name, rows) for name in NAMES]
    assert max(label.count("<br>") + 1 for label in labels) <= lines
    assert len(set(labels)) == len(NAMES)
    assert labels[2].replace("<br>", "").endswith("=last")
    assert labels[3] == "bow"
