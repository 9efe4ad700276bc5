"""Finds the files of a retrieval benchmark, and joins its queries with their judgements."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.qrels_files import is_qrels, read_qrels
from ctxopt.evaluation.query_files import read_queries
from ctxopt.evaluation.query_tables import read_pairs
from ctxopt.evaluation.records import has_records
from ctxopt.files import find_files, plain_name

_SPLITS = ("test", "dev", "train")  # in order of preference
_QUERIES = ("queries", "topics")
_QRELS = re.compile(r"qrels?")
_EXTENSION = re.compile(r"\.(txt|tsv|csv|jsonl?|ndjson|parquet|xlsx|xml|trec)$")


class Judgements(NamedTuple):
    """The queries that some document answers, their grades, and how the files were understood."""

    queries: list[str]
    grades: list[dict[str, int]]  # of each query, by document id
    note: str


class RetrievalFiles(NamedTuple):
    """The files of one collection."""

    judgements: Path
    queries: Path | None  # None if the judgements hold the text of their queries
    others: list[Path]  # further judgements, which are not read
    corpus: Path | None  # BEIR's


def is_beir(path: Path) -> bool:
    """Return whether a path is a folder in BEIR's layout, its `qrels` folder, or a file in that."""
    folder = _qrels_folder(path)
    return folder is not None and bool(_named_as_queries(folder.parent))


def retrieval_files(path: Path) -> RetrievalFiles:
    """Return the files that a folder, a file of qrels or a table stands for."""
    if not path.exists():
        raise CtxoptError(f"There is no file or folder {str(path)!r}.")
    if is_beir(path) and (qrels := _qrels_folder(path)):
        folder, splits = qrels.parent, list(find_files([qrels], quietly=True, markdown=False))
        judgements = qrels / path.name if path.is_file() else _preferred_split(qrels, splits)
    elif path.is_dir() or is_qrels(path):
        judgements = _only_qrels(path) if path.is_dir() else path
        folder = judgements.parent
        splits = [file for file in _files(folder) if _QRELS.search(_stem(file))]
    else:
        return RetrievalFiles(path, None, [], None)
    corpora = (file for file in _files(folder) if _stem(file) == "corpus" and has_records(file))
    others = [file for file in splits if not file.samefile(judgements)]
    return RetrievalFiles(judgements, _queries_of(judgements, folder), others, next(corpora, None))


def _qrels_folder(path: Path) -> Path | None:
    """Return the folder named `qrels` that a path holds, is, or is a file of."""
    if (path / "qrels").is_dir():
        return path / "qrels"
    folder = path.parent if path.is_file() else path
    folder = folder.resolve() if folder.name in ("", "..") else folder
    return folder if folder.name == "qrels" and folder.is_dir() else None


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[!.~]*") if file.is_file())


def _stem(path: Path) -> str:
    """Return a name without its format and compression. The `.dev` of `qrels.dev` stays."""
    return _EXTENSION.sub("", plain_name(path).name.lower())


def _names(files: Iterable[Path]) -> str:
    return ", ".join(file.name for file in files)


def _named_as_queries(folder: Path) -> list[Path]:
    return [file for file in _files(folder) if _stem(file).partition(".")[0] in _QUERIES]


def _preferred_split(folder: Path, files: list[Path]) -> Path:
    by_split = ([file for file in files if _stem(file) == split] for split in _SPLITS)
    found = next(filter(None, by_split), files)
    if len(found) > 1:
        raise CtxoptError(f"{folder} has several files of judgements ({_names(found)}). Name one.")
    return found[0]


def _only_qrels(folder: Path) -> Path:
    if (folder / "qrels").is_dir():
        raise CtxoptError(f"{folder} has qrels/, but no queries.jsonl beside it.")
    named = [file for file in _files(folder) if _QRELS.search(_stem(file))]
    found = named or (list(filter(is_qrels, _files(folder))) if _named_as_queries(folder) else [])
    if not found:
        raise CtxoptError(
            f"{folder} has no judgements. A folder needs queries.jsonl and qrels/test.tsv, or "
            "TREC qrels and a file of queries. Name a table of queries and ids by its file."
        )
    return _preferred_split(folder, found)


