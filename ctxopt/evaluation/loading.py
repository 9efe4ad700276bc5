"""Opens a benchmark file as the kind that it is."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.analogy import Method
from ctxopt.evaluation.analogy_files import has_sections, read_analogy_rows, read_sections
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.choice import read_numbered_questions, read_question_lines
from ctxopt.evaluation.group_files import ALL_COLUMNS, read_groups, read_solr_groups
from ctxopt.evaluation.label_files import read_labels
from ctxopt.evaluation.numbering import as_indexed_table
from ctxopt.evaluation.recognition import (
    FileKind,
    default_kind,
    has_pairs_or_scores_alone,
    possible_kinds,
)
from ctxopt.evaluation.retrieval import read_retrieval
from ctxopt.evaluation.retrieval_files import is_beir, retrieval_files
from ctxopt.evaluation.rows import Row, read_rows
from ctxopt.evaluation.similarity import read_similarity
from ctxopt.evaluation.solr_files import solr_rules
from ctxopt.files import StrPath, find_files, plain_name
from ctxopt.settings import Encoding, PathText, Settings

OBJECTIVE = "objective"  # the name that a user's function has among the benchmarks


class BenchmarkFile(Settings):
    """A benchmark and how to read it. A bare path stands for all the defaults."""

    path: PathText
    kind: FileKind | None = None
    columns: str | None = None
    encoding: Encoding = "utf-8"
    method: Method = "3cosadd"

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"path": str(given)} if isinstance(given, str | Path) else given

    def as_test_of(self, steering: Self) -> Self:
        """Return this test file with the `kind` of its benchmark, and with that its `columns`."""
        if self.kind or not steering.kind:
            return self
        columns = self.columns or steering.columns
        return self.model_copy(update={"kind": steering.kind, "columns": columns})


def find_benchmarks(
    entries: Iterable[BenchmarkFile], locate: Callable[[str], StrPath], *, quietly: bool = False
) -> dict[str, tuple[Path, BenchmarkFile]]:
    """Return the benchmarks' files, each under a name made from its own."""
    found: dict[str, tuple[Path, BenchmarkFile]] = {}
    for entry in entries:
        given = Path(locate(entry.path)).expanduser()
        if entry.kind is None and is_beir(given):
            entry = entry.model_copy(update={"kind": "retrieval"})
        is_collection = entry.kind == "retrieval" and given.is_dir()
        paths = [given] if is_collection else find_files([given], quietly=quietly, markdown=False)
        for path in paths:
            if path.suffix == ".ans" and path.with_suffix(".qst").exists():
                continue  # the answers to those questions, and no benchmark of their own
            name = _name(path, entry)
            while name in found or name == OBJECTIVE:
                name += "'"
            found[name] = path, entry
    return found


def _name(path: Path, entry: BenchmarkFile) -> str:
    if path.is_dir():
        return path.resolve().name
    name = plain_name(path).stem
    is_split = entry.kind == "retrieval" and is_beir(path)
    return f"{path.resolve().parents[1].name}-{name}" if is_split else name


def files_of(path: Path, options: BenchmarkFile) -> list[Path]:
    """Return the files that one benchmark is read from."""
    if options.kind == "retrieval":
        judgements, queries, *_ = retrieval_files(path)
        return [judgements, queries] if queries else [judgements]
    return [path, path.with_suffix(".ans")] if path.suffix == ".qst" else [path]


def read_benchmark(path: Path, options: BenchmarkFile, language: str | None = None) -> Benchmark:
    """Read a benchmark. Its note names its kind and, if that was inferred, others that might fit.

    `language` says how labelled texts are tokenised, and how they and groups are lower-cased.
    """
    kind = options.kind or _marked_kind(path, options.encoding)
    others: list[FileKind] = []
    if kind is None:
        others = _possible_kinds(path, options.encoding)
    try:
        kind = kind or _default_kind(path, options.encoding)
        benchmark = _read_as(kind, path, options, language)
    except CtxoptError as error:
        advice = [str(error)]
        if others := [other for other in others if other != kind]:
            advice.append(f"If it is {_either(others)}, say so with --kind.")
        if kind in (None, "similarity") and _is_half_of_ratings(path, options.encoding):
            advice.append(
                "If word pairs and their scores are in two files, join them side by side, as "
                "`paste pairs.txt scores.txt > ratings.tsv` does."
            )
        raise CtxoptError(" ".join(advice)) from None
    note = f"read as {kind}; {benchmark.note}"
    if others := [other for other in others if other != kind]:
        note += f". It might also be {_either(others)}: --kind settles that"
    return replace(benchmark, note=note)


def _marked_kind(path: Path, encoding: str) -> FileKind | None:
    """Return the kind that a file's name or first line leaves no doubt of."""
    if path.suffix.lower() == ".qst":
        return "questions"
    return "analogies" if has_sections(path, encoding) else None


def _default_kind(path: Path, encoding: str) -> FileKind:
    if kind := default_kind(_table(path, encoding)):
        return kind
    raise CtxoptError(f"{path} has no scores, and its kind is unclear.")


def _possible_kinds(path: Path, encoding: str) -> list[FileKind]:
    try:
        return possible_kinds(read_rows(path, encoding, min_cells=2, quoted=False))
    except CtxoptError:  # reading it as its own kind says more
        return []


def _is_half_of_ratings(path: Path, encoding: str) -> bool:
    try:
        return has_pairs_or_scores_alone(read_rows(path, encoding, min_cells=2, quoted=False))
    except CtxoptError:
        return False


def _table(path: Path, encoding: str, min_cells: int = 3) -> list[Row]:
    return as_indexed_table(read_rows(path, encoding, min_cells))


def _either(kinds: list[FileKind]) -> str:
    return " or ".join(kinds)


def _read_as(kind: FileKind, path: Path, options: BenchmarkFile, language: str | None) -> Benchmark:
    encoding, columns = options.encoding, options.columns
    match kind:
        case "similarity":
            return read_similarity(path, _table(path, encoding), columns)
        case "analogies" if has_sections(path, encoding):
            return read_sections(path, encoding, options.method)
        case "analogies":
            return read_analogy_rows(path, _table(path, encoding, min_cells=2), options.method)
        case "questions" if path.suffix.lower() == ".qst":
            return read_numbered_questions(path, encoding)
        case "questions":
            return read_question_lines(path, _table(path, encoding))
        case "groups" if columns in (None, ALL_COLUMNS) and (rules := solr_rules(path, encoding)):
            return read_solr_groups(path, rules, language)
        case "groups":
            return read_groups(path, _table(path, encoding, min_cells=2), columns, language)
        case "labels":
            return read_labels(path, encoding, columns, language)
        case "retrieval":
            return read_retrieval(path, encoding, columns)
