"""`ctxopt corpus ...`"""

import logging
import sys
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ctxopt.cli import options as o
from ctxopt.cli.output import print_json, print_table, progress
from ctxopt.reporting.formats import Table

app = typer.Typer(help="Look at a corpus, join its phrases, or parse it.", no_args_is_help=True)


@app.command()
def stats(
    paths: o.CorpusPaths,
    json: o.Json = False,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
    language: o.Language = None,
    tokenise: o.Tokenise = None,
    text_column: o.TextColumn = None,
    protect: o.Protect = None,
    keep_case: o.KeepCase = None,
    spellings: o.Spellings = None,
    phrases: o.Phrases = None,
    unit: o.Unit = None,
    scheme: o.Scheme = None,
    assignments: o.Assignments = None,
) -> None:
    """Count tokens, and pairs by bag. The corpus is left encoded for later commands."""
    from ctxopt.api.corpora import corpus_stats

    flags = o.reading_flags(encoding, skip_damaged, language, tokenise, text_column, unit, scheme)
    flags |= o.word_flags(protect, keep_case, spellings, phrases)
    settings = o.gather(assignments, flags)
    with progress() as report:
        found = corpus_stats(paths, settings, report)
    if json:
        print_json(asdict(found))
        return
    print(
        f"{found.tokens:,} tokens of {found.types:,} different words, "
        f"in {found.sentences:,} sentences and {found.documents:,} documents."
    )
    for note in found.notes:
        print(note)
    if found.skipped_sentences:
        print(f"{found.skipped_sentences:,} damaged sentences were skipped.")
    if not found.scheme:
        print("The text is not parsed. Only contexts of grammatical links need that.")
        return
    labels = ", ".join(f"{name} {n:,}" for name, n in islice(found.unmapped_labels.items(), 15))
    print(f"Its dependency labels are of the scheme {found.scheme}. A bag is a group of them.")
    print(f"In no bag: {found.unmapped_share:.1%} of the links between words ({labels}).")
    print(f"Empty bags: {', '.join(found.empty_bags) or 'none'}.\n")
    print_table(Table("", ["bag", "pairs, with rare words too"], list(found.bags.items())))


@app.command()
def pairs(
    paths: o.CorpusPaths,
    contexts: Annotated[str, Option(metavar="TEXT", help="Such as amod+conj or bow:2.")],
    min_count: Annotated[int, Option(help="Leave out rarer words and contexts.")] = 1,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
    language: o.Language = None,
    tokenise: o.Tokenise = None,
    text_column: o.TextColumn = None,
    protect: o.Protect = None,
    keep_case: o.KeepCase = None,
    spellings: o.Spellings = None,
    phrases: o.Phrases = None,
    unit: o.Unit = None,
    scheme: o.Scheme = None,
    assignments: o.Assignments = None,
) -> None:
    """Print every pair as "word context", without sampling, as word2vecf reads them."""
    from ctxopt.api.corpora import corpus_pairs

    flags = o.reading_flags(encoding, skip_damaged, language, tokenise, text_column, unit, scheme)
    flags |= o.word_flags(protect, keep_case, spellings, phrases)
    settings = o.gather(assignments, flags | {"training.min_count": min_count})
    with progress() as report:
        named = corpus_pairs(paths, contexts, settings, report)
    while block := "".join(f"{word} {context}\n" for word, context in islice(named, 10_000)):
        sys.stdout.buffer.write(block.encode())
    sys.stdout.flush()


@app.command()
def patterns(
    paths: o.CorpusPaths,
    min_pairs: Annotated[
        int | None,
        Option(min=1, help="Distinct pairs that a pattern needs. Default: 5,000 in 10M sentences."),
    ] = None,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
    language: o.Language = None,
    tokenise: o.Tokenise = None,
    text_column: o.TextColumn = None,
    protect: o.Protect = None,
    keep_case: o.KeepCase = None,
    spellings: o.Spellings = None,
    phrases: o.Phrases = None,
) -> None:
    """Find symmetric patterns. The output can be the file that contexts.patterns names."""
    from ctxopt.api.corpora import corpus_patterns

    flags = o.reading_flags(encoding, skip_damaged, language, tokenise, text_column)
    flags |= o.word_flags(protect, keep_case, spellings, phrases)
    settings = o.gather(None, flags)
    with progress() as report:
        found = corpus_patterns(paths, min_pairs, settings, report)
    print("# pattern\tdistinct pairs\tshare linked both ways")
    for pattern, count, symmetry in found:
        print(f"{pattern}\t{count}\t{symmetry:.3f}")
    if not found:
        logging.getLogger("ctxopt").info("No pattern was found. Try more text, or --min-pairs.")


@app.command()
def phrases(
    paths: o.CorpusPaths,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file to write. Default: standard output.")
    ] = None,
    terms: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Terms to join, one a line.")
    ] = None,
    benchmark: Annotated[
        list[str] | None, Option(metavar="PATH", help="A benchmark whose terms are to be joined.")
    ] = None,
    kind: o.Kind = None,
    columns: o.Columns = None,
    min_count: Annotated[int, Option(min=1, help="How often a collocation must occur.")] = 10,
    threshold: Annotated[
        float,
        Option(
            min=0,
            max=1,
            help="How tightly its words must go together (NPMI). 1 joins only your terms.",
        ),
    ] = 0.5,
    encoding: o.Encoding = None,
    skip_damaged: o.SkipDamaged = None,
    language: o.Language = None,
    tokenise: o.Tokenise = None,
    text_column: o.TextColumn = None,
    protect: o.Protect = None,
    keep_case: o.KeepCase = None,
    spellings: o.Spellings = None,
    assignments: o.Assignments = None,
) -> None:
    """Write the corpus with its terms and collocations joined, as in ice_cream."""
    from ctxopt.api.phrases import PhraseRequest, write_phrases

    benchmarks = o.benchmark_entries(benchmark, kind=kind, columns=columns, encoding=encoding)
    request = PhraseRequest(terms or [], benchmarks, min_count, threshold)
    flags = o.reading_flags(encoding, skip_damaged, language, tokenise, text_column)
    flags |= o.word_flags(protect, keep_case, spellings)
    settings = o.gather(assignments, flags)
    with progress() as report:
        write_phrases(paths, request, output, settings, report)


@app.command()
def parse(
    paths: o.CorpusPaths,
    model: Annotated[str, Option(help="An installed spaCy model, such as en_core_web_sm.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write to.")],
    encoding: o.Encoding = None,
    workers: o.Workers = None,
) -> None:
    """Parse raw text to CoNLL-U. Files that are already parsed are kept, so it can be resumed."""
    from ctxopt.api.corpora import parse_corpus

    settings = o.gather(None, {"reading.encoding": encoding})
    with progress() as report:
        written = parse_corpus(paths, model, output, settings, workers, report)
    print(f"{output} holds the parses of {len(written):,} files.")
