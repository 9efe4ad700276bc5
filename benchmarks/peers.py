"""Runs ctxopt and its peers on the same work, and prints speed ratios and quality.

Every time is that of a whole command, from an encoded corpus or a prepared file to saved
vectors. Seed 1 runs on one thread, and seeds 2 and 3 on two.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

import numpy as np
import typer
from timing import CTXOPT, timed

import ctxopt
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.contexts.kinds import parse_context

DIM, NEGATIVE, LR, SAMPLE, MIN_COUNT = 300, 15, 0.025, 1e-4, 10
RUNS = [(1, 1), (2, 2), (3, 2)]  # seed and threads
Command = Callable[[int, int], list[object]]

GENSIM = """
from gensim.models import Word2Vec
Word2Vec(corpus_file={text!r}, sg=1, vector_size={DIM}, window={size}, negative={NEGATIVE},
         alpha={LR}, min_alpha={LR} * 1e-4, sample={SAMPLE}, min_count={MIN_COUNT}, epochs={epochs},
         seed={seed}, workers={threads}).wv.save_word2vec_format({out!r}, binary=True)
"""
FASTTEXT = """
import fasttext, ctxopt
model = fasttext.train_unsupervised({text!r}, "skipgram", dim={DIM}, ws={size}, neg={NEGATIVE},
    lr={LR}, t={SAMPLE}, minCount={MIN_COUNT}, epoch={epochs}, thread={threads}, maxn=0, verbose=0)
ctxopt.Vectors(model.words, model.get_input_matrix()).save({out!r})
"""


class Bench:
    def __init__(self, corpus: str, benchmarks: list[str], folder: Path) -> None:
        self.corpus, self.benchmarks, self.folder = corpus, benchmarks, folder
        self.out, self.text = str(folder / "vectors.bin"), str(folder / "text.txt")
        settings = parse_base_settings({"training.min_count": MIN_COUNT})
        self.source = model_factory(corpus, settings).base_source()
        encoded = self.source.corpus
        words = np.array(encoded.words.names, object)[encoded.words.ids]
        sentences = np.split(words, encoded.sentences[1:-1])
        Path(self.text).write_text("".join(" ".join(s) + "\n" for s in sentences), "utf-8")
        print(f"{encoded.tokens:,} tokens. Scores: {', '.join(Path(b).name for b in benchmarks)}")

    def ours(self, spec: str, epochs: int) -> Command:
        fixed = f"--dim={DIM} --negative={NEGATIVE} --lr={LR} --sample={SAMPLE} --epochs={epochs}"
        return lambda seed, threads: [
            *(*CTXOPT, "train", "--corpus", self.corpus, "--contexts", spec, "-o", self.out),
            *f"{fixed} --min-count={MIN_COUNT} --seed={seed} --threads={threads}".split(),
        ]

    def script(self, template: str, size: int, epochs: int) -> Command:
        fixed = globals() | {"text": self.text, "out": self.out, "size": size, "epochs": epochs}
        return lambda seed, threads: [
            *(sys.executable, "-P", "-c", template.format(**fixed, seed=seed, threads=threads))
        ]

    def word2vecf(self, binary: Path, spec: str, epochs: int) -> Command:
        """It has no seed, so its runs differ only by their threads' timing."""
        pairs = list(parse_context(spec).open(self.source).named_pairs())
        files = {flag: self.folder / flag for flag in ("train", "wvocab", "cvocab")}
        files["train"].write_text("".join(f"{w} {c}\n" for w, c in pairs), "utf-8")
        for flag, items in zip(("wvocab", "cvocab"), zip(*pairs, strict=True), strict=True):
            counts = [("</s>", 0), *Counter(items).most_common()]  # it passes over the first line
            files[flag].write_text("".join(f"{item} {n}\n" for item, n in counts), "utf-8")
        flags = {"size": DIM, "negative": NEGATIVE, "alpha": LR, "sample": SAMPLE, "iters": epochs}
        flags |= {**files, "output": self.out, "binary": 1, "debug": 0}
        return lambda seed, threads: [
            binary,
            *(part for f, v in {**flags, "threads": threads}.items() for part in (f"-{f}", v)),
        ]

    def race(self, title: str, ours: Command, peers: dict[str, Command]) -> None:
        """Ours runs before and after the peers, so that a busy spell is unlikely to miss it."""
        seconds: dict[tuple[str, int], list[float]] = defaultdict(list)
        scores: dict[str, dict[int, list[float]]] = defaultdict(dict)
        for seed, threads in RUNS:
            for name, command in [("ctxopt", ours), *peers.items(), ("ctxopt", ours)]:
                seconds[name, threads].append(timed(*command(seed, threads)).seconds)
                found = ctxopt.evaluate(self.out, self.benchmarks)
                scores[name][seed] = [s.score for s in found if s.subset == "all"]
        print(
            f"\n{title}\n{'':10} 1 thread, ratio   2 threads, ratio   speed-up   scores (deviation)"
        )
        for name, by_seed in scores.items():
            one, two = mean(seconds[name, 1]), mean(seconds[name, 2])
            columns = zip(*by_seed.values(), strict=True)
            print(
                f"{name:10} {one:7.1f} s {one / mean(seconds['ctxopt', 1]):5.1f}",
                f"{two:10.1f} s {two / mean(seconds['ctxopt', 2]):5.1f} {one / two:10.2f}  ",
                *(f"{mean(column):.3f} ({stdev(column):.3f}) " for column in columns),
                flush=True,
            )


def main(
    corpus: str,
    benchmarks: list[str],
    word2vecf: Path | None = None,
    window_epochs: int = 5,
    bag_epochs: int = 15,
) -> None:
    with TemporaryDirectory() as folder:
        bench = Bench(corpus, benchmarks, Path(folder))
        for size in (2, 5):
            spec = f"window:size={size}"
            peers = {"gensim": bench.script(GENSIM, size, window_epochs)}
            if size == 2 and find_spec("fasttext"):
                peers["fastText"] = bench.script(FASTTEXT, size, window_epochs)
            bench.race(f"{spec}, {window_epochs} epochs", bench.ours(spec, window_epochs), peers)
        if word2vecf:
            spec = "amod+conj"
            peers = {"word2vecf": bench.word2vecf(word2vecf, spec, bag_epochs)}
            bench.race(f"{spec}, {bag_epochs} epochs", bench.ours(spec, bag_epochs), peers)


if __name__ == "__main__":
    typer.run(main)
