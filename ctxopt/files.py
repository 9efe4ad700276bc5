"""Finding, reading and writing files."""

import bz2
import codecs
import glob
import gzip
import hashlib
import io
import logging
import lzma
import os
import re
import uuid
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any

from ctxopt.bzip2 import BlockReader, unpack_bzip2
from ctxopt.cache import cache_folder
from ctxopt.errors import CtxoptError
from ctxopt.signatures import HEAD_BYTES, NOT_TEXT, Role, other_format, role_of

StrPath = str | os.PathLike[str]
Paths = StrPath | Sequence[StrPath]

MAX_LINE_LENGTH = 16 * 2**20
# How the files begin in which Optuna and MLflow keep their records.
SQLITE_START, JOURNAL_START = b"SQLite format 3\0", b'{"op_code"'
_PACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    # Without a name, gzip would store the draft's, and `gunzip -N` would unpack to that.
    ".gz": lambda file: gzip.GzipFile("", "wb", fileobj=file),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
}
_XZ_BLOCK_BYTES = 2**17
_MAX_NAMED_FILES = 5
# What Sphinx builds beside its pages. `_sources` has each page once more, as it was typed.
_SPHINX_PARTS = re.compile(r"_sources|_static|_modules|(genindex.*|search|py-modindex)\.html")

_log = logging.getLogger("ctxopt")


def as_paths(paths: Paths) -> list[StrPath]:
    """Return one path or several as a list."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


class FoundFiles(list[Path]):
    """The files to read, with what else their folders hold."""

    def __init__(self) -> None:
        super().__init__()
        self.candidates: list[Path] = []  # these and the skipped files, in order
        self.skipped: dict[Path, Role] = {}

    @property
    def skipped_note(self) -> str | None:
        """One line on what was skipped."""
        kinds = Counter(role for role in self.skipped.values() if role in NOT_TEXT)
        others = [path.name for path, role in self.skipped.items() if role not in NOT_TEXT]
        sentences = []
        if kinds:
            counts = ", ".join(
                counted(count, *NOT_TEXT[kind]) for kind, count in kinds.most_common()
            )
            files = counted(kinds.total(), "file that is", "files that are")
            sentences.append(f"Skipped {files} not text: {counts}.")
        if others:
            rest = len(others) - _MAX_NAMED_FILES
            names = ", ".join(others[:_MAX_NAMED_FILES]) + (f" and {rest:,} more" * (rest > 0))
            sentences.append(f"Left out as no part of the data: {names}.")
        return " ".join(sentences) or None


def counted(count: int, one: str, several: str | None = None) -> str:
    """Return a number with its noun, such as `1 image` or `1,200 images`."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def find_files(
    paths: Iterable[StrPath], *, quietly: bool = False, markdown: bool | None = None
) -> list[Path]:
    """Return the result of `survey_files`, and log what it skips unless `quietly`."""
    found = survey_files(paths, markdown)
    if found.skipped and not quietly:
        _log.info("%s", found.skipped_note)
    return found


def survey_files(paths: Iterable[StrPath], markdown: bool | None = None) -> FoundFiles:
    """Expand files, folders and globs, in the order given and then by name, each file once.

    A folder's Markdown is taken unless it only describes a data set. `markdown` settles that
    either way.
    """
    found = FoundFiles()
    taken: dict[Path, Path] = {}
    candidates: dict[Path, Path] = {}
    for given in paths:
        roles = _expand(Path(os.path.expanduser(given)))
        if not roles:
            raise CtxoptError(f"There is no file or folder {os.fspath(given)!r}, or it is empty.")
        wanted = _wanted_roles(roles, markdown)
        for path, role in roles.items():
            real = path.resolve()
            if role != "private":
                candidates.setdefault(real, path)
            if role in wanted:
                taken.setdefault(real, path)
            else:
                found.skipped[path] = role
        if wanted.isdisjoint(roles.values()):
            raise CtxoptError(
                f"There are no data files in {os.fspath(given)}. {found.skipped_note} "
                "A glob can name them."
            )
    found += taken.values()
    found.candidates += candidates.values()
    for path in found:  # one path may name what another skips
        found.skipped.pop(path, None)
    return found


def _wanted_roles(roles: Mapping[Path, Role], markdown: bool | None) -> set[Role]:
    """Return which of a folder's files are read. That depends on what most of it is."""
    counts = Counter(roles.values())

    def size(*of: Role) -> int:
        return sum(path.stat().st_size for path, role in roles.items() if role in of)

    wanted: set[Role] = {"named", "text", "data", "document"}
    documents = counts["markdown"] + counts["document"]
    if not documents and not counts["data"] and counts["code"] > counts["text"]:
        wanted.add("code")
    if not counts["data"]:
        wanted.add("log")
    is_of_documents = documents > counts["data"] or (
        documents and size("markdown", "document") > size("data")
    )
    if markdown or (markdown is None and is_of_documents):
        wanted.add("markdown")
    is_alone = wanted.isdisjoint(counts)
    if markdown is not False and (is_of_documents or is_alone):
        wanted.add("readme")
    return wanted


