"""The readers on public data, against the counts of its makers and of a second implementation."""

from collections import Counter

import pytest

from ctxopt.api.corpora import corpus_stats
from ctxopt.data.catalogue import DATASETS
from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from ctxopt.files import fingerprint
from ctxopt.progress import no_progress

BAGS = "subj obj comp nummod appos nmod acl amod prep adv compound conjlr conjll"
SIMLEX = {"A": 111, "N": 666, "V": 222}


@pytest.mark.parametrize(
    ("name", "tokens", "sentences", "scheme"),
    [
        ("en-ewt-ud2.conllu", 254_818, 16_622, "ud"),
        ("en-ewt-ud1.conllu", 25_096, 2_077, "ud"),
        ("en-gum-stanford.conll", 34_097, 1_642, "stanford"),
        ("en-craft-clearnlp.conllu", 73_264, 3_011, "spacy"),
        ("de-gsd-ud2.conllu", 28_979, 1_776, "ud"),
        ("it-pud-ud2.conllu", 23_732, 1_000, "ud"),
        ("de-google.conll", 12_215, 800, "google"),
    ],
)
def test_treebanks(public_data, name, tokens, sentences, scheme):
    stats = corpus_stats(public_data / "treebanks" / f"{name}.bz2", {}, no_progress)
    assert (stats.tokens, stats.sentences, stats.scheme) == (tokens, sentences, scheme)
    assert stats.empty_bags == []


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        (
            "treebanks/en-ewt-ud2",
            "43870 26110 12724 3754 3792 15074 8346 24320 38756 37304 24942 18782 18782",
        ),
        (
            "wiki/00",
            "137986 83100 25650 22096 22108 55922 37888 174846 246206 110868 136076 97144 97144",
        ),
    ],
)
def test_pairs_by_bag(public_data, name, pairs):
    stats = corpus_stats(public_data / f"{name}.conllu.bz2", {}, no_progress)
    assert stats.bags == dict(zip(BAGS.split(), map(int, pairs.split()), strict=True))


@pytest.mark.parametrize(
    ("name", "items", "first_score", "classes", "dataset"),
    [
        ("SimLex-999.txt", 999, 1.58, SIMLEX, None),
        ("MSimLex999_German.txt", 999, 0.08, SIMLEX, "simlex-de"),
        ("MSimLex999_Italian.txt", 999, 0.0, SIMLEX, "simlex-it"),
        ("SimVerb-3500.txt", 3500, 6.81, {"V": 3500}, "simverb"),
        ("SimVerb-500-dev.txt", 500, 6.81, {"V": 500}, "simverb-dev"),
        ("SimVerb-3000-test.txt", 3000, 4.81, {"V": 3000}, "simverb-test"),
        ("MEN_dataset_lemma_form_full", 3000, 50, {"N": 2005, "A": 96, "V": 29}, "men"),
        ("MEN_dataset_natural_form_full", 3000, 50, {}, None),
        ("wordsim353.csv", 353, 6.77, {}, None),
        ("questions-words.txt", 19_544, None, {"family": 506}, "analogies"),
    ],
)
def test_benchmarks(public_data, name, items, first_score, classes, dataset):
    path = public_data / "benchmarks" / name
    benchmark = read_benchmark(path, BenchmarkFile(path=name))
    assert (len(benchmark.items), (benchmark.ratings() or [None])[0]) == (items, first_score)
    assert Counter(benchmark.classes).items() >= classes.items()
    assert not dataset or DATASETS[dataset].sha256 == fingerprint(path)
