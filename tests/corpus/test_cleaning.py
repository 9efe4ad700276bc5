"""Text as it is saved gives the words of the same text typed cleanly."""

import csv
import io
import random
import textwrap

import pytest

from ctxopt.corpus import chunks
from ctxopt.corpus.documents import read_documents
from ctxopt.corpus.notes import reading_notes
from ctxopt.corpus.settings import Reading
from helpers import encode, sentences, write

ENGLISH = [
    "The beekeeper opened the first hive at noon, when most of the foragers were away in the "
    "clover. She lifted each frame to the light and looked for the queen. Nothing seemed amiss, so "
    "she closed the lid and wrote the date in her notebook.",
    "By August the boxes were too heavy for one person to carry. A neighbour came with a barrow, "
    "and together they brought the honey down to the kitchen before the wasps had found it.",
]
GERMAN = [
    "Die Imkerin öffnete den ersten Stock am Mittag, als die meisten Bienen im Klee waren. Sie "
    "hob jede Wabe ans Licht und suchte nach der Königin. Im August waren die Kästen so schwer, "
    "dass ein Nachbar mit der Schubkarre kommen musste."
]
RUSSIAN = [
    "Пасечник открыл первый улей в полдень, когда пчёлы улетели на луг. Он поднял каждую рамку "
    "к свету и долго искал матку. В августе ящики стали такими тяжёлыми, что пришлось звать "
    "соседа с тачкой."
]
CHINESE = [
    "养蜂人在中午打开了第一个蜂箱、那时大部分蜜蜂都在田野里采蜜。"
    "她把每一个巢框举到阳光下面仔细地寻找蜂王。"
    "到了八月箱子已经重得一个人搬不动了。邻居推着小车过来帮忙把蜂蜜运回厨房。"
]
JAPANESE = [
    "養蜂家は昼ごろに最初の巣箱を開けて、ひとつずつ枠を光にかざしました。"
    "女王蜂はなかなか見つかりませんでしたが、働き蜂はみんな元気でした。"
    "八月になると箱が重くなったので、隣の人が手押し車で手伝いに来ました。"
]


def wrapped(paragraphs, width, between="\n\n", **options):
    return between.join(textwrap.fill(each, width, **options) for each in paragraphs) + "\n"


@pytest.mark.parametrize(
    ("paragraphs", "saved"),
    [
        *((ENGLISH, wrapped(ENGLISH, width)) for width in (40, 72, 120)),
        (ENGLISH, wrapped(ENGLISH, 60, "\n", initial_indent="    ")),
        (ENGLISH, wrapped(ENGLISH, 60).replace("\n", "\r\n").rstrip()),
        (ENGLISH, wrapped(ENGLISH, 60).replace("\n", "\n\n12\n\n\f", 1)),
        (GERMAN, wrapped(GERMAN, 50)),
        (RUSSIAN, wrapped(RUSSIAN, 50)),
        (CHINESE, wrapped(CHINESE, 19)),
        (JAPANESE, wrapped(JAPANESE, 21)),
    ],
    ids=range(10),
)
def test_wrapped_lines_are_joined(paragraphs, saved):
    assert sentences(saved) == sentences("\n".join(paragraphs))
    assert sentences(saved, clean=False) != sentences(saved)


def test_headings_and_items_keep_their_lines_in_wrapped_text():
    text = f"Bees\n====\n{wrapped(ENGLISH, 60)}\n- smoke\n- a veil\n"
    assert sentences(text) == sentences("\n".join(["Bees", *ENGLISH, "- smoke", "- a veil"]))


