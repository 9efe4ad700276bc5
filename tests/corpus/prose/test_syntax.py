import pytest

from ctxopt.corpus.prose import PROSE_FORMATS


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("copy [-r] FILE|URL", None),
        ("label=&lt;string&gt;", None),
        ("x &lt;- mean(y[1:3])", None),
        ("The ferry [draft]", "The ferry [draft]"),
        ("Then a = b.", "Then a = b."),
        ("What to do when the depth is &gt; 5", "What to do when the depth is > 5"),
        ("If &lt;dest&gt; is a folder, it is kept.", "If dest is a folder, it is kept."),
        ("水深が五メートル以上 (x &gt; 5) のとき", "水深が五メートル以上 (x > 5) のとき"),
    ],
)
def test_a_line_of_syntax_is_left_out_and_prose_with_a_symbol_is_not(line, kept):
    page = f"<html><p>First.</p><p>{line}</p></html>".encode()
    assert PROSE_FORMATS["html"].read(page, "utf-8") == ["\n".join(filter(None, ["First.", kept]))]
