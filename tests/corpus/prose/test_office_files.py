"""Word, OpenDocument and RTF files give the text that their reader sees in the body."""

import pytest

from ctxopt.corpus.prose import Unreadable
from document_files import documents, docx, paragraphs, word_run, zipped


def test_word_joins_runs_and_accepts_changes():
    body = f"""
    <w:p><w:pPr><w:pStyle w:val="Verzeichnis1"/></w:pPr>{word_run("Inhalt 3")}</w:p>
    <w:p>{word_run("Die Brü")}
      {word_run("cke ")}<w:del><w:r><w:delText>fiel</w:delText></w:r></w:del>
      <w:ins>{word_run("hält")}</w:ins><w:r><w:tab/><w:instrText>HYPERLINK x</w:instrText></w:r>
      <w:r><w:rPr><w:vanish/></w:rPr><w:t>geheim</w:t></w:r>
      <w:r><w:txbxContent><w:p>{word_run("Kasten")}</w:p></w:txbxContent>
      <w:Fallback><w:p>{word_run("Kasten")}</w:p></w:Fallback></w:r>
      <w:hyperlink><w:r><w:t>S</w:t><w:noBreakHyphen/><w:t>Bahnen.</w:t></w:r></w:hyperlink></w:p>
    <w:p><w:pPr><w:pStyle w:val="SourceCode"/></w:pPr>{word_run("x = 1")}</w:p>
    <w:tbl><w:tr><w:tc><w:p>{word_run("Stahl")}</w:p></w:tc>
    <w:tc><w:sdt><w:p>{word_run("Stein")}</w:p></w:sdt></w:tc></w:tr></w:tbl>"""
    data = docx(
        body,
        styles='<w:style w:styleId="Verzeichnis1"><w:name w:val="toc 1"/></w:style>',
        footnotes=f"<w:footnote><w:p>{word_run('Seit Mai.')}</w:p></w:footnote>",
        header1=f"<w:p>{word_run('Entwurf')}</w:p>",
    )
    expected = ["Die Brücke hält S-Bahnen.", "Stahl", "Stein", "Kasten", "Seit Mai."]
    assert paragraphs("a.docx", data) == expected


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(99), "old format, so save it as .docx"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
        ("a.docx", docx("<w:p/>")[:-30], "is damaged"),
        ("a.docx", docx("<w:p><w:r><w:drawing/></w:r></w:p>"), "may be scanned"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "is encrypted"),
    ],
    ids=["old", "encrypted", "cut", "pictures", "encrypted odt"],
)
def test_an_office_file_that_gives_no_text_says_why(name, data, reason):
    with pytest.raises(Unreadable, match=reason):
        documents(name, data)


def test_opendocument_puts_notes_after_the_body():
    content = """<?xml version="1.0"?><office:document xmlns:office="o" xmlns:text="t"><office:body>
    <text:tracked-changes><text:p>Rayé</text:p></text:tracked-changes><text:h>Le four</text:h>
    <text:p>Il<text:s/>chauffe<text:note><text:note-citation>i</text:note-citation><text:note-body>
    <text:p>Au bois.</text:p></text:note-body></text:note> vi<text:span>te</text:span>.</text:p>
    </office:body></office:document>"""
    expected = ["Le four", "Il chauffe vite.", "Au bois."]
    assert paragraphs("a.odt", zipped({"content.xml": content})) == expected
    assert paragraphs("a.fodt", content) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            rb"\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}}{\colortbl;\red0;}{\header Draft\par}"
            rb"{\info{\author Us}}\f0 A na\'efve {\b cook}\line stirs.\par He\rquote s slow.",
            ["A naïve cook stirs.", "He’s slow."],
        ),
        (rb"\ansicpg1251 \'d1\'ed\'e5\'e3 " + "идёт".encode("cp1251"), ["Снег идёт"]),
        (
            rb"\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset128 Mincho;}}\f0 \'e9 \f1\'90\'ec",
            ["é 川"],
        ),
        (rb"\uc1 \u955?\u-10180?\u-8398? sun", ["λ🌲 sun"]),
        (rb"\trowd\cellx9 oak\cell ash\cell\row C:\\field", ["oak", "ash", "C:\\field"]),
        (
            rb' See {\field{\*\fldinst{HYPERLINK "a.html"}}{\fldrslt{\ul the map}}}.'
            rb"{\pict " + b"0a1b" * 99 + b"}",
            ["See the map."],
        ),
    ],
    ids=["western", "code page", "font's character set", "unicode", "table", "link and picture"],
)
def test_rtf(source, expected):
    assert paragraphs("a.rtf", rb"{\rtf1\ansi" + source + b"}") == expected
