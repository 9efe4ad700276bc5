"""Trains with ctxopt and with its peers as whole commands, and scores their vectors."""

import json
import sys
from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from timing import CTXOPT, timed

import ctxopt
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.contexts.kinds import parse_context
from ctxopt.files import writing
from ctxopt.training.settings import Training

SEEDS = (1, 2, 3)
Command = Callable[[int, Path], list[object]]
"""From a seed and the path of the vectors to the command that trains them, on one thread."""

GENSIM = """
from gensim.models import Word2Vec
model = Word2Vec(corpus_file={text!r}, seed={seed}, workers=1, **{options!r})
model.wv.save_word2vec_format({out!r}, binary=True)
"""
# Neither of these two takes a seed.
FASTTEXT = """
import fasttext, numpy
from gensim.models import KeyedVectors
model = fasttext.train_unsupervised({text!r}, thread=1, verbose=0, **{options!r})
vectors = KeyedVectors(model.get_dimension())
vectors.add_vectors(model.words, numpy.array([model[word] for word in model.words]))
vectors.save_word2vec_format({out!r}, binary=True)
"""
# Its own preprocessing is left out, so that it gets the same tokens.
HYPERHYPER = """
import tempfile
import hyperhyper
def split(lines):
    return [line.split() for line in lines]
corpus = hyperhyper.Corpus.from_file({text!r}, preproc_func=split)
with tempfile.TemporaryDirectory() as folder:
    bunch = hyperhyper.Bunch(folder + "/bunch", corpus)
    vectors = bunch.svd(keyed_vectors=True, evaluate=False, **{options!r})
vectors.save_word2vec_format({out!r}, binary=True)
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    scores: list[float]  # by benchmark


class Race:
    """Runs commands on one corpus. Their input files and vectors go into `folder`."""

    def __init__(
        self,
        corpus: str,
        benchmarks: list[str],
        folder: Path,
        settings: dict[str, object] | None = None,
    ) -> None:
        self._corpus = corpus
        self._benchmarks = benchmarks
        self._source = model_factory(corpus, parse_base_settings(settings)).source()
        self._folder = folder / self._source.corpus.key
        self._folder.mkdir(parents=True, exist_ok=True)
        names = ", ".join(Path(benchmark).name for benchmark in benchmarks)
        self.tokens = self._source.corpus.tokens
        print(f"{self.tokens:,} tokens. Scores: {names}", flush=True)

    def ctxopt(self, contexts: str, program: list[str] = CTXOPT) -> Command:
        """Return the command of a release of ctxopt, after filling that release's cache."""
        train = [*program, "train", "--corpus", self._corpus, "--contexts", contexts]
        timed(*train, "--epochs=1", "-o", self._folder / "vectors.bin")
        return lambda seed, out: [*train, f"--seed={seed}", "-o", out]

    def gensim(self, options: dict[str, float]) -> Command:
        """Return the command of `Word2Vec(**options)` on the tokens that ctxopt reads."""
        return self.peer(GENSIM, options)

    def tokens_file(self) -> Path:
        """Return a file of the tokens that ctxopt reads, with a sentence on each line."""
        text = self._folder / "text.txt"
        if not text.exists():
            encoded = self._source.corpus
            words = np.array(encoded.words.names, object)[encoded.words.ids]
            with writing(text) as file:
                for sentence in np.split(words, encoded.sentences[1:-1]):
                    file.write(" ".join(sentence).encode() + b"\n")
        return text

    def peer(self, template: str, options: dict[str, float]) -> Command:
        """Return the command of one of the scripts above, on the tokens that ctxopt reads."""
        text = self.tokens_file()

        def command(seed: int, out: Path) -> list[object]:
            script = template.format(text=str(text), seed=seed, options=options, out=str(out))
            return [sys.executable, "-P", "-c", script]

        return command

    def word2vecf(self, program: Path, contexts: str, settings: Training) -> Command:
        """Return the command of word2vecf on the pairs that ctxopt trains on.

        It takes no seed. So the seed orders the items of equal count in its vocabularies,
        which gives them other starting vectors and other negatives.
        """
        pairs = list(parse_context(contexts).open(self._source).named_pairs())
        files = {flag: self._folder / flag for flag in ("train", "wvocab", "cvocab")}
        files["train"].write_text("".join(f"{w} {c}\n" for w, c in pairs), "utf-8")
        flags = {"size": settings.dim, "negative": settings.negative, "alpha": settings.lr}
        flags |= {"sample": settings.sample, "iters": settings.epochs, "threads": 1, "binary": 1}

        def command(seed: int, out: Path) -> list[object]:
            for flag, items in zip(("wvocab", "cvocab"), zip(*pairs, strict=True), strict=True):
                counts = list(Counter(items).items())
                Random(seed).shuffle(counts)
                lines = [f"{item} {count}\n" for item, count in counts]
                files[flag].write_text("".join(["</s> 0\n", *lines]), "utf-8")  # it skips line 1
            options = {**flags, **files, "output": out, "debug": 0}
            return [program, *(part for f, value in options.items() for part in (f"-{f}", value))]

        return command

    def run(self, command: Command, seed: int) -> Run:
        """Time a command, and score its vectors."""
        out = self._folder / "vectors.bin"
        timing = timed(*command(seed, out))
        return Run(timing.seconds, timing.cpu_seconds, self._scores(out))

    def run_once(self, command: Command, seed: int) -> Run:
        """Like `run`, but reuse the vectors and times if the folder has them from this command."""
        out, seconds, cpu_seconds = self.train_once(command, seed)
        return Run(seconds, cpu_seconds, self._scores(out))

    def train_once(self, command: Command, seed: int) -> tuple[Path, float, float]:
        """Return a command's vectors, seconds and CPU seconds. It runs unless they are kept."""
        digest = sha256(repr(command(seed, Path())).encode()).hexdigest()
        out = self._folder / f"{digest[:12]}-{seed}.bin"
        times = out.with_suffix(".json")
        if times.exists():
            print(f"Reusing {out.name} and its times from an earlier run.", file=sys.stderr)
        else:
            timing = timed(*command(seed, out))
            times.write_text(json.dumps([timing.seconds, timing.cpu_seconds]))
        seconds, cpu_seconds = json.loads(times.read_text())
        return out, seconds, cpu_seconds

    def _scores(self, vectors: Path) -> list[float]:
        scores = ctxopt.evaluate(vectors, self._benchmarks)
        return [score.score for score in scores if score.subset == "all"]


def print_runs(title: str, runs: dict[str, list[Run]]) -> None:
    """Print each program's median times and mean scores, and set them beside the first one's."""
    print(f"\n{title}\n{'':10} seconds  ratio     CPU  ratio   scores and their mean (difference)")
    first_times = first_scores = None
    for name, own in runs.items():
        times = np.median([(run.seconds, run.cpu_seconds) for run in own], axis=0)
        scores = np.mean([[*run.scores, np.mean(run.scores)] for run in own], axis=0)
        if first_times is None or first_scores is None:
            first_times, first_scores = times, scores
        ratios, differences = times / first_times, scores - first_scores
        print(
            f"{name:10}",
            *(f"{time:7.2f} {ratio:6.2f}" for time, ratio in zip(times, ratios, strict=True)),
            *(f"  {s:.3f} ({d:+.3f})" for s, d in zip(scores, differences, strict=True)),
            flush=True,
        )