def _expand(path: Path) -> dict[Path, Role]:
    """Return what a path or a glob stands for, and what each entry is."""
    roles: dict[Path, Role] = {}
    seen_folders: set[Path] = set()  # links can lead in a circle

    def add(entry: Path, is_named: bool, is_generated: bool = False) -> None:
        if not is_named and _is_private(entry):
            roles[entry] = "private"
        elif entry.is_dir():
            if entry.resolve() not in seen_folders:
                seen_folders.add(entry.resolve())
                is_sphinx = (entry / "searchindex.js").exists()
                for child in sorted(entry.iterdir()):
                    is_part = is_sphinx and _SPHINX_PARTS.fullmatch(child.name) is not None
                    add(child, False, is_generated or is_part or child.name == "node_modules")
        elif is_named:
            roles[entry] = "named"
        else:
            role = _role(entry)
            is_text = role != "private" and (role == "code" or role not in NOT_TEXT)
            roles[entry] = "site" if is_generated and is_text else role

    if path.exists():
        add(path, is_named=True)
    else:
        for match in sorted(glob.glob(str(path), recursive=True)):
            add(Path(match), is_named=path.name not in ("*", "**"))
    return roles


def _is_private(entry: Path) -> bool:
    """Return whether an entry of a folder is hidden, ctxopt's own, or no file at all."""
    if entry.name.startswith((".", "__MACOSX", "~$")):  # Word marks its open files with ~$
        return True
    if entry.is_dir():
        is_ours = entry.name == "mlruns" or (entry / "ctxopt.json").exists()  # which a model has
        return is_ours or entry.resolve() == cache_folder().resolve()
    return not entry.is_file()  # reading a pipe would wait for ever


def _stored_head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)
    except OSError:  # which reading it will report
        return b""


def _is_source_of_page(path: Path) -> bool:
    """Return whether AsciiDoc made a page beside a file, which has its text without the markup."""
    if path.suffix not in (".txt", ".adoc", ".asciidoc"):
        return False
    page = path.with_suffix(".html")
    return page.is_file() and b'name="generator" content="asciidoc' in _stored_head(page).lower()


def _role(path: Path) -> Role:
    head = _stored_head(path)
    if head.startswith((SQLITE_START, JOURNAL_START)):
        return "private"
    if _is_source_of_page(path):
        return "paperwork"
    plain = plain_name(path)
    return role_of(plain.name, head if plain == path else b"")


def is_storage(path: Path) -> bool:
    """Return whether a file is a database or a journal, as Optuna and MLflow keep."""
    return path.is_file() and (starts_with(path, SQLITE_START) or starts_with(path, JOURNAL_START))


def plain_name(path: Path) -> Path:
    """Return the path without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in _PACKERS else path


def file_names(named: Sequence[StrPath], files: Sequence[Path]) -> dict[Path, str]:
    """Return each file's path under the folder that all the named paths share."""
    paths = [os.path.abspath(os.path.expanduser(path)) for path in named]
    absolute = [os.path.abspath(file) for file in files]
    folders = [*filter(os.path.isdir, paths), *map(os.path.dirname, absolute)]
    root = os.path.commonpath(folders)
    return {
        file: Path(path).relative_to(root).as_posix()
        for file, path in zip(files, absolute, strict=True)
    }


def fingerprint(path: Path) -> str:
    """Return the SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def starts_with(path: Path, start: bytes) -> bool:
    """Return whether a file's first bytes are these."""
    with path.open("rb") as file:
        return file.read(len(start)) == start


@contextmanager
def reading(
    path: Path, encoding: str | None = None, errors: str | None = None
) -> Iterator[IO[Any]]:
    """Open a plain or compressed file as text, or as bytes if no encoding is given."""
    codec = "utf-8-sig" if encoding and codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with path.open("rb") as stored, _unpacked(stored, path.suffix.lower()) as file:
            yield io.TextIOWrapper(file, codec, errors) if encoding else file
    except UnicodeError as error:
        raise _not_text(path, encoding or "utf-8", error) from None
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        raise CtxoptError(f"{path} cannot be read: {_reason(error)}.") from None


