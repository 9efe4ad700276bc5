"""Sets the export of a study with a budget beside the real gensim, on items that it never saw.

The study gets half of each benchmark, and is scored on the other. With --test it gets all, and is
scored on that file. With --whole it gets all, and its own held-out score stands beside gensim's on
all items. gensim trains on the tokens that ctxopt reads. Each study starts from an encoded corpus
and no trained model.
"""

import json
import os
import shutil
from collections import defaultdict
from contextlib import chdir
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from halving import halve_groups, halve_ratings
from racing import Race
from timing import CTXOPT, timed

import ctxopt
from ctxopt.api.models import open_model
from ctxopt.api.scores import read_benchmarks
from ctxopt.cache import cache_folder
from ctxopt.evaluation.comparison import compare_models
from ctxopt.words import is_punctuation

PEERS = {"defaults": {}, "sg=1": {"sg": 1}}
Scores = dict[tuple[str, str], list[tuple[float, float]]]
"""By benchmark and peer, our score and the peer's in each split."""


def run_study(name: str, corpus: str, steering: list[Path], flags: list[str]) -> ctxopt.Vectors:
    """Run a study and export its answer, as a user would. Print what it took."""
    for model in cache_folder().glob("model-*/"):
        shutil.rmtree(model)
    flags = [*flags, *(f"--benchmark={path}" for path in steering)]
    if len(steering) > 1:
        flags.append("--target=pooled")
    create = [*CTXOPT, "study", "create", f"--name={name}", f"--corpus={corpus}", *flags]
    study = timed(*create, watch_memory=True)
    Path(f"{name}.log").write_text(study.output)
    export = timed(*CTXOPT, "study", "export", name, "--forms", "-o", "vectors.bin")
    vectors = ctxopt.Vectors.load("vectors.bin")
    result = ctxopt.load_study(name).result()
    target = result.results[0]
    glued = sum(is_glued(word) for word in vectors.words) / len(vectors)
    print(
        f"{name}: {study.seconds:.0f} s, {study.largest_bytes / 1e9:.2f} GB in the largest process,"
        f" {result.trainings} models. Export: {export.seconds:.0f} s, {vectors.matrix.shape},"
        f" {1000 * glued:.2f} words in 1,000 with punctuation glued on.\n"
        f"  held out: {target.answer.held_out:.3f} by {target.answer.source};",
        json.dumps({name: round(score, 3) for name, score in target.baselines.items() if score}),
        flush=True,
    )
    return vectors


def is_glued(word: str) -> bool:
    """Return whether a word that is more than punctuation starts or ends with some."""
    return not is_punctuation(word) and (is_punctuation(word[0]) or is_punctuation(word[-1]))


def print_leads(scores: Scores) -> None:
    print(f"{'benchmark':32} {'gensim':9} ctxopt gensim   lead  in each split")
    for (benchmark, peer), splits in scores.items():
        ours, theirs = (mean(side) for side in zip(*splits, strict=True))
        leads = " ".join(f"{a - b:+.3f}" for a, b in splits)
        print(f"{benchmark:32} {peer:9} {ours:6.3f} {theirs:6.3f} {ours - theirs:+.3f}  {leads}")


def main(
    corpus: str,
    benchmarks: list[str],
    budget: str = "10m",
    splits: int = 1,
    kind: str = "similarity",
    language: str | None = None,
    test: Annotated[Path | None, typer.Option(resolve_path=True)] = None,
    whole: bool = False,
    other: Annotated[list[str] | None, typer.Option(help="Ratings that do not steer.")] = None,
    peers: Annotated[str, typer.Option(help="Any of defaults and sg=1.")] = "defaults,sg=1",
    keep: Annotated[Path | None, typer.Option(help="Keep the studies and gensim's runs.")] = None,
) -> None:
    corpus, *benchmarks = map(os.path.abspath, [corpus, *benchmarks])
    others = read_benchmarks(other or [])
    flags = [f"--budget={budget}", f"--kind={kind}"]
    if language:
        flags.append(f"--language={language}")
    with TemporaryDirectory() as temporary:
        folder = (keep or Path(temporary)).absolute()
        os.environ["CTXOPT_CACHE"] = str(folder / "cache")
        race = Race(
            corpus, benchmarks, folder, {"reading": {"language": language, "tokenise": True}}
        )
        theirs = {}
        for peer in filter(None, peers.split(",")):
            path, seconds, _ = race.train_once(race.gensim(PEERS[peer]), seed=1)
            theirs[peer] = ctxopt.Vectors.load(path)
            print(f"gensim, {peer}: {seconds:.0f} s on one thread", flush=True)

        scores: Scores = defaultdict(list)
        for seed in range(1, splits + 1):
            name = f"{Path(benchmarks[0]).stem}-{len(list(folder.glob('*.log'))) + 1}"
            steering, scored = list(map(Path, benchmarks)), []
            if not whole and not test:
                halve = halve_groups if kind == "groups" else halve_ratings
                steering, scored = halve(benchmarks, seed, folder / name)
            with chdir(folder):
                ours = run_study(name, corpus, steering, flags)
            entries = [{"path": path, "kind": kind} for path in (steering if test else scored)]
            for title, benchmark in (read_benchmarks(entries, test, language) | others).items():
                for peer, vectors in theirs.items():
                    sides = (open_model(side, language=language) for side in (ours, vectors))
                    overall = compare_models(title, benchmark, *sides)[0]
                    scores[title, peer].append(overall.scores)
            if whole:
                with chdir(folder):
                    held_out = ctxopt.load_study(name).result().results[0].answer.held_out
                for peer, vectors in theirs.items():
                    overall = ctxopt.evaluate(vectors, {"path": steering[0], "kind": kind})[0]
                    scores[overall.benchmark, peer].append((held_out, overall.score))
        print_leads(scores)


if __name__ == "__main__":
    typer.run(main)
