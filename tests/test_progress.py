import pytest

from ctxopt.progress import duration_text


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(45, "45 s"), (90, "90 s"), (150, "150 s"), (180, "3 min"), (600, "10 min"), (9000, "2.5 h")],
)
def test_a_usual_budget_is_shown_as_it_is(seconds, text):
    assert duration_text(seconds) == text