RULED_ROWS = """\
    +--------------------------+
    |Tool     |What it is for  |
    |---------+----------------|
    |smoker   |calms the bees  |
    |         |of a hive       |
    |---------+----------------|
    |veil     |covers the face |
    +--------------------------+
"""
BOXED_LINES = """\
┌────────┬──────────────────────────┐
│ Tool   │ What it is for           │
╞════════╪══════════════════════════╡
│ smoker │ calms the bees of a hive │
│ veil   │ covers the face          │
└────────┴──────────────────────────┘
"""
MARKDOWN_RULE = """\
| Tool | What it is for |
| :--- | --- |
| smoker | calms the bees of a hive |
| veil | covers the face |
"""
TABLES = {"ruled": RULED_ROWS, "boxed": BOXED_LINES, "markdown": MARKDOWN_RULE}
CELLS = ["Tool", "What it is for", "smoker", "calms the bees of a hive", "veil", "covers the face"]


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("around", [wrapped(ENGLISH, 60), ""], ids=["in wrapped text", "alone"])
def test_a_drawn_table_gives_its_cells(table, line_end, around):
    saved = f"{around}\n{table}{around}".rstrip().replace("\n", line_end)
    paragraphs = ENGLISH if around else []
    assert sentences(saved) == sentences("\n".join([*paragraphs, *CELLS, *paragraphs]))


def test_bars_stay_where_no_rule_makes_them_a_table():
    text = "|x| is at most |y|\n|y| is at most |z|\nso +-- is no rule"
    assert sentences(text) == sentences(text, clean=False)


def test_a_paragraph_is_joined_across_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 70_001)
    assert sentences(wrapped(ENGLISH * 400, 60)) == sentences("\n".join(ENGLISH * 400))


def random_lines(fewest, most, ending=""):
    draw, words = random.Random(0), " ".join(ENGLISH).lower().replace(".", "").split()
    return [" ".join(draw.choices(words, k=draw.randint(fewest, most))) + ending for _ in range(60)]


LINES = {
    "sentences": random_lines(10, 12, "."),
    "without stops": random_lines(10, 11),
    "some with stops": [line + "." * (n % 2) for n, line in enumerate(random_lines(10, 11))],
    "reviews": [f"so good. {line}" for line in random_lines(2, 25)],
    "snippets": [f"{line.capitalize()}. {line}"[:70] for line in random_lines(10, 12)],
    "a log": [f"worker said hello. {line}" for line in random_lines(9, 9)],
    "verse": [line.capitalize() + ",,,."[n % 4] for n, line in enumerate(random_lines(8, 8))],
    "headlines in Chinese": [CHINESE[0].replace("。", "")[n : n + 20] for n in range(30)],
    "repeats": ENGLISH * 5,
}


@pytest.mark.parametrize("kind", LINES)
def test_text_with_a_sentence_or_a_document_on_each_line_stays(kind):
    text = "\n".join(LINES[kind])
    assert sentences(text) == sentences(text, clean=False)
    assert [each.text for each in read_documents(["a.txt"], Reading())] == LINES[kind]


@pytest.mark.parametrize("settings", [{"tokenise": False}, {"version": 2, "language": "en"}])
def test_nothing_is_mended_without_tokenising_or_for_an_older_study(settings):
    text = wrapped(ENGLISH, 60) + "R&amp;B<br>cafÃ©"
    assert sentences(text, **settings) == sentences(text, clean=False, **settings)


@pytest.mark.parametrize(
    ("language", "broken", "whole"),
    [
        (None, "impor-\ntant", "important"),
        (None, "impor-\n\n7\n\ftant", "important"),
        (None, "long-\nlived", "long-lived"),
        ("en", "Anglo-\nSaxon", "Anglo-Saxon"),
        ("en", "12-\nyear", "12-year"),
        ("en", "qua\u00ad\nzzle", "quazzle"),
        ("en", "pre-\nand post-war", "pre- and post-war"),
        ("en", "bee-\nline, a bee-line", "bee-line, a bee-line"),
        ("de", "Honig-\nschleuder", "Honigschleuder"),
        ("de", "Ein-\nund Ausflug", "Ein- und Ausflug"),
        ("fr", "par-\ntie", "partie"),
        ("fr", "grand-\nmère, une grand-mère", "grand-mère, une grand-mère"),
    ],
)
def test_a_hyphen_at_a_lines_end_goes_only_if_it_parts_a_word(language, broken, whole):
    text = wrapped(ENGLISH, 60) + "\nAnd that was all that the keeper had to say of the {} one."
    expected = sentences(text.format(whole), language=language)
    assert sentences(text.format(broken), language=language) == expected


