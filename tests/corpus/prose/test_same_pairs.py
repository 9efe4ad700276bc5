"""One text gives the same window pairs in whichever format it is saved."""

import textwrap
from collections import Counter

import pytest

from document_files import docx, pdf, pdf_line, pdf_lines, word_run
from helpers import pairs_of, write

TEXTS = {
    "en": [
        "Keeping bees",
        "A colony spends the winter in a tight cluster, and the workers take turns on its cold "
        "outside. When the willows flower, the first foragers leave the hive. They return with "
        "pollen, which the nurses need for the young.",
        "The keeper opens the hive on a warm afternoon in April. She looks for eggs, counts the "
        "frames of brood, and adds a box if the colony is crowded. Is the queen still laying? A "
        "patch of fresh eggs answers that question.",
        "Honey is taken in late summer, when the cells are capped. Enough must stay behind for the "
        "long months in which nothing flowers and the colony cannot fly.",
    ],
    "de": [
        "Brot backen",
        "Der Teig ruht über Nacht in einer kühlen Kammer, damit die Hefe langsam arbeiten kann. Am "
        "Morgen formt die Bäckerin runde Laibe und legt sie in bemehlte Körbe. Der Ofen ist dann "
        "schon seit zwei Stunden heiß.",
        "Nach einer Stunde klingt das Brot hohl, wenn man auf seinen Boden klopft. Die Kruste "
        "knistert beim Abkühlen, und der Duft zieht bis auf die Straße. Wer möchte da warten? Erst "
        "am Mittag wird der erste Laib angeschnitten.",
    ],
}


def wrapped(text, width):
    return "\n\n".join(textwrap.fill(paragraph, width) for paragraph in text)


def as_pdf(text):
    lines = wrapped(text, 60).split("\n")
    pages = [lines[start : start + 4] for start in range(0, len(lines), 4)]
    return pdf(
        *(
            pdf_line("A short guide", 760) + pdf_lines(page) + pdf_line(str(number), 40, 300)
            for number, page in enumerate(pages, 1)
        )
    )


SAVED = {
    "wrapped.txt": lambda text: wrapped(text, 70),
    "a.md": lambda text: "# " + wrapped(text, 80).replace(" in ", " *in* "),
    "a.html": lambda text: "<nav>Home</nav><p>" + wrapped(text, 90).replace("\n\n", "<p>"),
    "a.docx": lambda text: docx("".join(f"<w:p>{word_run(part)}</w:p>" for part in text)),
    "a.pdf": as_pdf,
    "a.rst": lambda text: wrapped(text, 79).replace(" in ", " **in** "),
    "a.tex": lambda text: wrapped(text, 79).replace(" in ", r" \emph{in} "),
}


@pytest.mark.parametrize("language", TEXTS)
def test_every_format_gives_the_pairs_of_plain_text(language):
    def pairs(name, content):
        return Counter(pairs_of([write(name, content)], "bow:5", reading__language=language))

    plain = pairs("plain.txt", "\n".join(TEXTS[language]))
    assert plain.total() > 400
    for name, save in SAVED.items():
        assert pairs(name, save(TEXTS[language])) == plain, name