def _unpacked(file: IO[bytes], suffix: str) -> Any:
    """Return the content of all of a file's streams. Only zeros may stand between or after them."""
    if suffix == ".gz":
        return gzip.open(file)
    if unpack := {".bz2": unpack_bzip2, ".xz": _unpack_xz}.get(suffix):
        return io.BufferedReader(BlockReader(unpack(file)))
    return file


def _unpack_xz(archive: IO[bytes]) -> Iterator[bytes]:
    """Yield an archive's content. `lzma.open` ends in silence at padding or a damaged stream."""
    stream, packed = lzma.LZMADecompressor(), b""
    while True:
        if stream.needs_input and not (packed := packed or archive.read(_XZ_BLOCK_BYTES)):
            raise EOFError("it ends early")
        yield stream.decompress(packed, _XZ_BLOCK_BYTES)
        packed = b""
        if stream.eof:
            rest = chain([stream.unused_data], iter(lambda: archive.read(_XZ_BLOCK_BYTES), b""))
            if not (packed := next(filter(None, (block.lstrip(b"\0") for block in rest)), b"")):
                return
            stream = lzma.LZMADecompressor()


def read_head(path: Path, size: int) -> bytes:
    """Return a file's first bytes, unpacked. A pipe gives none, since they would be lost."""
    if _is_special(path):
        return b""
    with reading(path) as file:
        return bytes(file.read(size))


def _not_text(path: Path, encoding: str, error: UnicodeError) -> CtxoptError:
    if description := other_format(read_head(path, HEAD_BYTES)):
        return CtxoptError(f"{path} is {description}")
    return CtxoptError(
        f"{path} is not {encoding} text ({getattr(error, 'reason', error)}). "
        "Save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16."
    )


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or f"the archive is damaged or cut off ({error})"


def read_blocks(
    path: Path, encoding: str, size: int = 2**20, errors: str | None = None
) -> Iterator[tuple[int, str]]:
    """Yield a text file in blocks of whole lines, each with the number of its first line."""
    number = 1
    with reading(path, encoding, errors) as file:
        try:
            while block := file.read(size):
                block += file.readline(MAX_LINE_LENGTH + 1)
                last_line_start = block.rfind("\n", 0, -1) + 1
                if len(block) - last_line_start > MAX_LINE_LENGTH:
                    number += block.count("\n", 0, -1)
                    raise CtxoptError(f"{path}, line {number}: a line is limited to 16 MiB.")
                if "\0" in block:
                    raise UnicodeError("it holds NUL bytes")
                yield number, block
                number += block.count("\n")
        except EOFError:
            raise EOFError(f"it ends somewhere after line {number}") from None


def read_utf8_blocks(path: Path, encoding: str, size: int) -> Iterator[tuple[int, bytes]]:
    """Yield the blocks of `read_blocks` in UTF-8, whatever the file's encoding."""
    try:
        for number, block in read_blocks(path, encoding, size):
            yield number, block.encode()
    except UnicodeEncodeError as error:  # UTF-7 and a few other codecs let lone surrogates pass
        raise _not_text(path, encoding, error) from None


def read_lines(
    path: Path, encoding: str = "utf-8", errors: str | None = None
) -> Iterator[tuple[int, str]]:
    """Yield numbered lines. Only line ends separate them, not U+2028 and its like."""
    for first, block in read_blocks(path, encoding, errors=errors):
        yield from enumerate(block.removesuffix("\n").split("\n"), first)


def read_entries(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield the numbered, stripped lines that are neither blank nor comments."""
    for number, line in read_lines(path, encoding):
        if (entry := line.strip()) and not entry.startswith("#"):
            yield number, entry


def split_cells(text: str) -> list[str]:
    """Split at spaces, tabs and line ends. As in word2vec, other white space is part of a word."""
    return [cell for cell in text.replace("\t", " ").replace("\n", " ").split(" ") if cell]


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a path that `writing` would fail on."""
    if path.is_dir():
        raise CtxoptError(f"{path} is a folder. Name a file to write.")
    folder = path.resolve().parent if path.is_symlink() else path.parent
    if not _is_special(path) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise CtxoptError(f"Cannot write {path}: {folder} is not a writable folder.")


def _is_special(path: Path) -> bool:
    """Return whether a path is a pipe or a device."""
    return path.exists() and not path.is_file()


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file, compressed if its name says so, that appears whole or not at all.

    A link stays a link, and its target is replaced. A pipe or a device is written to as it is.
    """
    pack = _PACKERS.get(path.suffix.lower(), nullcontext)
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    is_special = _is_special(path)
    try:
        with open(path if is_special else draft, "wb") as stored, pack(stored) as file:
            yield file
        if not is_special:
            draft.replace(target)
    except OSError as error:
        raise CtxoptError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)
