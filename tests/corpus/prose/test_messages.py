"""Mail gives what its sender wrote, and subtitles give what is said."""

from email.message import EmailMessage

import pytest

from ctxopt.corpus.prose import Unreadable
from document_files import documents, paragraphs

HEADERS = "From: a@example.org\nTo: b@example.org\nMessage-ID: <1@example.org>\n"


@pytest.mark.parametrize(
    ("subject", "text", "charset", "transfer"),
    [
        ("Crème", "La crème est prête. " * 9 + "Voilà.", "iso-8859-1", "quoted-printable"),
        ("Обед", "Суп уже готов.", "koi8-r", "base64"),
        ("昼食", "汁ができました。", "iso-2022-jp", "7bit"),
    ],
)
def test_a_mail_is_decoded_and_read_once_without_attachments(subject, text, charset, transfer):
    message = EmailMessage()
    message["Subject"] = f"Re: [cooks] {subject}"
    message.set_content(text, charset=charset, cte=transfer)
    message.add_alternative(f"<p>{text}</p>", subtype="html")
    message.add_attachment("A list of prices.", filename="prices.txt")
    assert documents("a.eml", bytes(message)) == [f"{subject}\n\n{text}"]


@pytest.mark.parametrize(
    "body",
    [
        "On 2 May 2020, a@example.org wrote:\n> Is it ripe?\n>> Soon.\n\nIt is ripe.",
        "It is ripe.\n\nAm 2. Mai um 10:15 schrieb die Gärtnerei <\na@example.org>:\n\n> Reif?",
        "It is ripe.\n-- \nThe orchard\nOpen daily",
        "It is ripe.\n\n-----Message d'origine-----\nDe : a\nObjet : b\n\nEst-ce mûr ?",
        "It is ripe.\n\nFrom: The orchard\nSent: Monday\nTo: Us\n\nIs it ripe?",
        "It is ripe.\n\n" + "_" * 40 + "\nThe growers' list\nhttp://example.org/list",
    ],
)
def test_quotations_and_signatures_are_left_out(body):
    assert documents("a.eml", f"{HEADERS}\n{body}\n") == ["It is ripe."]


def test_a_rule_or_a_colon_in_a_body_loses_nothing():
    body = (
        "Do this:\n> no\n\n--\n" + "We pick the pears on the first dry morning of the week.\n" * 20
    )
    [document] = documents("a.eml", f"{HEADERS}\n{body}")
    assert document.startswith("Do this:")
    assert document.count("pears") == 20


def test_a_mail_in_html_alone_and_one_in_several_parts():
    html = "Content-Type: text/html\n\n<p>Ripe <b>now</b>.<div class='gmail_quote'>Ripe?</div>"
    assert documents("a.eml", HEADERS + html) == ["Ripe now."]
    parts = "--b\n\nLook.\n--b\nContent-Type: image/png\n\nxx\n--b\n\nIt grew.\n--b--\n"
    mixed = f"{HEADERS}Content-Type: multipart/mixed; boundary=b\n\n{parts}"
    assert documents("a.eml", mixed) == ["Look.\n\nIt grew."]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_message_of_a_mailbox_is_a_document(line_end):
    bodies = ["One.\n\nFrom here on\n>From there.", "-----BEGIN PGP MESSAGE-----\nxx", "Tw\xf6."]
    box = "".join(f"From a Sat May  2 10:00:00 2020\n{HEADERS}\n{body}\n\n" for body in bodies)
    data = box.replace("\n", line_end).encode("latin-1")
    assert documents("Inbox", data) == ["One.\n\nFrom here on\nFrom there.", "Twö."]


def test_an_encrypted_mail_is_named():
    with pytest.raises(Unreadable, match="it is encrypted"):
        documents("a.eml", f"{HEADERS}Content-Type: application/pkcs7-mime\n\nxx")


def srt(*cues):
    return "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(cues, 1)
    )


VTT = """WEBVTT
Kind: captions

intro
00:01.000 --> 00:02.000 align:start
<v Guide>Le pont &amp; la <c.x>tour</c></v>

NOTE à revoir

suite
00:02.000 --> 00:03.000
Le pont &amp; la tour
sont<00:02.500> fermés.
"""
ASS = r"""[Script Info]
ScriptType: v4.00+

[V4+ Styles]

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,уже ушёл.
Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,проверить
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\i1}Поезд,\Nкажется,
"""


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (
            "a.srt",
            srt(
                "<i>We rowed\nall night...</i>",
                "...to the island.",
                "[wind]",
                "- Why?\n- PILOT: Fish.",
            ),
            ["We rowed all night to the island.", "Why?", "Fish."],
        ),
        ("a.txt", srt("我们走吧", "天快\n黑了"), ["我们走吧", "天快黑了"]),
        ("a.vtt", VTT, ["Le pont & la tour sont fermés."]),
        ("a.ass", ASS, ["Поезд, кажется, уже ушёл."]),
    ],
    ids=["SRT", "no full stops", "VTT", "ASS"],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_subtitles(name, source, expected, encoding):
    assert paragraphs(name, source.replace("\n", "\r\n").encode(encoding)) == expected
