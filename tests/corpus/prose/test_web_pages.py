"""HTML, Markdown, notebooks and EPUB give their prose, and nothing of their markup or menus."""

import json

import pytest

from ctxopt.corpus.prose import Unreadable
from document_files import documents, paragraphs, zipped

HTML = {
    "inline tags split no word": (
        "<style>p{color:red}</style><script>var n</script><p>The <b>wil</b>low&nbsp;ben&shy;ds"
        "\n low &amp; far.<!-- no --><p>Use <code>std::vector&lt;int&gt;</code>.<pre>x = 1</pre>",
        ["The willow bends low & far.", "Use std::vector<int>."],
    ),
    "items, cells and breaks": (
        "<h2>Tools<a href='#t'>¶</a></h2><ul><li>a rake<li>a hoe</ul><table><tr><td>oak<td>ash"
        "</table><div>one<br>line<br><br>another</div></body></html><p>After the end.",
        ["Tools", "a rake", "a hoe", "oak", "ash", "one line", "another", "After the end."],
    ),
    "navigation by tag, name and links": (
        "<header><a href='/'>Start</a> Unser Hof</header><nav>Menü</nav>"
        "<div class='cookie-banner'>Wir nutzen Kekse.</div><ul><li><a href='a'>Über uns</a> | "
        "<a href='b'>Kontakt</a></ul><div class='has-sidebar'><h1><a href='x'>Äpfel</a></h1>"
        "<p>Die <a href='e'>Ernte</a><sup><a href='#n'>[1]</a></sup> beginnt im späten Herbst, "
        "wenn die Nächte kühl werden.</div><div id='footer'>Impressum</div>",
        ["Äpfel", "Die Ernte beginnt im späten Herbst, wenn die Nächte kühl werden."],
    ),
    "the main part alone": (
        "<div>Log in now</div><main><header><h1>Weirs</h1></header><p hidden>Loading</p>"
        "<div class='section' id='the-file-menu'>It opens files.</div></main>",
        ["Weirs", "It opens files."],
    ),
    "a row of links, and a listing without pre": (
        "<p>Idiomas: <a href='a'>es</a> | <a href='b'>gl</a><p><code>a = 1<br>b = 2</code>"
        "<p>Ver <a href='a'>ríos</a> y <a href='b'>lagos</a>",
        ["Ver ríos y lagos"],
    ),
    "Japanese": (
        "<p><ruby>川<rp>(</rp><rt>かわ</rt></ruby>の水は\n冷たい。",
        ["川の水は冷たい。"],
    ),
    "a page that is all preformatted": (
        "<pre>The mill\nturns.\n\nThe <a href='x'>wheel</a> creaks.</pre>",
        ["The mill turns.", "The wheel creaks."],
    ),
    "fonts that are never closed": ("<p><font size=2><b>Rain" * 3000, ["Rain"] * 3000),
}
MARKDOWN = {
    "syntax": (
        "---\ntags: [pond]\n---\n# The *pond* {#top}\n\n[![ok](b.svg)](ci)\n\nA **heron** "
        "[waits](h.md)[^1] by\nthe ![photo](p.png)reeds.\n\n```sh\nrm x\n```\n\n    code()\n\n"
        "- [x] Pass `--max-size`\n- [Contents](#c)\n\n| fish | bird |\n|-|-|\n| carp | coot |\n\n"
        "[^1]: It is grey.\n",
        [
            *["The pond", "A heron waits by the reeds.", "Pass --max-size"],
            *["fish", "bird", "carp", "coot", "It is grey."],
        ],
    ),
    "a rule is no front matter": (
        "---\nПервая строка.\n\n---\nВторая.",
        ["Первая строка.", "Вторая."],
    ),
    "MDX": (
        "import Tabs from '@theme/Tabs';\nexport const a = {\n  b: 1}\n\n<Tabs>\n"
        '    <Tab label="x" on={() => {go()}}>\n    Le **pain** lève.\n    </Tab>\n</Tabs>\n\n'
        ":::tip\nIl <Badge n={1} />dore. {/* non */}\n:::\n",
        ["Le pain lève.", "Il dore."],
    ),
    "site generators": (
        '+++\ntitle = "x"\n+++\n!!! note ""\n    Mind the [[Gates|gate]].\n\n{{< tweet 1 >}}\n'
        "{% highlight c %}\nint a;\n{% endhighlight %}\n\n> [!NOTE]\n> See {ref}`locks <l>`.\n\n"
        "```{warning}\nIt is *deep*.\n```\n",
        ["Mind the gate.", "See locks.", "It is deep."],
    ),
    "a terminal's codes, and letters that were once misread": (
        "\x1b[32mAquí\x1b[0m\0 está el río.".encode().decode("latin-1"),
        ["Aquí está el río."],
    ),
    "formulas and prices": (
        "It costs $5 or $6.\n\n$$\n\\sum x\n$$\n\nLet $\\alpha$ grow.",
        ["It costs $5 or $6.", "Let grow."],
    ),
    "a tag that is talked about": (
        "Add a <script> tag.\n\nThen `{{ name }}` stays.",
        ["Add a script tag.", "Then {{ name }} stays."],
    ),
}


