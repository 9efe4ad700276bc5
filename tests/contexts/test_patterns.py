import numpy as np
import pytest

import ctxopt
from ctxopt.api.corpora import corpus_patterns
from ctxopt.progress import no_progress
from helpers import pairs_of, write

PADDING = "the the the the the\n" * 1000  # makes the other words rare enough to be fillers


def test_matches_worked_out_on_paper():
    text = "cats and dogs\nfrom Rome to Oslo\ntea , and milk\nthe or it\nup and\ndown\n"
    assert pairs_of(write("a.txt", text + PADDING), "sp") == [
        "cats dogs_sp",
        "dogs cats_sp-1",
        "rome oslo_sp",
        "oslo rome_sp-1",
    ]


def test_patterns_can_come_from_a_file():
    path = write("a.txt", "Tag und Nacht\ncats and dogs\n" + PADDING)
    write("mine.txt", "# pattern\tpairs\nX UND Y\t12\t0.3\n")
    assert pairs_of(path, "sp", contexts__patterns="mine.txt") == ["tag nacht_sp", "nacht tag_sp-1"]
    write("mine.txt", "X und Z\n")
    with pytest.raises(ctxopt.CtxoptError, match=r"mine.txt, line 1: .*one X and one Y"):
        pairs_of(path, "sp", contexts__patterns="mine.txt")


def test_discovery_keeps_the_symmetric_pattern_alone():
    frequent = "".join(f"f{n}\n" * 40 for n in range(998))
    lines = [
        f"w{a} and w{a + 1}\nw{a + 1} and w{a}\nw{a} of w{a + 1}\n" for a in np.arange(0, 200, 2)
    ]
    path = write("a.txt", frequent + "".join(lines) * 3)
    assert corpus_patterns(path, 50, {}, no_progress) == [("X and Y", 200, 1.0)]


def test_a_pair_file_trains_on_the_pairs_that_it_holds():
    write("pairs.txt", "Dog bark_subj\r\ncat\tpurr_subj\r\n\r\nDog bark_subj\r\nrare once\r\n" * 2)
    settings = {"training": {"min_count": 3, "sample": 0, "epochs": 1}}
    model = ctxopt.train_pairs("pairs.txt", settings)
    assert (model.vectors.words, model.context_vectors().words) == (["Dog"], ["bark_subj"])
    assert model.updates == 4
    with pytest.raises(ctxopt.CtxoptError, match=r"bad.txt, line 2: expected a word and a context"):
        ctxopt.train_pairs(write("bad.txt", "a b\na b c\n"))
