"""Opens a benchmark file as the kind that it is."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pydantic import model_validator

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.analogy import Method, has_sections, read_analogies
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.choice import read_numbered_questions, read_question_lines
from ctxopt.evaluation.rows import is_number, read_rows
from ctxopt.evaluation.similarity import read_similarity
from ctxopt.files import StrPath, find_files, plain_name
from ctxopt.settings import Encoding, PathText, Settings

OBJECTIVE = "objective"  # the name that a user's function has among the benchmarks


class BenchmarkFile(Settings):
    """A benchmark and how to read it. A bare path stands for all the defaults."""

    path: PathText
    columns: str | None = None
    encoding: Encoding = "utf-8"
    method: Method = "3cosadd"

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"path": str(given)} if isinstance(given, str | Path) else given


def find_benchmarks(
    entries: Iterable[BenchmarkFile], locate: Callable[[str], StrPath], *, quietly: bool = False
) -> dict[str, tuple[Path, BenchmarkFile]]:
    """Return the benchmarks' files, each under a name made from its own."""
    found: dict[str, tuple[Path, BenchmarkFile]] = {}
    for entry in entries:
        for path in find_files([locate(entry.path)], quietly=quietly):
            if path.suffix == ".ans" and path.with_suffix(".qst").exists():
                continue  # the answers to those questions, and no benchmark of their own
            name = plain_name(path).stem
            while name in found or name == OBJECTIVE:
                name += "'"
            found[name] = path, entry
    return found


def read_benchmark(path: Path, options: BenchmarkFile) -> Benchmark:
    """Read a benchmark, whose kind is told from its name and its first lines."""
    if path.suffix.lower() == ".qst":
        return read_numbered_questions(path, options.encoding)
    if not path.suffix.lower().startswith(".xls") and has_sections(path, options.encoding):
        return read_analogies(path, options.encoding, options.method)
    rows = read_rows(path, options.encoding)
    if rows and not any(is_number(cell) for row in rows for cell in row.cells):
        if len(rows) > 1 and max(row.filled for row in rows) > 4:
            return read_question_lines(path, rows)
        raise CtxoptError(
            f"{path} has no scores. Similarity needs two words and a number on each row, analogies "
            "a first line such as ': section', and synonym questions five or more words a row."
        )
    return read_similarity(path, rows, options.columns)
