"""Sets the default blend with a pretrained source beside its two parts and the source itself.

Each of our models is saved and loaded again, and scored on all items. Sentence pairs are also
given to a table that model2vec distils from the source.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer
from pooling import pair_score
from reruns import print_table
from scipy.stats import spearmanr

import ctxopt
from ctxopt.api.scores import read_benchmarks
from ctxopt.embedder.vectors import unit_rows
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.pretrained.locating import locate
from ctxopt.pretrained.sources import Source, open_source


class Normalised:
    """Gives any function of texts the `encode` of an Embedder."""

    def __init__(self, function) -> None:
        self.encode = lambda texts: unit_rows(np.float32(function(list(texts))))


def whole_score(source: Source, benchmark: Benchmark) -> float:
    words = sorted({word for pair in benchmark.items for word in pair})
    vectors = dict(zip(words, unit_rows(source.words(words)), strict=True))
    cosines = [vectors[a] @ vectors[b] for a, b in benchmark.items]
    return spearmanr(benchmark.ratings(), cosines).statistic


def main(
    source: str,
    ratings: list[Path],
    corpus: Annotated[list[str], typer.Option()],
    language: str = "en",
    sentences: Annotated[Path | None, typer.Option(help="Rated pairs of sentences.")] = None,
) -> None:
    keys, read = {"reading.language": language}, read_benchmarks(ratings)
    both = ctxopt.train(corpus, "auto", keys | {"pretrained": source})
    members, _, whiten = both.configuration.rpartition(" ")
    (table,) = [member for member in members.split(" & ") if member.startswith("pretrained:")]
    models = {
        "the corpus alone": ctxopt.train(corpus, "auto", keys),
        "our table from the source": ctxopt.train(corpus, f"{table} {whiten}", keys),
        "both": both,
        "both, cut to 256": ctxopt.train(corpus, both.configuration, keys | {"max_dim": 256}),
    }
    whole = open_source(locate(source))
    rows = {"the source as it comes": [whole_score(whole, each) for each in read.values()]}
    with TemporaryDirectory() as folder:
        for name, model in models.items():
            model.save(folder)
            loaded = ctxopt.load(folder)
            rows[name] = [ctxopt.evaluate(loaded, path)[0].score for path in ratings]
            rows[name] += [pair_score(loaded, sentences)] if sentences else []
    if sentences:
        from model2vec.distill import distill

        rows["the source as it comes"].append(pair_score(Normalised(whole.texts), sentences))
        distilled = Normalised(distill(source).encode)
        rows["model2vec's table"] = [*[None] * len(read), pair_score(distilled, sentences)]
    cells = [[name, *(f"{x:.3f}" if x else "" for x in row)] for name, row in rows.items()]
    print_table(source, ["", *read, *([sentences.stem] if sentences else [])], cells)


if __name__ == "__main__":
    typer.run(main)
