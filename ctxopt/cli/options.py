"""The options that several commands share, and their way into the settings."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ctxopt.errors import CtxoptError

Name = Annotated[str, Argument(help="The study's name.")]
Model = Annotated[Path, Argument(help="A model folder, or word vectors as .bin, .vec or .txt.")]
CorpusPaths = Annotated[list[str], Argument(help="Files, folders, globs or data:NAME.")]
Corpus = Annotated[
    list[str] | None,
    Option("--corpus", metavar="PATH", help="A file, folder, glob or data:NAME. Can be repeated."),
]
Benchmarks = Annotated[
    list[str] | None,
    Option("--benchmark", metavar="PATH", help="A file or data:NAME. Can be repeated."),
]
Kind = Annotated[
    str | None,
    Option(
        help="Of the benchmarks: similarity, analogies, questions, groups, labels or retrieval."
    ),
]
Columns = Annotated[
    str | None,
    Option(
        metavar="NAMES",
        help="The benchmarks' columns, by header or number: WORD,WORD,SCORE[,CLASS] for "
        "similarity, WORD,CATEGORY for groups, TEXT,LABEL for labels, and QUERY,ID[,GRADE] for "
        "retrieval.",
    ),
]
Test = Annotated[
    str | None,
    Option(metavar="PATH", help="Labelled texts to score, by a classifier fitted to --benchmark."),
]
BenchmarkLanguage = Annotated[
    str | None, Option(metavar="CODE", help="Such as it. Sets how labelled texts are tokenised.")
]
Encoding = Annotated[str | None, Option(help="Of the files named here. The default is utf-8.")]
SkipDamaged = Annotated[
    bool | None, Option("--skip-damaged", help="Leave out damaged sentences, and count them.")
]
Language = Annotated[
    str | None,
    Option(metavar="CODE", help="Such as de. Sets tokenising, lower case, lemmas and stop words."),
]
Tokenise = Annotated[
    bool | None,
    Option(
        "--tokenise/--no-tokenise",
        help="Find words and sentences in plain text, or only split it at spaces. "
        "The default is to tokenise.",
        show_default=False,
    ),
]
TextColumn = Annotated[
    str | None,
    Option(metavar="NAME", help="The text's column in CSV, TSV, JSON Lines or Parquet files."),
]
IdColumn = Annotated[str | None, Option(metavar="NAME", help="A table's column of ids.")]
Documents = Annotated[
    str | None,
    Option(
        metavar="files|lines",
        help="What a document of plain text is. Default: lines for a single file, else files.",
    ),
]
Protect = Annotated[
    str | None,
    Option(metavar="FILE", help="Words that are never split or lemmatised, one a line."),
]
KeepCase = Annotated[
    str | None, Option(metavar="FILE", help="Words that keep their capitals, such as WHO.")
]
Spellings = Annotated[str | None, Option(metavar="FILE", help="Lines such as `colour => color`.")]
Phrases = Annotated[
    list[str] | None,
    Option(
        metavar="auto|none|FILE",
        help="Join the collocations that are found, or a file's terms. Give it twice for both.",
    ),
]
Unit = Annotated[
    str | None, Option(help="What a word is: form (default), lemma, lemma_pos or stem.")
]
Scheme = Annotated[
    str | None,
    Option(
        help="Of the dependency labels: ud, stanford, spacy, google or tiger. Default: inferred."
    ),
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any key of a study file, such as training.dim=300."),
]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
ModelOutput = Annotated[
    str,
    Option(
        "--output",
        "-o",
        metavar="PATH",
        help="A model folder, such as model/. Or a file of word vectors: .bin, .vec or .txt.",
    ),
]
Format = Annotated[str | None, Option(help="Of a model folder: ctxopt (default) or model2vec.")]
Forms = Annotated[
    bool, Option("--forms", help="Give a word file a row for every form, and not only for lemmas.")
]
MaxDim = Annotated[
    int | None, Option(min=1, metavar="N", help="Cut the model to at most N dimensions, by PCA.")
]
Pretrained = Annotated[
    list[str] | None,
    Option(
        metavar="SOURCE",
        help="A hub name, a model folder or a vector file to build on. Can be repeated.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Workers = Annotated[
    int | None,
    Option(min=1, help="Trials that run at once. The default is one for each usable core."),
]
Storage = Annotated[
    str | None,
    Option(
        envvar="CTXOPT_STORAGE",
        metavar="URL",
        help="A database URL, or the path of a journal file. The default is studies/optuna.db.",
    ),
]
TrackingUri = Annotated[
    str | None,
    Option(metavar="URI", help="The default is MLFLOW_TRACKING_URI, or mlruns/mlflow.db."),
]


def gather(assignments: Sequence[str] | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    """Return the dotted keys of `--set`, and over them those of the flags that were given."""
    settings = {}
    for assignment in assignments or ():
        key, equals, text = assignment.partition("=")
        if not equals:
            raise CtxoptError(f"--set takes KEY=VALUE, as in training.dim=300, not {assignment!r}.")
        value = _toml_or_text(text)
        # Bare words with commas are a list, but a window's text has commas of its own.
        if value == text and "," in text and "window:" not in text:
            value = [_toml_or_text(part.strip()) for part in text.split(",")]
        settings[key.strip()] = value
    return settings | {key: value for key, value in flags.items() if value not in (None, [])}


def _toml_or_text(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def reading_flags(
    encoding: str | None,
    skip_damaged: bool | None,
    language: str | None,
    tokenise: bool | None,
    text_column: str | None,
    unit: str | None = None,
    scheme: str | None = None,
) -> dict[str, Any]:
    """Return the flags that say how a corpus is read, under their keys in a study file."""
    return {
        "reading.encoding": encoding,
        "reading.skip_damaged": skip_damaged,
        "reading.language": language,
        "reading.tokenise": tokenise,
        "reading.text_column": text_column,
        "reading.unit": unit,
        "contexts.scheme": scheme,
    }


def word_flags(
    protect: str | None,
    keep_case: str | None,
    spellings: str | None,
    phrases: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Return the flags that list words and phrases, under their keys in a study file."""
    flags: dict[str, Any] = {"protect": protect, "keep_case": keep_case, "spellings": spellings}
    if phrases:
        files = [given for given in phrases if given != "auto"]
        if len(files) > 1:
            raise CtxoptError(f"--phrases takes one file of terms, not {' and '.join(files)}.")
        flags |= {"phrases": files[0] if files else None, "find_phrases": "auto" in phrases}
    return {f"reading.{key}": value for key, value in flags.items()}


def document_keys(
    documents: str | None,
    text_column: str | None,
    id_column: str | None,
    encoding: str | None = None,
    skip_damaged: bool | None = None,
) -> dict[str, Any]:
    """Return the flags that say how documents are read, as keys of the section `reading`."""
    flags = {"documents": documents, "text_column": text_column, "id_column": id_column}
    return gather(None, flags | {"encoding": encoding, "skip_damaged": skip_damaged})


def benchmark_entries(paths: Sequence[str] | None, **options: str | None) -> list[dict[str, Any]]:
    """Return an entry of `benchmarks` for each path, with the options that were given."""
    for key in ("columns", "kind"):
        if options.get(key) and not paths:
            raise CtxoptError(f"--{key} goes with --benchmark. A study file has its own `{key}`.")
    return [{"path": path} | gather(None, options) for path in paths or ()]


def parse_duration(text: str | None) -> float | None:
    """Return the seconds in a time such as `90`, `45m` or `2h`."""
    if text is None:
        return None
    from ctxopt.settings import duration_seconds

    if (seconds := duration_seconds(text)) is None:
        raise CtxoptError(f"--timeout takes a time such as 90, 45m or 2h, not {text!r}.")
    return seconds
