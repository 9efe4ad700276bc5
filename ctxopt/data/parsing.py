"""Parses raw text to CoNLL-U with a spaCy model."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, cpu_count, delayed

from ctxopt.contexts.schemes import choose_scheme
from ctxopt.corpus.formats import TEXT
from ctxopt.corpus.sentences import opens_document
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.sources import Source, select_sources
from ctxopt.errors import CtxoptError
from ctxopt.files import plain_name, writing
from ctxopt.progress import Progress

PIECE_CHARACTERS = 50_000  # a parser's memory grows with the length of its text
# The longest stretch that ends with a sentence, or else the longest stretch.
_STRETCH = re.compile(rf".{{1,{PIECE_CHARACTERS}}}(?:(?<=[.!?]) |$)|.{{1,{PIECE_CHARACTERS}}} ?")

_log = logging.getLogger("ctxopt")


class _Piece(NamedTuple):
    """The paragraphs that one task parses, and the file that they go to."""

    target: Path
    paragraphs: list[str | None]  # None stands between two documents


def parse_files(
    files: Sequence[Path],
    model: str,
    folder: Path,
    reading: Reading,
    workers: int | None,
    progress: Progress,
) -> list[Path]:
    """Write a .conllu file for each file of text. Those already there are kept."""
    targets = _targets(files, folder)
    _report_labels(model)
    selection = select_sources(files, reading, progress)
    for note in selection.notes:
        _log.info("%s", note)
    sources = {targets[each.path]: each for each in selection.sources if each.kind.format is TEXT}
    if not sources:
        raise CtxoptError("These files are parsed already. Pass them as --corpus.")
    folder.mkdir(parents=True, exist_ok=True)
    missing = [target for target in sources if not target.exists()]
    pieces = (
        _Piece(target, paragraphs) for target in missing for paragraphs in _batches(sources[target])
    )
    pool = Parallel(workers or cpu_count(), return_as="generator", batch_size=1)
    parsed = pool(delayed(_parse)(piece, model) for piece in pieces)
    for done, (target, parts) in enumerate(groupby(parsed, key=lambda part: part[0])):
        with writing(target) as file:
            file.write(f"# newdoc id = {' '.join(target.stem.split())}\n".encode())
            for _, text in parts:
                file.write(text.encode())
                progress(f"Parsing {sources[target].path.name}", done / len(missing))
    return list(sources)


def _targets(files: Sequence[Path], folder: Path) -> dict[Path, Path]:
    """Return the output of each input, which is named after its path below the inputs' root."""
    root = os.path.commonpath([file.absolute().parent for file in files])
    sources: dict[Path, Path] = {}
    for file in files:
        name = "-".join(plain_name(file).absolute().relative_to(root).parts).removesuffix(".txt")
        other = sources.setdefault(folder / f"{name}.conllu", file)
        if other != file:
            raise CtxoptError(f"{other} and {file} would both become {name}.conllu. Rename one.")
    return {file: target for target, file in sources.items()}


def _paragraphs(source: Source) -> Iterator[str | None]:
    """Yield the lines that training would read, in stretches, and None between documents."""
    has_text = False
    for chunk in source.chunks(Counter()):
        if chunk.damage and not source.reading.skip_damaged:
            line, reason = chunk.damage[0]
            raise CtxoptError(f"{source.path}, line {line}: {reason}.")
        for text in chunk.text.decode().split("\n"):
            if not opens_document(text):
                for stretch in _STRETCH.findall(" ".join(text.split())):
                    has_text = True
                    yield stretch.strip()
            elif has_text:
                has_text = False
                yield None


def _batches(source: Source) -> Iterator[list[str | None]]:
    batch: list[str | None] = []
    size = 0
    for paragraph in _paragraphs(source):
        if size > PIECE_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(paragraph)
        size += len(paragraph or "")
    yield batch


@cache
def _load(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise CtxoptError("Parsing needs spaCy. Install ctxopt with its `parse` extra.") from None
    try:
        pipeline = spacy.load(model, exclude=["ner"])
    except OSError:
        installed = ", ".join(spacy.util.get_installed_models()) or "none"
        raise CtxoptError(
            f"There is no spaCy model {model!r}. Installed: {installed}. "
            "Get one with `python -m spacy download en_core_web_sm`."
        ) from None
    if not _parsers(pipeline):
        raise CtxoptError(f"The spaCy model {model!r} has no dependency parser.")
    return pipeline


def _parsers(pipeline: Any) -> list[str]:
    return [
        name for name in pipeline.pipe_names if "token.dep" in pipeline.get_pipe_meta(name).assigns
    ]


def _report_labels(model: str) -> None:
    """Say which scheme a model's labels belong to, and warn of the bags that they leave empty."""
    pipeline = _load(model)
    by_parser = [pipeline.pipe_labels.get(name, ()) for name in _parsers(pipeline)]
    labels = sorted({label.lower() for each in by_parser for label in each})
    scheme = choose_scheme(dict.fromkeys(labels, 1))
    empty = scheme.empty_bags(labels)
    if 2 * len(empty) > len(scheme.table):
        _log.warning(
            "The labels of %s fit no known scheme: %s. Its parses will serve for lemmas, windows "
            "and deps-all, but bags will need your own table in contexts.bags.",
            model,
            ", ".join(labels),
        )
    elif empty:
        _log.warning(
            "%s has the scheme %s, but no label for these bags: %s.",
            model,
            scheme.name,
            ", ".join(empty),
        )
    else:
        _log.info("%s has the scheme %s, with labels for every bag.", model, scheme.name)


def _parse(piece: _Piece, model: str) -> tuple[Path, str]:
    lines = []
    parses = _load(model).pipe(filter(None, piece.paragraphs))
    for paragraph in piece.paragraphs:
        if paragraph is None:
            lines.append("# newdoc\n")
            continue
        for sentence in next(parses).sents:
            for number, token in enumerate(sentence, 1):
                head = 0 if token.head == token else token.head.i - sentence.start + 1
                label = token.dep_ if head else "root"
                cells = number, token.text, token.lemma_, token.pos_, token.tag_, "", head, label
                lines.append("\t".join(str(cell) or "_" for cell in cells) + "\t_\t_\n")
            lines.append("\n")
    return piece.target, "".join(lines)
