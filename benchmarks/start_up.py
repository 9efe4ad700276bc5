"""Times the commands that should answer at once, beside gensim's answer to the same question.

Each time is that of a whole process. gensim loads the same vectors in its own format, and lists a
word's neighbours. The first search builds the index, and is not counted.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from gensim.models import KeyedVectors
from timing import CTXOPT, print_spread, timed

import ctxopt

GENSIM = (
    "import sys; from gensim.models import KeyedVectors; "
    "print(KeyedVectors.load(sys.argv[1]).most_similar(sys.argv[2]))"
)


def main(
    corpus: str,
    word: str = "government",
    misspelt: str = "goverment",
    language: str = "en",
    rounds: int = 7,
) -> None:
    """CORPUS is a small text, such as 500,000 words. The default blends are trained on it."""
    with TemporaryDirectory() as temporary:
        model, finder, peer = (Path(temporary, name) for name in ("model", "finder", "peer.kv"))
        ours = ["env", f"CTXOPT_CACHE={temporary}/cache", *CTXOPT]
        train = *ours, "train", "--corpus", corpus, "--language", language, "--contexts"
        timed(*train, "auto", "-o", f"{model}/")
        timed(*train, "auto:search", "-o", f"{finder}/")
        vectors = ctxopt.load(model).vectors
        keyed = KeyedVectors(vectors.matrix.shape[1])
        keyed.add_vectors(list(vectors.words), vectors.matrix)
        keyed.save(str(peer))
        commands = {
            "gensim": [sys.executable, "-c", GENSIM, peer, word],
            "--help": [*ours, "--help"],
            "neighbours": [*ours, "neighbours", model, word],
            "neighbours, misspelt": [*ours, "neighbours", model, misspelt],
            "search": [*ours, "search", finder, "--corpus", corpus, word],
            "search, misspelt": [*ours, "search", finder, "--corpus", corpus, misspelt],
        }
        timed(*commands["search"])
        timings = [{name: timed(*each) for name, each in commands.items()} for _ in range(rounds)]
    seconds = [{name: timing.seconds for name, timing in each.items()} for each in timings]
    print_spread(f"Seconds, with {len(vectors):,} words in {keyed.vector_size} dimensions", seconds)
    ratios = [{name: each[name] / each["gensim"] for name in list(each)[1:]} for each in seconds]
    print_spread("As a share of gensim's", ratios)


if __name__ == "__main__":
    typer.run(main)
