"""Measures the reading of raw text and of documents, as ratios. It needs Linux.

`against` compares this source with an earlier one, which is a built checkout. `scaling` writes
folders of Markdown and HTML from a text, and reads them on one core, on all, and a second time.
"""

import hashlib
import html
import os
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from timing import CTXOPT, Timing, print_spread, timed

PARAGRAPHS_A_FILE = 20
PAIRS = ["corpus", "pairs", "--contexts", "bow:2"]

app = typer.Typer()


def run(*arguments: object, source: Path | None = None, cache: str | None = None) -> Timing:
    """Time a command, with an empty cache unless one is given."""
    with TemporaryDirectory() as empty:
        variables = [f"CTXOPT_CACHE={cache or empty}", *([f"PYTHONPATH={source}"] * bool(source))]
        return timed("env", *variables, *CTXOPT, *arguments, watch_memory=cache is not None)


def pairs_digest(*arguments: object, source: Path | None = None) -> str:
    # The log's lines are mixed in, and a pair is the only line with one space.
    lines = run(*PAIRS, *arguments, source=source).output.split("\n")
    pairs = (line for line in lines if line.count(" ") == 1)
    return hashlib.sha256("\n".join(pairs).encode()).hexdigest()


@app.command()
def against(earlier: Path, texts: list[Path], rounds: int = 5, language: str = "en") -> None:
    """Print the CPU time of `corpus stats` on plain text, over that of an earlier source."""
    for text in texts:
        stats, figures = ["corpus", "stats", text, "--language", language], []
        for _ in range(rounds):
            before = run(*stats, source=earlier).cpu_seconds
            now = run(*stats).cpu_seconds
            raw = run(*stats, "--set", "reading.clean=false").cpu_seconds
            figures.append({"now / earlier": now / before, "cleaned / not cleaned": now / raw})
        print_spread(str(text), figures)


@app.command()
def same_pairs(earlier: Path, corpora: list[Path]) -> None:
    """Say whether CoNLL, or text with --no-tokenise, gives the pairs of an earlier source."""
    for corpus in corpora:
        digests = {pairs_digest(corpus, "--no-tokenise", source=each) for each in (earlier, None)}
        print(f"{corpus}: {'the same' if len(digests) == 1 else 'OTHER'} pairs")


def write_documents(folder: Path, text: Path, count: int) -> None:
    sentences = cycle(text.read_text("utf-8")[:1_000_000].replace("\n", " ").split(". "))
    for number in range(count):
        paragraphs = [f"{each}." for each in islice(sentences, PARAGRAPHS_A_FILE)]
        if number % 2:
            (folder / f"{number}.md").write_text("\n\n".join([f"# {number}", *paragraphs]))
        else:
            body = "".join(f"<p>{html.escape(each)}</p>" for each in paragraphs)
            (folder / f"{number}.html").write_text(f"<html><h1>{number}</h1>{body}</html>")


@app.command()
def scaling(text: Path, files: int = 1000) -> None:
    """Print what ten times the documents cost, and what more cores and the cache save."""
    cores = os.sched_getaffinity(0)
    with TemporaryDirectory() as root:
        few, many = Path(root, "few"), Path(root, "many")
        for folder, count in ((few, files), (many, 10 * files)):
            folder.mkdir()
            write_documents(folder, text, count)
        small = run("corpus", "stats", few, cache=f"{root}/1")
        large = run("corpus", "stats", many, cache=f"{root}/2")
        (many / "new.md").write_text("One more document.")
        again = run("corpus", "stats", many, cache=f"{root}/2")
        os.sched_setaffinity(0, {max(cores)})
        one_core = run("corpus", "stats", many, cache=f"{root}/3")
    figures = {
        f"seconds for {10 * files:,} files": large.seconds,
        "10 x files: time": large.seconds / small.seconds,
        "10 x files: memory": large.private_bytes / small.private_bytes,
        f"{len(cores)} cores / 1 core": large.seconds / one_core.seconds,
        "one file added / first time": again.seconds / large.seconds,
    }
    print_spread("Markdown and HTML", [figures])


if __name__ == "__main__":
    app()
