"""A document's format is told rightly, and no document makes its reader do harm."""

import random
import socket
from contextlib import suppress

import pytest

from ctxopt.corpus.prose import PROSE_FORMATS, Unreadable, archives, prose_format, refusals
from document_files import documents, docx, pdf, pdf_line, word_run
from helpers import ROOT


@pytest.mark.parametrize(
    ("name", "head", "expected"),
    [
        ("a.txt", b"%PDF-1.7", "pdf"),
        ("a.doc", b"{\\rtf1", "rtf"),
        ("a.doc", b"<html xmlns:o='x'>", "html"),
        ("a.pdf", b"\xef\xbb\xbf\n<!-- saved --><!DOCTYPE html>", "html"),
        ("a.xml", b"<?xml version='1.0'?><html>", "html"),
        ("A.MD", b"<p align=center>", "markdown"),
        ("a.rst.txt", b"Title", "rst"),
        ("paper", b"% draft\n\\documentclass{book}", "latex"),
        ("17.", b"Message-ID: <1>\nFrom: a@example.org\n\nHello", "mail"),
        ("a.txt", b"From: the hills\nSubject: sheep\n\nThey graze.", None),
        ("a.txt", b"<unk> runs <s>", None),
        ("a.doc", b"Plain words.", None),
        ("wiki_00", b'<doc id="1" url="x" title="A">\nA', None),
        ("a.xml", b"<?xml version='1.0'?>\n<s>\nThe\tDT\nend\tNN\nis\tVB\n</s>", None),
        ("a.csv", b"<html>,1", None),
        ("a.svg", b"<?xml version='1.0'?><svg>", None),
        ("a.zip", b"PK\x03\x04", None),
        ("a.xls", b"\xd0\xcf\x11\xe0", None),
    ],
)
def test_a_format_is_told_by_content_and_then_by_name(name, head, expected):
    assert prose_format(name, head) == expected


REACHING_OUT = {
    "entity.xml": '<!DOCTYPE p SYSTEM "{url}" [<!ENTITY a SYSTEM "file://{path}">'
    '<!ENTITY b SYSTEM "{url}">]><p>Kept&a;&b;</p>',
    "parameter.xml": '<!DOCTYPE p [<!ENTITY % a SYSTEM "{url}"> %a;]><p>Kept</p>',
    "include.xml": '<p xmlns:x="http://www.w3.org/2001/XInclude">Kept'
    '<x:include parse="text" href="{path}"/></p>',
    "a.html": '<link rel="stylesheet" href="{url}"><iframe src="{path}"></iframe>Kept',
    "a.rst": "Kept\n\n.. include:: {path}\n\n.. raw:: html\n   :url: {url}\n\n"
    ".. csv-table::\n   :file: {path}\n\n- .. include:: {path}\n\n- .. csv-table::\n"
    "     :url: {url}\n",
    "a.tex": "Kept \\input{{{path}}} \\include{{{path}}} \\lstinputlisting{{{path}}}",
}


@pytest.mark.parametrize("name", REACHING_OUT)
def test_no_other_file_is_read_and_no_connection_is_made(name, tmp_path):
    path = tmp_path / "other.tex"
    path.write_text("Private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        assert documents(name, REACHING_OUT[name].format(path=path, url=url)) == ["Kept"]
        with pytest.raises(BlockingIOError):
            server.accept()


def test_entities_and_macros_do_not_multiply():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    bomb = f'<!DOCTYPE p [<!ENTITY e0 "ha">{entities}]><p>Kept&e12;</p>'
    assert documents("a.xml", bomb) == ["Kept"]
    with pytest.raises(Unreadable, match="entities expand"):
        documents("a.xml", f'<!DOCTYPE p [<!ENTITY e "{"a" * 99}">]><p>{"&e;" * 20_000}</p>')
    assert documents("a.tex", r"\def\a{\a\a}Kept\a") == ["Kept"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", "<div>" * 2100 + "a"),
        ("a.xml", "<a>" * 2100 + "a" + "</a>" * 2100),
        ("a.md", ">" * 101 + " a"),
        ("a.tex", "{" * 2000),
        ("a.rst", "- " * 2000 + "a"),
        ("a.ipynb", "[" * 100_000),
    ],
    ids=lambda value: value[:7],
)
def test_deep_nesting_is_refused(name, source):
    with pytest.raises(Unreadable, match="nested too deeply"):
        documents(name, source)


def test_what_is_too_large_is_refused_before_it_is_parsed(monkeypatch):
    with pytest.raises(Unreadable, match="over 20 MB of markup"):
        documents("a.rst", bytes(20 * 10**6 + 1))
    monkeypatch.setattr(archives, "MAX_DOCUMENT_BYTES", 10**6)
    with pytest.raises(Unreadable, match="it unpacks to over 1 MB"):
        documents("a.docx", docx(" " * 600_000, footnotes=" " * 600_000))
    monkeypatch.setattr("ctxopt.corpus.prose.pdf.MAX_PAGES", 2)
    with pytest.raises(Unreadable, match="it has over 2 pages"):
        documents("a.pdf", pdf("", "", ""))


def test_the_manual_has_the_limits():
    manual = (ROOT / "docs/limits.md").read_text()
    sizes = (refusals.MAX_DOCUMENT_BYTES, refusals.MAX_MARKUP_BYTES, refusals.MAX_SOURCE_BYTES)
    assert all(f" {size // 10**6} MB" in manual for size in sizes)
    assert f"{refusals.MAX_PAGES:,} pages" in manual


@pytest.mark.parametrize("format", PROSE_FORMATS)
def test_any_bytes_give_text_or_a_reason_and_print_nothing(format, capfd, caplog):
    draw = random.Random(0)
    samples = [
        pdf(pdf_line("Rain", 700)),
        docx(f"<w:p>{word_run('Rain')}</w:p>"),
        b"{\\rtf1 \\u9999999 \\textbf \\begin{a} $ `b <p>c</q> &#0; \\end{b}}\n.. x::\n= =\n",
        b"[Script Info]\n[V4+ Styles]\n[Events]\nDialogue: x\n1\n00:00:01,000 --> 00:00:02,000\na",
    ]
    for sample in [b"", *samples * 5]:
        data = bytes(draw.randrange(128) if draw.random() < 0.01 else byte for byte in sample)
        with suppress(Unreadable):
            assert all(text.encode() for text in PROSE_FORMATS[format].read(data, "utf-8"))
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")
