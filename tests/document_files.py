"""Writes small PDF, Word and other zipped documents, and reads their prose."""

import io
import zipfile
from xml.sax.saxutils import escape

from ctxopt.corpus.prose import PROSE_FORMATS, prose_format

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def documents(name, content, encoding="utf-8"):
    """Return the documents of a file with this name and content."""
    data = content.encode() if isinstance(content, str) else content
    return PROSE_FORMATS[prose_format(name, data[: 2**15])].read(data, encoding)


def paragraphs(name, content, encoding="utf-8"):
    """Return the lines of a file's only document."""
    [document] = documents(name, content, encoding)
    return document.split("\n")


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def word_run(text):
    return f"<w:r><w:t>{escape(text)}</w:t></w:r>"


def docx(body, **parts):
    """Return a Word file with this XML in its body, and in further parts such as `footnotes`."""
    parts["document"] = f"<w:body>{body}</w:body>"
    return zipped(
        {
            f"word/{name}.xml": f'<w:{name} xmlns:w="{WORD}">{xml}</w:{name}>'
            for name, xml in parts.items()
        }
    )


def pdf_line(text, y, x=72, size=10, font="Times"):
    """Return the commands that print a line, in Times or Courier."""
    return f"BT /{font} {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET\n"


def pdf_lines(lines, y=720, x=72):
    """Return the commands that print lines one below another. An empty one leaves a gap."""
    return "".join(pdf_line(line, y - 12 * n, x) for n, line in enumerate(lines) if line)


def pdf(*pages, trailer=""):
    """Return a PDF file whose pages have these commands."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/{}/Encoding/WinAnsiEncoding>>"
    fonts = f"<</Font<</Times{font.format('Times-Roman')}/Courier{font.format('Courier')}>>>>"
    children = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{children}]/MediaBox[0 0 612 792]>>",
    ]
    for page in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources{fonts}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>stream\n{page}\nendstream",
        ]
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF"
    return (text + table + end).encode()
