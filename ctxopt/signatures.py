"""Knows files by their names and first bytes: what they are in a folder, and other formats."""

import codecs
import re
from pathlib import PurePath
from typing import Literal

HEAD_BYTES = 512  # enough for every signature
PARQUET_START = b"PAR1\x15"

_UNPACK = "Unpack it, and name what it holds."
_EXPORT = "Save its words and vectors in word2vec's format, or pass a ctxopt.Vectors in Python."
_SIGNATURES = {
    rb"PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/|word/|mimetype)": (
        "an office document. Save it as text or CSV, or a benchmark under a name in .xlsx."
    ),
    rb"\xd0\xcf\x11\xe0": "an old Office document, such as .xls. Save it as text or CSV.",
    rb"PK\x03\x04.{26}[\w/.-]*(\.npy|data\.pkl)": f"a file of NumPy or PyTorch. {_EXPORT}",
    rb"PK\x03\x04": f"a zip archive. {_UNPACK}",
    rb".{257}ustar[\0 ][0 ][0\0]": f"a tar archive. {_UNPACK}",
    rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|\x28\xb5\x2f\xfd": f"a 7z, RAR or zstd archive. {_UNPACK}",
    rb"\x1f\x8b\x08": "compressed with gzip. Unpack it, or end its name with .gz.",
    rb"BZh[1-9]1AY&SY": "compressed with bzip2. Unpack it, or end its name with .bz2.",
    rb"\xfd7zXZ\0": "compressed with xz. Unpack it, or end its name with .xz.",
    rb"%PDF-": "a PDF file. Save its text first, as pdftotext does.",
    rb"\xba\x16\x4f\x2f": (
        "a fastText model. Use the .vec file that comes with it, or load it with gensim's "
        "load_facebook_vectors and call save_word2vec_format."
    ),
    rb"\x80[\x02-\x05]": (
        "a Python pickle, as gensim's save writes. ctxopt opens none, since a pickle can run code. "
        "If you trust it, load it with gensim, and call save_word2vec_format on its vectors."
    ),
    rb"\x93NUMPY": f"a NumPy array, without words. {_EXPORT}",
    rb"\x89HDF\r\n|.{5}\0\0\0\{\"": f"an HDF5 or safetensors file. {_EXPORT}",
    rb"SQLite format 3\0": "an SQLite database. Export what it holds as text.",
    PARQUET_START: (
        "a Parquet file. If it holds labelled texts, say so with --kind labels. "
        "Save other benchmarks as CSV, and vectors in word2vec's format."
    ),
    rb"version https://git-lfs": "a Git LFS pointer. Get the file itself with `git lfs pull`.",
}


def other_format(head: bytes) -> str | None:
    """Return what a file that starts so is, and what to do with it, or None if it is unknown."""
    for signature, description in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return description
    return None


Role = Literal[
    "named",  # by the user, and so read whatever it is
    "text", "data", "document", "markdown", "log",
    "readme",  # or a notice and the like, which is a document among documents
    "paperwork", "private",
    "image", "media", "font", "archive", "binary", "site", "code",
]  # fmt: skip
"""What a file is to the folder that holds it."""