def book(text, title):
    return (
        f"The Project Gutenberg EBook of {title}\n\nLanguage: any\n\n"
        f"*** START OF THIS PROJECT GUTENBERG EBOOK {title} ***\n\nProduced by volunteers\n\n"
        f"{text}\nEnd of the Project Gutenberg EBook of {title}\n\n"
        f"***END OF THE PROJECT GUTENBERG EBOOK {title}***\n\n" + "Terms of use.\n" * 900
    )


@pytest.mark.parametrize("chunk_size", [2**21, 40_000])
def test_only_the_books_of_project_gutenberg_are_read(chunk_size, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SIZE", chunk_size)
    texts = ["\n".join(GERMAN * 140) + "\n", "\n".join(ENGLISH) + "\n"]
    saved = book(texts[0], "BIENEN") + book(texts[1], "BEES\nAND HONEY")
    assert sentences(saved) == sentences("".join(texts))
    assert "2 books cut from Project Gutenberg's" in reading_notes(encode(saved))[0]


def test_a_book_in_html_loses_its_boilerplate_too():
    page = "".join(f"<p>{each}</p>" for each in book(GERMAN[0] + "\n", "B").split("\n\n"))
    assert sentences(page, name="a.html") == sentences(GERMAN[0])


def cell_text(cell):
    table = io.StringIO()
    csv.writer(table).writerows([["id", "text"], [1, cell]])
    (document,) = read_documents([write("a.csv", table.getvalue())], Reading(text_column="text"))
    return document.text


@pytest.mark.parametrize(
    ("saved", "meant"),
    [
        (r"Gut.\n\nnie wieder\r\nEnde", "Gut.\n\nnie wieder\n\nEnde"),
        (r"caf\u00e9 \"noir\" \ud83d\ude00", 'café "noir" \U0001f600'),
        ("Q&amp;A &#233;t&eacute; &amp;quot;", 'Q&A été "'),
        ('<p>A <a href="x?a=1&b">li</a>nk<br/>here</p>', "\nA link\nhere\n"),
        ("&lt;b&gt;bold&lt;/b&gt;<script>go()</script>", "bold "),
        ("trÃ¨s Ã©lÃ©gant, itâ€™s ﬁne", "très élégant, it\u2019s fine"),
        ("Привет, мир".encode().decode("cp1251"), "Привет, мир"),
        (wrapped(GERMAN, 50).strip(), GERMAN[0]),
    ],
)
def test_a_cell_is_mended(saved, meant):
    assert cell_text(saved) == meant


@pytest.mark.parametrize(
    "text",
    [
        r"Open C:\new\notes or \\host\names.",
        r"Let $\nu \times \rho \neq 0$.",
        "<s> an <unk> in vector<int> </s>, if a<b and c>d",
        "AT&T; R&D; x&notes; ?a=1&copy=2",
        "»Ich weiß«, sagte er. NÃO É «ISSO»",
    ],
)
def test_what_only_looks_saved_so_stays(text):
    assert cell_text(text) == text


@pytest.mark.parametrize(
    ("text", "old"),
    [("“Déjà” à l'été", "cp1252"), ("Пчёлы и мёд", "koi8-r"), ("蜂蜜を運ぶ", "shift_jis")],
)
def test_old_files_are_read_in_the_named_encoding_and_new_ones_in_their_own(text, old):
    for encoding in (old, "utf-8", "utf-16"):
        write(f"texts/{encoding}.txt", text.encode(encoding))
    assert [each.text for each in read_documents(["texts"], Reading(encoding=old))] == [text] * 3