def _queries_of(qrels: Path, folder: Path) -> Path:
    """Return the file that is named as the qrels are, or else the one file of queries."""
    stems = {_QRELS.sub(word, _stem(qrels)) for word in _QUERIES} - {_stem(qrels)}
    found = [file for file in _files(folder) if _stem(file) in stems] or _named_as_queries(folder)
    if not found:
        raise CtxoptError(
            f"{qrels} has the ids of queries, but there is no file of their texts in {folder}. "
            "Name it queries.tsv, queries.jsonl or topics.txt."
        )
    if len(found) > 1:
        raise CtxoptError(
            f"Several files may hold the queries of {qrels}: {_names(found)}. Keep one of them "
            "there, or name the two alike, as in qrels.dev.txt and queries.dev.tsv."
        )
    return found[0]


def read_judgements(path: Path, encoding: str = "utf-8", columns: str | None = None) -> Judgements:
    """Read a retrieval benchmark. `columns` are the user's QUERY,ID[,GRADE] of a plain table."""
    files = retrieval_files(path)
    if files.queries is None:
        graded, source = _from_table(path, encoding, columns)
    elif columns is not None:
        raise CtxoptError(f"{files.judgements} holds qrels, whose columns --columns cannot name.")
    else:
        graded, source = _from_qrels(files.judgements, files.queries, encoding), _source(files)
    kept = [(query, grades) for query, grades in graded if max(grades.values()) > 0]
    if not kept:
        raise CtxoptError(f"{files.judgements} has no query with a grade above 0.")
    count = sum(len(grades) for _, grades in kept)
    note = f"{len(kept):,} {'query' if len(kept) == 1 else 'queries'}"
    note += f" with {count:,} judgement{'' if count == 1 else 's'}, from {source}"
    if len(kept) < len(graded):
        note += f"; queries left out for having no grade above 0: {len(graded) - len(kept):,}"
    return Judgements([query for query, _ in kept], [grades for _, grades in kept], note)


_Graded = list[tuple[str, dict[str, int]]]


def _source(files: RetrievalFiles) -> str:
    """Return the files that are read, and the splits that are not, as a note names them."""
    assert files.queries
    if files.judgements.parent == files.queries.parent:
        return f"{files.judgements.name} and {files.queries.name}"
    source = f"qrels/{files.judgements.name}"
    if others := ", ".join(f"qrels/{file.name}" for file in files.others):
        source += f"; to read another split, name its file: {others}"
    return source


def _from_table(path: Path, encoding: str, columns: str | None) -> tuple[_Graded, str]:
    """Return each query's grades, and the layout. Of several for one document, the highest."""
    judgements, layout = read_pairs(path, encoding, columns)
    graded: dict[str, dict[str, int]] = {}
    disputed = set()
    for _, text, document, grade in judgements:
        query = " ".join(text.split())
        grades = graded.setdefault(query, {})
        if grades.setdefault(document, grade) != grade:
            grades[document] = max(grades[document], grade)
            disputed.add((query, document))
    if disputed:
        layout += f"; pairs with several grades, of which the highest counts: {len(disputed):,}"
    return list(graded.items()), f"{path.name}; {layout}"


def _from_qrels(qrels: Path, queries: Path, encoding: str) -> _Graded:
    """Return the grades of each query that has some, in the order of the qrels."""
    texts: dict[str, tuple[int, str]] = {}
    for line, query, text in read_queries(queries, encoding):
        first_line, first_text = texts.setdefault(query, (line, text))
        if first_text != text:
            raise CtxoptError(
                f"{queries}, line {line}: the id {query!r} has another text in line {first_line}."
            )
    graded: dict[str, dict[str, int]] = {}
    for line, query, document, grade in read_qrels(qrels, encoding):
        if query not in texts:
            raise CtxoptError(f"{qrels}, line {line}: there is no query {query!r} in {queries}.")
        if grade > 0 and not texts[query][1]:
            raise CtxoptError(
                f"{queries}, line {texts[query][0]}: the query {query!r} is judged, but empty."
            )
        if (earlier := graded.setdefault(query, {}).setdefault(document, grade)) != grade:
            raise CtxoptError(
                f"{qrels}, line {line}: the document {document!r} has two grades for the query "
                f"{query!r}, {earlier} and {grade}."
            )
    return [(texts[query][1], grades) for query, grades in graded.items()]
