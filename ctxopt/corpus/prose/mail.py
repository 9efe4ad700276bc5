"""Reads what the sender wrote in a mail, or in each message of an mbox."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any

from ctxopt.corpus.prose.decoding import codec_of, decode
from ctxopt.corpus.prose.html import html_paragraphs, parse_html
from ctxopt.corpus.prose.paragraphs import at_blank_lines, has_words, one_line
from ctxopt.corpus.prose.refusals import Unreadable
from ctxopt.corpus.prose.trees import remove

# The module mailbox splits at every "From ", even a sentence's, and reads only files on disk.
_MESSAGE_START = re.compile(rb"^From \S.*\n(?=[!-9;-~]+:)", re.MULTILINE)
_SUBJECT_PREFIXES = re.compile(
    r"^(?:\s*(?:\[[^\]]*\]|(?:re|fwd?|aw|wg|sv|vs|antw|tr|rv|res|enc|odp|r|回复|答复|转发)"
    r"\s?[:\uff1a]))+",
    re.IGNORECASE,
)
_FIELD = r"[^\W\d_][\w -]{0,20}[:\uff1a].*\n"
# All that follows is a signature, a list's footer, a patch, or an earlier message.
_END = re.compile(
    rf"""^(?:--\ +$|--\n(?=(?:.*\n){{0,8}}+\Z)|-----BEGIN\ PGP\ SIGNATURE|diff\ --git
    |-{{4,}}\ ?next\ part|_{{20,}}\n(?=(?:.*\n){{0,8}}+\Z)
    |(?:-{{3,}}[^-\n]+-{{3,}}|_{{20,}})[ ]*\n\s*(?:{_FIELD}){{2}}
    |(?:From|Von|De|Da|Van|Från|Fra|Od|От|发件人|差出人)\s?[:\uff1a].*\n(?:{_FIELD}){{2}}
    |Sent\ from\ my\ \w+$)""",
    re.MULTILINE | re.VERBOSE,
)
_PGP_HEADER = re.compile(r"^-----BEGIN PGP SIGNED MESSAGE-----\n(?:Hash:.*\n)*", re.MULTILINE)
_QUOTED = re.compile(r"[ \t]*>(?!From )")
_DATE_OR_ADDRESS = re.compile(r"@|\d:\d\d|\d{4}")
_WROTE = re.compile(r"\b(?:wrote|writes|schrieb|écrit|escribió|scritto|schreef|skrev)\b")
_PLACEHOLDER = re.compile(r"\[(?:cid|image):[^\[\]\n]*\]|(?<=\S) ?<(?:mailto:|https?://)[^<>\s]*>")
_QUOTED_HTML = (
    "//blockquote[@type='cite'] | //*[@id='divRplyFwdMsg' or @id='appendonsend']/"
    "following-sibling::* | //*[@id='divRplyFwdMsg' or @id='Signature'] | //*["
    + " or ".join(
        f"contains(@class, '{name}')"
        for name in ("gmail_quote", "yahoo_quoted", "moz-cite-prefix", "signature")
    )
    + "]"
)


def read(data: bytes, encoding: str) -> list[str]:
    """Return each message's subject and body, with the body's lines as they were sent."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    sources = _MESSAGE_START.split(data) if data.startswith(b"From ") else [data]
    documents, refusal = [], None
    for source in filter(None, sources):
        try:
            documents.append(_prose(message_from_bytes(source, policy=policy.default), encoding))
        except Unreadable as error:  # One such message does not cost a mailbox the others.
            refusal = error
    if refusal and not documents:
        raise refusal
    return documents


def _prose(message: EmailMessage, encoding: str) -> str:
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime"):
        raise Unreadable("it is encrypted")
    body = _body(message, encoding)
    if body.lstrip().startswith("-----BEGIN PGP MESSAGE"):
        raise Unreadable("it is encrypted")
    body = _PGP_HEADER.sub("", body)
    if end := _END.search(f"{body.rstrip()}\n"):
        body = body[: end.start()]
    body = "\n".join(_unquoted(_PLACEHOLDER.sub("", body).split("\n")))
    subject = _SUBJECT_PREFIXES.sub("", str(message.get("Subject", "")))
    paragraphs = [one_line(subject), *at_blank_lines(body)]
    return "\n\n".join(paragraph.strip() for paragraph in paragraphs if has_words(paragraph))


def _body(part: Any, encoding: str) -> str:
    kind = part.get_content_type()
    if part.is_attachment():
        return ""
    if kind == "multipart/alternative":  # The plain one comes first, but may be empty.
        texts = (_body(child, encoding) for child in part.iter_parts())
        return next((text for text in texts if text.strip()), "")
    if kind.startswith("multipart/"):  # A picture may split the text in two.
        children = (child for child in part.iter_parts() if not child.get_filename())
        return "\n\n".join(_body(child, encoding) for child in children)
    if kind == "text/html":
        page = parse_html(_decoded(part, encoding))
        for element in page.xpath(_QUOTED_HTML):
            remove(element)
        return "\n\n".join(map(one_line, html_paragraphs(page)))
    if kind != "text/plain":
        return ""
    if str(part.get_param("delsp")).lower() == "yes":  # A space marks a line that goes on.
        return re.sub(r"(?m)^(?!>|-- $)(.*) \n", r"\1", _decoded(part, encoding))
    return _decoded(part, encoding)


def _decoded(part: EmailMessage, encoding: str) -> str:
    payload = part.get_payload(decode=True)
    if not isinstance(payload, bytes):
        return ""
    declared = part.get_content_charset()
    with suppress(Unreadable):
        return decode(payload, encoding, declared)
    # Old mail often declares nothing, and nobody can save one message of a mailbox anew.
    return payload.decode(codec_of(declared) or "cp1252", "replace").replace("\r\n", "\n")


def _unquoted(lines: list[str]) -> Iterator[str]:
    """Yield the lines, without quotations and the lines that introduce them."""
    kept: list[str] = []
    for line in lines:
        if not _QUOTED.match(line):
            kept.append(line.removeprefix(">"))
            continue
        while kept and not kept[-1].strip():
            kept.pop()
        if kept and kept[-1].rstrip().endswith((":", "\uff1a")):
            # A long introduction is wrapped, and its first line has the date.
            is_wrapped = len(kept) > 1 and len(kept[-1]) < 50 and re.search(r"\d:\d\d", kept[-2])
            if is_wrapped or _DATE_OR_ADDRESS.search(kept[-1]) or _WROTE.search(kept[-1]):
                del kept[-2 if is_wrapped else -1 :]
        yield from (*kept, "")
        kept = []
    yield from kept