@pytest.mark.parametrize("case", HTML)
def test_html(case):
    source, expected = HTML[case]
    assert paragraphs("a.html", source) == expected


@pytest.mark.parametrize("case", MARKDOWN)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown(case, line_end):
    source, expected = MARKDOWN[case]
    assert paragraphs("a.md", source.replace("\n", line_end)) == expected


@pytest.mark.parametrize(
    ("opening", "saved_as", "users"),
    [
        ("<meta charset=windows-1251>", "cp1251", "utf-8"),
        (
            "<meta http-equiv='Content-Type' content='text/html; charset=KOI8-R'>",
            "koi8-r",
            "cp1252",
        ),
        ("<meta charset=windows-1251>", "utf-16", "utf-8"),
        ("<meta charset=utf-16>", "utf-8", "utf-8"),
        ("", "cp1251", "cp1251"),
        ("", "utf-8", "cp1251"),
    ],
)
def test_a_declared_encoding_wins_over_the_users(opening, saved_as, users):
    assert paragraphs("a.html", f"{opening}<p>Идёт снег".encode(saved_as), users) == ["Идёт снег"]


def test_an_encoding_that_nobody_names_is_not_guessed():
    with pytest.raises(Unreadable, match=r"not utf-8 text.*--encoding"):
        documents("a.md", "Идёт снег".encode("cp1251"))


def test_a_notebook_gives_its_markdown_cells():
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\n", "They *turn*."]},
        {"cell_type": "code", "source": "plot()", "outputs": [{"text": "done"}]},
        {"cell_type": "markdown", "source": "Twice a day."},
    ]
    expected = ["Tides", "They turn.", "Twice a day."]
    assert paragraphs("a.ipynb", json.dumps({"cells": cells})) == expected
    assert paragraphs("a.ipynb", json.dumps({"worksheets": [{"cells": cells}]})) == expected


def epub(**more):
    item = '<item id="{}" href="{}" media-type="application/xhtml+xml" properties="{}"/>'
    items = [("b", "a%20b.xhtml", ""), ("c", "c.xhtml", ""), ("n", "n.xhtml", "nav")]
    page = "<?xml version='1.0'?><html><head><title/><script/></head><body>{}</body></html>"
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="o/p.opf"/></container>',
        "o/p.opf": f"<package>{''.join(item.format(*each) for each in items)}"
        '<itemref idref="n"/><itemref idref="c"/><itemref idref="b"/></package>',
        "o/a b.xhtml": page.format("<p>Luego <span epub:type='pagebreak'>9</span>llovió.</p>"),
        "o/c.xhtml": page.format("<p><a id='x'/>Salió el sol.</p>"),
        "o/n.xhtml": page.format("<p>Índice</p>"),
    }
    return zipped(parts | {f"META-INF/{name}.xml": text for name, text in more.items()})


def test_an_epub_gives_its_chapters_in_reading_order():
    fonts = '<encryption><CipherReference URI="o/font.otf"/></encryption>'
    assert paragraphs("a.epub", epub(encryption=fonts)) == ["Salió el sol.", "Luego llovió."]


def test_an_epub_with_encrypted_chapters_is_named():
    with pytest.raises(Unreadable, match="it is encrypted"):
        documents("a.epub", epub(encryption='<e><CipherReference URI="o/c.xhtml"/></e>'))
