"""`ctxopt train`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

import ctxopt
from ctxopt.cli import options as o
from ctxopt.cli.output import progress
from ctxopt.errors import CtxoptError
from ctxopt.reporting.formats import cell_text


def train(
    output: o.ModelOutput,
    corpus: o.Corpus = None,
    contexts: Annotated[
        str | None,
        Option(
            metavar="TEXT",
            help="What to train: auto for word vectors, auto:search for finding documents, "
            "or a configuration such as bow:2 or amod+conj.",
        ),
    ] = None,
    pairs: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Train on lines of `word context`, as word2vecf does."),
    ] = None,
    dim: Annotated[
        int | None,
        Option(help="The length of a vector. Default: 100. With auto, that of the whole blend."),
    ] = None,
    negative: Annotated[
        int | None, Option(help="Random contexts for each real one. Default: 15.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the corpus. Default: 5.")] = None,
    lr: Annotated[float | None, Option(help="The learning rate. Default: 0.05.")] = None,
    sample: Annotated[
        float | None,
        Option(help="Thins out words above this frequency. Default: 1e-4; 0 keeps all."),
    ] = None,
    min_count: Annotated[
        int | None, Option(help="How often a word must occur. Default: 10, or 5 with auto.")
    ] = None,
    threads: Annotated[
        int | None, Option(help="Default: 1, with which a seed always gives the same vectors.")
    ] = None,
    seed: Annotated[int | None, Option(help="The random seed. Default: 1.")] = None,
    model: Annotated[str | None, Option(help="sgns (default) or cbow.")] = None,
    subwords: Annotated[
        str | None, Option(metavar="3-6", help="Add character n-grams of these lengths.")
    ] = None,
    pretrained: o.Pretrained = None,
    max_dim: o.MaxDim = None,
    format: o.Format = None,
    forms: o.Forms = False,
    context_vectors: Annotated[Path | None, Option(help="Save the context vectors too.")] = None,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
    language: o.Language = None,
    tokenise: o.Tokenise = None,
    text_column: o.TextColumn = None,
    id_column: o.IdColumn = None,
    documents: o.Documents = None,
    protect: o.Protect = None,
    keep_case: o.KeepCase = None,
    spellings: o.Spellings = None,
    phrases: o.Phrases = None,
    words_of: Annotated[
        str | None, Option(metavar="STUDY", help="Take these lists and phrases from a study.")
    ] = None,
    storage: o.Storage = None,
    unit: o.Unit = None,
    scheme: o.Scheme = None,
    assignments: o.Assignments = None,
) -> None:
    """Train a model once, and save it as a folder or as a file of word vectors."""
    from ctxopt.api.training import checked_output

    training = {"dim": dim, "negative": negative, "epochs": epochs, "lr": lr, "sample": sample}
    training |= {"min_count": min_count, "threads": threads, "seed": seed}
    texts = {"model": model, "subwords": subwords}
    flags = {f"training.{key}": value for key, value in {**training, **texts}.items()}
    flags |= o.reading_flags(encoding, skip_damaged, language, tokenise, text_column, unit, scheme)
    flags |= o.word_flags(protect, keep_case, spellings, phrases)
    flags |= {"reading.id_column": id_column, "reading.documents": documents}
    settings = o.gather(assignments, flags | {"max_dim": max_dim, "pretrained": pretrained})
    if words_of:
        from ctxopt.api.study_words import word_keys

        settings = word_keys(words_of, storage) | settings
    contexts = contexts or ("auto" if pretrained else None)
    inputs = [*(corpus or ()), *(pairs or ())]
    path, layout = checked_output(output, format, context_vectors, inputs, settings, contexts)
    with progress() as report:
        if pairs and not corpus and not contexts:
            trained = ctxopt.train_pairs(pairs, settings, progress=report)
        elif corpus and contexts and not pairs:
            trained = ctxopt.train(corpus, contexts, settings, progress=report)
            if contexts in ("auto", "auto:search") and not layout:  # a folder records it
                print(f"{contexts} is {trained.configuration}")
        else:
            raise CtxoptError("Give either --corpus and --contexts, or --pairs.")
    if layout:
        trained.save(path, layout)
        held = f"a model of {len(trained.vectors):,} words"
    else:
        trained.check_has_vectors()
        vectors = trained.form_vectors() if forms else trained.vectors
        vectors.save(path)
        held = f"{len(vectors):,} vectors"
    if context_vectors:
        trained.context_vectors().save(context_vectors)
    speed = ""
    if trained.reused_tables:
        speed = f", with {trained.reused_tables} of its models from the cache"
    elif trained.losses:
        speed = (
            f", from {trained.updates:,} pairs in {trained.seconds:.2f} s "
            f"({trained.updates / trained.seconds:,.0f} pairs/s)"
        )
    held = f"{held} in {trained.dim:,} dimensions{speed}" if trained.dim else "BM25 alone"
    print(f"{path} holds {held}.")
    if layout:
        print(f"Its settings are in {path / 'README.md'}.")
    if trained.bm25 and layout == "ctxopt":
        keys = o.document_keys(documents, text_column, id_column, encoding)
        command = ["ctxopt", "search", str(path), "--corpus", *inputs]
        command += [f"--{key.replace('_', '-')}={value}" for key, value in keys.items()]
        print(f"To search: {shlex.join([*command, 'a query'])}")
    elif trained.bm25:
        print("It lacks BM25, which only a folder in the format ctxopt can hold.")
    if trained.losses:
        print("Loss by epoch:", *(cell_text(loss) or "-" for loss in trained.losses))
