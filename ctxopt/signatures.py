"""Knows by their first bytes the files that people mistake for text or for vectors."""

import re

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
