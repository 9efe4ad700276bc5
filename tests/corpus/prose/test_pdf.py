"""A PDF gives its running text, with a blank line between paragraphs."""

import pytest

from ctxopt.corpus.prose import Unreadable
from document_files import documents, pdf, pdf_line, pdf_lines

BODIES = [
    ["Le canal traverse la plaine et rejoint le fleu-", "ve après avoir longé pendant des heures"],
    ["les champs de blé que les éclusiers aiment", "regarder quand les péniches se font rares"],
    ["et que le vent tombe sur les peupliers du", "chemin de halage, vers la fin de la journée."],
]


@pytest.mark.parametrize(
    "margins",
    [
        lambda n: pdf_line("Guide du canal", 760) + pdf_line(f"- {n} -", 40, 300),
        lambda n: pdf_line(f"{n + 10} {['Plaine', 'Champs', 'Vent'][n - 1]}", 760),
        lambda n: pdf_line("Tous droits réservés.", 52) + pdf_line(f"Page {n} sur 3", 40),
        lambda n: pdf_line("i" * n, 40, 300),
    ],
    ids=["title and number", "changing title", "two rows", "roman"],
)
def test_a_sentence_runs_on_past_headers_and_footers(margins):
    pages = [margins(n) + pdf_lines(body) for n, body in enumerate(BODIES, 1)]
    assert documents("a", pdf(*pages)) == ["\n".join(line for body in BODIES for line in body)]


def test_headings_items_and_notes_stand_apart_and_code_and_contents_go():
    first = (
        pdf_line("Locks . . . . . . . . 2", 750)
        + pdf_line("Locks", 720, size=16)
        + pdf_lines(["A lock lifts a boat from one level of the water to", "the next."], 700)
        + pdf_line("lock --open", 670, font="Courier")
        + pdf_lines(["• Shut the gate", "• Wait for the water, which comes in through the"], 650)
        + pdf_line("Most are of oak.", 80, size=8)
    )
    second = "BT /Times 10 Tf 72 720 Td (upper sluices.) Tj /Times 6 Tf 4 Ts (1) Tj ET"
    assert documents("a.pdf", pdf(first, second))[0].split("\n\n") == [
        "Locks",
        "A lock lifts a boat from one level of the water to\nthe next.",
        "Shut the gate",
        "Wait for the water, which comes in through the\nupper sluices.",
        "Most are of oak.",
    ]


def test_columns_are_read_one_after_the_other():
    page = pdf_lines(BODIES[0]) + pdf_lines(BODIES[1], x=320)
    assert documents("a.pdf", pdf(page)) == ["\n".join(BODIES[0] + BODIES[1])]


def test_pages_that_differ_only_in_a_figure_are_no_headers():
    lines = [f"Boat {n} passed the lock." for n in range(1, 5)]
    [document] = documents("a.pdf", pdf(*(pdf_line(line, 720) for line in lines)))
    assert document.replace("\n\n", "\n").split("\n") == lines


ENCRYPTION = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (pdf("0 0 99 99 re f"), "it has no text, so it may be scanned"),
        (pdf(pdf_line("Secret", 700), trailer=ENCRYPTION), "it is encrypted"),
        (pdf(pdf_line("Cut", 700))[:60], "it is damaged"),
    ],
    ids=["scanned", "encrypted", "cut"],
)
def test_a_pdf_that_gives_no_text_says_why(data, reason):
    with pytest.raises(Unreadable, match=reason):
        documents("a.pdf", data)
