"""`ctxopt train`, `evaluate` and `neighbours`."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import ctxopt
from ctxopt.cli import options as o
from ctxopt.cli.output import print_json, print_table, progress
from ctxopt.errors import CtxoptError
from ctxopt.reporting.formats import Table, cell_text

VectorFile = Annotated[Path, Argument(help="word2vec's binary format (.bin) or its text format.")]


def train(
    output: o.Output,
    corpus: o.Corpus = None,
    contexts: Annotated[
        str | None, Option(metavar="TEXT", help="auto, or a text such as amod+conj or word2vec.")
    ] = None,
    pairs: Annotated[list[str] | None, Option(metavar="FILE", help="word2vecf's pairs.")] = None,
    dim: Annotated[int | None, Option(help="Default: 100.")] = None,
    negative: Annotated[int | None, Option(help="Default: 15.")] = None,
    epochs: Annotated[int | None, Option(help="Default: 5.")] = None,
    lr: Annotated[float | None, Option(help="Default: 0.05.")] = None,
    sample: Annotated[float | None, Option(help="Default: 1e-4; 0 for no subsampling.")] = None,
    min_count: Annotated[int | None, Option(help="Default: 10.")] = None,
    threads: Annotated[int | None, Option(help="Default: 1, which is repeatable.")] = None,
    seed: Annotated[int | None, Option(help="Default: 1.")] = None,
    model: Annotated[str | None, Option(help="sgns (default) or cbow.")] = None,
    subwords: Annotated[
        str | None, Option(metavar="3-6", help="Add character n-grams of these lengths.")
    ] = None,
    forms: o.Forms = False,
    context_vectors: Annotated[Path | None, Option(help="Save the context vectors too.")] = None,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
    language: o.Language = None,
    tokenise: o.Tokenise = None,
    text_column: o.TextColumn = None,
    unit: o.Unit = None,
    scheme: o.Scheme = None,
    assignments: o.Assignments = None,
) -> None:
    """Train word vectors once, and save them as .bin, .vec or .txt."""
    from ctxopt.api.training import Trained, check_vector_outputs

    training = {"dim": dim, "negative": negative, "epochs": epochs, "lr": lr, "sample": sample}
    training |= {"min_count": min_count, "threads": threads, "seed": seed}
    texts = {"model": model, "subwords": subwords}
    flags = {f"training.{key}": value for key, value in {**training, **texts}.items()}
    flags |= o.reading_flags(encoding, skip_damaged, language, tokenise, text_column, unit, scheme)
    settings = o.gather(assignments, flags)
    outputs = [output, context_vectors] if context_vectors else [output]
    check_vector_outputs(outputs, [*(corpus or ()), *(pairs or ())], settings, contexts)
    trained: Trained
    with progress() as report:
        if pairs and not corpus and not contexts:
            trained = ctxopt.train_pairs(pairs, settings, progress=report)
            vectors = trained.vectors
        elif corpus and contexts and not pairs:
            trained = ctxopt.train(corpus, contexts, settings, progress=report)
            vectors = trained.form_vectors() if forms else trained.vectors
            if contexts == "auto":
                print(f"auto is {trained.configuration}")
        else:
            raise CtxoptError("Give either --corpus and --contexts, or --pairs.")
    vectors.save(output)
    if context_vectors:
        trained.context_vectors().save(context_vectors)
    print(
        f"{output} holds {len(vectors):,} vectors, from {trained.updates:,} pairs in "
        f"{trained.seconds:.2f} s ({trained.updates / trained.seconds:,.0f} pairs/s, "
        f"kernel {trained.kernel})."
    )
    if trained.losses:
        print("Loss by epoch:", *(cell_text(loss) or "-" for loss in trained.losses))


def evaluate(
    vectors: VectorFile,
    benchmark: o.Benchmarks = None,
    json: o.Json = False,
    kind: o.Kind = None,
    test: o.Test = None,
    language: o.BenchmarkLanguage = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    method: Annotated[
        str | None, Option(help="For analogies: 3cosadd (default) or 3cosmul.")
    ] = None,
) -> None:
    """Score vectors on ratings, analogies, synonym questions, word groups or labelled texts."""
    if not benchmark:
        raise CtxoptError("Name a benchmark with --benchmark.")
    entries = o.benchmark_entries(
        benchmark, kind=kind, columns=columns, encoding=encoding, method=method
    )
    scores = ctxopt.evaluate(
        vectors, entries, test=test, encoding=encoding or "utf-8", language=language
    )
    if json:
        print_json(list(map(asdict, scores)))
    else:
        print_table(Table("", list(asdict(scores[0])), list(map(astuple, scores))))


def neighbours(
    vectors: VectorFile,
    words: Annotated[list[str], Argument(help="The words to look up.")],
    count: Annotated[int, Option("--count", "-n", min=1, help="How many to list.")] = 10,
    encoding: o.Encoding = None,
) -> None:
    """List the nearest neighbours of words, by cosine."""
    loaded = ctxopt.Vectors.load(vectors, encoding or "utf-8")
    unknown = []
    for word in words:
        try:
            nearest = ctxopt.nearest_neighbours(loaded, word, count)
        except CtxoptError as error:
            unknown.append(str(error))
        else:
            print_table(Table("", [f"near {word}", "cosine"], nearest))
    if unknown:
        raise CtxoptError("\n".join(unknown))
