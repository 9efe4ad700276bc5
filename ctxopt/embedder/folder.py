"""Saves a model as a folder of plain files, and loads it. docs/models.md describes the files."""

import json
import mmap
import os
import shutil
import uuid
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from ctxopt.embedder.analyser import Analyser, ModelAnalyser
from ctxopt.embedder.bm25 import Bm25
from ctxopt.embedder.card import model_card
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.phrases import PhraseStep
from ctxopt.embedder.provenance import Provenance
from ctxopt.embedder.search_analyser import SearchAnalyser
from ctxopt.embedder.search_words import SearchWords
from ctxopt.embedder.vectors import StrPath
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.embedder.word_rules import WordRules
from ctxopt.errors import CtxoptError, unknown

FORMAT = 1
LAYOUTS = ("ctxopt", "model2vec")
MANIFEST = "ctxopt.json"

_VOCABULARY, _TABLE, _TOKENIZER = "vocabulary.json", "model.safetensors", "tokenizer.json"
_CARD, _CONFIG, _MODULES = "README.md", "config.json", "modules.json"
# All that a model folder may hold. The last two are left by file browsers.
_OWN_FILES = {MANIFEST, _VOCABULARY, _TABLE, _CARD, ".DS_Store", "Thumbs.db"}
_MODEL2VEC_FILES = {_TOKENIZER, _CONFIG, _MODULES}


def load(folder: StrPath) -> Embedder:
    """Load a model folder. It needs no workspace, cache or network, and runs no code from it.

    Args:
        folder: One that `Embedder.save`, `ctxopt train` or `ctxopt study export` wrote.

    Returns:
        The model.

    Raises:
        CtxoptError: The folder is no model, is damaged or incomplete, or has a newer format.

    Example:
        >>> ctxopt.train("corpus.conllu", "obj dim=20").save("small/")
        >>> ctxopt.load("small/").encode("verb0 noun1").shape
        (20,)
    """
    path = Path(folder).expanduser()
    if not (path / MANIFEST).is_file():
        raise _no_model(path)
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise CtxoptError(
                f"The model {path} has format {manifest['format']}, and this ctxopt reads up to "
                f"{FORMAT}. Upgrade ctxopt."
            )
        # Checking takes as long as reading, so the two run side by side. A changed file is
        # reported in the place of any error that reading it has raised.
        with ThreadPoolExecutor(1) as pool:
            checking = pool.submit(_check_files, path, manifest)
            try:
                return _read(path, manifest)
            finally:
                checking.result()
    except OSError as error:
        reason = f"{Path(error.filename or '').name}: {error.strerror}"
    except _ChangedFile as error:
        reason = f"{error} is not as it was saved"
    except (ValueError, LookupError, TypeError, SafetensorError):
        reason = f"{MANIFEST} cannot be read"
    raise CtxoptError(
        f"The model {path} is damaged or incomplete ({reason}). Copy or save it anew."
    )