# What messages call one and several.
NOT_TEXT: dict[Role, tuple[str, str]] = {
    "image": ("image", "images"),
    "media": ("sound or video file", "sound or video files"),
    "font": ("font", "fonts"),
    "archive": ("archive", "archives"),
    "binary": ("binary file", "binary files"),
    "site": ("script or style file of a site", "scripts and style files of a site"),
    "code": ("file of code", "files of code"),
}
_SUFFIXES: dict[Role, str] = {
    "data": "csv tsv json jsonl ndjson parquet parq pq xlsx vrt vert",
    "document": (
        "pdf docx odt html htm xhtml xml tei rst tex rtf epub ipynb eml mbox srt vtt ass ssa "
        "doc ppt pptx"  # which are named as unreadable, since they do hold text
    ),
    "markdown": "md markdown mdx",
    "text": "txt text",
    "log": "log",
    "image": "png jpg jpeg gif svg svgz webp bmp ico icns tif tiff heic avif psd xcf xpm",
    "media": "mp3 wav flac ogg oga opus m4a aac mp4 m4v mov avi mkv webm wmv mpg mpeg",
    "font": "ttf otf ttc woff woff2 eot pfb afm",
    "archive": "zip tar tgz tbz2 txz 7z rar zst jar whl deb rpm iso dmg",
    "binary": "exe dll dylib pyc class wasm npy npz pkl safetensors doctree dvi",
    "site": "js mjs cjs css scss sass less map inv webmanifest xsl xslt xsd dtd devhelp devhelp2",
    "code": (
        "jsx ts tsx vue py pyi pyx c h cc cpp hpp cs java kt go rs rb php pl pm lua r "
        "swift sh bash bat ps1 sql yml yaml ini cfg conf cmake mk sty cls bst bib aux toc bbl "
        "diff patch po pot pem crt m4 ps eps dot ics vcf gpx kml geojson rdf ttl el supp"
    ),
}
_ROLE_OF_SUFFIX = {f".{each}": role for role, names in _SUFFIXES.items() for each in names.split()}
_PRIVATE = re.compile(r"thumbs\.db|desktop\.ini|.*\.(toml|lock|db-(lock|journal|wal|shm))")
_PAPERWORK = re.compile(
    r"(licen[cs]e|copying|notice|citation)(\.(md|rst|html|cff|bib))?|stats\.xml"
)
# How the names begin of what describes a folder.
_ABOUT = re.compile(r"(readme|licen[cs]e|copying|notice|changelog|contributing|citation)([._-].*)?")
_BUILD_FILE = re.compile(r"(gnu)?makefile(\.\w+)?|dockerfile|cmakelists\.txt|package(-lock)?\.json")
_SITE_FILE = re.compile(r"search[_-]?index\.js(on)?|sitemap\.xml|robots\.txt")
# Parallel corpora end their files' names with a language's code, as in europarl.cs.
_LANGUAGE_SUFFIXES = (".cs", ".mk", ".pl", ".sh", ".ts")
_CODE = re.compile(
    rb"^(?:#!|//|/\*)|(?:[{}]|\);)\r?$|^(?:import|using|use) .*;|\$[({]", re.MULTILINE
)
_CONTROL = re.compile("[\0-\x08\x0e-\x1a\ufffd]")
_IMAGE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a")
_DOCUMENT_START = re.compile(
    rb"%PDF-|PK\x03\x04.{26}(\[Content_T|_rels/|word/|mimetype)", re.DOTALL
)


def role_of(name: str, head: bytes) -> Role:
    """Return what a file is, by its name without `.gz` and the like, and by its first bytes."""
    name = name.lower()
    if ".conll" in name:
        return "data"
    role = _ROLE_OF_SUFFIX.get(PurePath(name).suffix)
    if name.endswith(_LANGUAGE_SUFFIXES) and not _CODE.search(head):
        role = "text"
    if _PRIVATE.fullmatch(name):
        return "private"
    if _PAPERWORK.fullmatch(name):
        return "paperwork"
    if _ABOUT.fullmatch(name) and role not in NOT_TEXT:
        is_licence = name.startswith(("licen", "copying")) and role != "document"
        is_list = name.startswith("changelog") or role == "data"
        return "paperwork" if is_licence or is_list else "readme"
    if _BUILD_FILE.fullmatch(name):
        return "code"
    if _SITE_FILE.fullmatch(name):
        return "site"
    if role in (None, "text") and _has_columns(head):
        return "data"
    return role or _role_by_content(head)


def _has_columns(head: bytes) -> bool:
    rows = [line for line in head.splitlines()[:-1] if line and not line.startswith(b"#")]
    return len(rows) > 1 and not is_binary(head) and all(b"\t" in row.strip() for row in rows)


def _role_by_content(head: bytes) -> Role:
    if head.startswith(PARQUET_START):
        return "data"
    if _DOCUMENT_START.match(head):
        return "document"
    if _IMAGE_START.match(head):
        return "image"
    if head.startswith((b"%!PS", b"#!/")):
        return "code"
    description = other_format(head) or ""
    if description.startswith("compressed"):  # text, perhaps, and reading it will say what to do
        return "text"
    if description.endswith(_UNPACK):
        return "archive"
    return "binary" if is_binary(head) else "text"


def is_binary(head: bytes) -> bool:
    """Return whether a file that starts so is text in no encoding.

    UTF-16 and UTF-32 have zero bytes too, but they decode to words without control characters.
    """
    if b"\0" not in head:
        return bool(_IMAGE_START.match(head))
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return False
    codes = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
    texts = (codecs.getincrementaldecoder(code)("replace").decode(head) for code in codes)
    return not any(re.search("[ \n]", text) and not _CONTROL.search(text) for text in texts)