def check_folder(folder: Path, layout: str) -> None:
    """Refuse, before any long work, a place or a format that `save` would refuse."""
    if layout not in LAYOUTS:
        raise unknown("format", layout, LAYOUTS)
    if folder.exists() and not folder.is_dir():
        raise CtxoptError(f"{folder} is a file, and a model is a folder. Name another place.")
    names = {entry.name for entry in folder.iterdir()} if folder.is_dir() else set()
    if names and not (MANIFEST in names and names & {_VOCABULARY, _TABLE}):
        raise CtxoptError(f"{folder} is not a model, so it is not replaced. Name a new folder.")
    if names >= _MODEL2VEC_FILES:
        names -= _MODEL2VEC_FILES
    if others := sorted(names - _OWN_FILES):
        raise CtxoptError(
            f"{folder} holds {others[0]} beside its model, so it is not replaced. Move that, or "
            "name a new folder."
        )
    if folder.resolve() == Path.cwd():
        raise CtxoptError("A model cannot replace the working folder. Name a new folder.")
    parent = next(each for each in folder.resolve().parents if each.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise CtxoptError(f"Cannot write {folder}: {parent} is not a writable folder.")


def in_layout(model: Embedder, layout: str) -> Embedder:
    """Return a model as a folder of this layout would hold it."""
    if _layout_of(model) == layout:
        return model
    if layout == "ctxopt":
        raise CtxoptError("A model2vec folder lacks parts of the format ctxopt. Export it anew.")
    from ctxopt.embedder.model2vec import as_model2vec

    return as_model2vec(model)


def save(model: Embedder, folder: Path, layout: str) -> None:
    """Write a model beside its place, and then rename it. A link stays a link."""
    folder = folder.expanduser()
    check_folder(folder, layout)
    model = in_layout(model, layout)
    target = folder.resolve()
    draft, earlier = (target.with_name(f".{uuid.uuid4().hex}.{end}") for end in ("part", "old"))
    try:
        draft.mkdir(parents=True)
        _write(model, draft)
        if target.exists():
            target.rename(earlier)
        draft.rename(target)
    except (OSError, SafetensorError) as error:
        reason = getattr(error, "strerror", None) or error
        raise CtxoptError(f"Cannot write {folder}: {reason}.") from None
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
        for leftover in (draft, earlier):
            shutil.rmtree(leftover, ignore_errors=True)


class _ChangedFile(Exception):
    """A file has another checksum than when it was saved."""


def _no_model(path: Path) -> CtxoptError:
    if path.is_file():
        return CtxoptError(f"{path} is a file, not a model folder. Vectors.load reads word files.")
    if not path.is_dir():
        return CtxoptError(f"There is no folder {path}.")
    return CtxoptError(f"{path} is not a ctxopt model, or not a whole one: it has no {MANIFEST}.")


def _layout_of(model: Embedder) -> str:
    return "ctxopt" if isinstance(model.analyser, ModelAnalyser) else "model2vec"


def _write(model: Embedder, folder: Path) -> None:
    vocabulary, layout = model.lookup, _layout_of(model)
    assert isinstance(vocabulary, Vocabulary)
    matrix = np.ascontiguousarray(model.vectors.matrix)
    if layout == "model2vec":
        from ctxopt.embedder import model2vec

        assert isinstance(model.analyser, model2vec.TokenizerAnalyser)
        matrix = np.vstack([matrix, np.zeros_like(matrix[:1])])
        (folder / _TOKENIZER).write_bytes(model.analyser.tokenizer.to_str().encode())
        _write_json(folder / _CONFIG, model2vec.CONFIG)
        _write_json(folder / _MODULES, model2vec.MODULES)
    lemma_rows = vocabulary.lemma_rows
    entries = {
        "unit": vocabulary.unit,
        "language": vocabulary.language,
        "words": list(vocabulary.words),
        "counts": vocabulary.counts.tolist(),
        "forms": vocabulary.forms,
        "lemma_rows": None if lemma_rows is None else lemma_rows.tolist(),
        "source_only": vocabulary.source_only,
        "rules": asdict(vocabulary.rules),
        "phrases": [asdict(step) for step in vocabulary.phrases],
    }
    if isinstance(model.analyser, SearchAnalyser):
        entries["search"] = {"stop_words": model.analyser.rules.stop_words}
    if model.bm25:
        entries["bm25"] = asdict(model.bm25)
    _write_json(folder / _VOCABULARY, entries, indent=None)
    noise = {} if model.noise is None else {"noise": model.noise}
    save_file({"embeddings": matrix, **noise}, folder / _TABLE)
    shutil.copymode(folder / _VOCABULARY, folder / _TABLE)  # or only its owner could read it
    card = model_card(model, layout)
    (folder / _CARD).write_bytes(card.encode())
    checksums = {name: _checksum(folder / name) for name in _checked_files(layout)}
    manifest = {"format": FORMAT, "layout": layout, "crc32": checksums}
    _write_json(folder / MANIFEST, manifest | {"provenance": asdict(model.provenance)})


def _check_files(folder: Path, manifest: dict[str, Any]) -> None:
    for name in _checked_files(manifest["layout"]):
        if _checksum(folder / name) != manifest["crc32"][name]:
            raise _ChangedFile(name)


def _read(folder: Path, manifest: dict[str, Any]) -> Embedder:
    entries = json.loads((folder / _VOCABULARY).read_bytes())
    entries["counts"] = np.array(entries["counts"], np.int64)
    if entries["lemma_rows"] is not None:
        entries["lemma_rows"] = np.array(entries["lemma_rows"], np.int64)
    search, bm25 = entries.pop("search", None), entries.pop("bm25", None)
    entries["rules"] = WordRules.from_json(entries["rules"]) if "rules" in entries else None
    entries["phrases"] = [PhraseStep(**step) for step in entries.get("phrases", ())]
    vocabulary = Vocabulary(**entries)
    tensors = load_file(folder / _TABLE)
    matrix = tensors["embeddings"]
    last_row = max([len(vocabulary.words) - 1, *vocabulary.forms.values()])
    if last_row >= len(matrix):
        raise _ChangedFile(_TABLE)
    analyser: Analyser = ModelAnalyser(vocabulary)
    if search:
        rules = SearchWords(vocabulary.rules, tuple(search["stop_words"]))
        analyser = SearchAnalyser(vocabulary, rules)
    if manifest["layout"] == "model2vec":
        from tokenizers import Tokenizer

        from ctxopt.embedder.model2vec import TokenizerAnalyser

        analyser = TokenizerAnalyser(vocabulary, Tokenizer.from_file(str(folder / _TOKENIZER)))
    provenance = Provenance.from_json(manifest["provenance"])
    rows = matrix[: len(vocabulary.words)]
    matching = Bm25(**bm25) if bm25 else None
    return Embedder(analyser, rows, provenance, bm25=matching, noise=tensors.get("noise"))


def _checked_files(layout: str) -> list[str]:
    """Return the files that vectors depend on. The card may be edited."""
    return [_VOCABULARY, _TABLE, *([_TOKENIZER] if layout == "model2vec" else [])]


def _write_json(path: Path, value: object, indent: int | None = 2) -> None:
    """Write JSON. Without `indent` it has no line end that Git or Windows could change."""
    path.write_bytes(json.dumps(value, ensure_ascii=False, indent=indent).encode())


def _checksum(path: Path) -> int:
    """Return a file's CRC-32. That is one call, which leaves the interpreter to other threads."""
    if not path.stat().st_size:  # which cannot be mapped
        return zlib.crc32(b"")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return zlib.crc32(content)
