import numpy as np
import pytest

from ctxopt import CtxoptError
from ctxopt.api.corpora import corpus_stats
from ctxopt.contexts import pair_table
from ctxopt.contexts.kinds import parse_context
from ctxopt.contexts.schemes import BAGS
from ctxopt.corpus import store
from ctxopt.progress import no_progress
from helpers import conllu, pairs_of, stream_of, write

EVERY_BAG = "+".join(BAGS)
FIGURE_1 = (
    "Australian/2/amod scientist/3/nsubj discovers/0/root stars/3/{obj} {with_telescope} ./3/punct"
)
SECOND = (
    "Two/3/{num} star/3/{nn} maps/6/nsubj and/{cc}/cc charts/3/conj "
    "burned/0/root quickly/6/advmod {because_of_heat}"
)
SCHEMES = {
    "ud": ("obj", "with/6/case telescope/3/obl", "nummod", "compound", 5,
           "because/10/case of/8/fixed heat/6/obl"),
    "ud1": ("dobj", "with/6/case telescope/3/nmod", "nummod", "compound", 3,
            "because/10/case of/8/mwe heat/6/nmod"),
    "stanford": ("dobj", "with/3/prep telescope/5/pobj", "num", "nn", 3,
                 "because/9/mwe of/6/prep heat/9/pobj"),
    "spacy": ("dobj", "with/3/prep telescope/5/pobj", "nummod", "compound", 3,
              "because/6/prep of/8/pcomp heat/8/pobj"),
    "google": ("dobj", "with/3/adpmod telescope/5/adpobj", "num", "compmod", 3,
               "because/9/mwe of/6/adpmod heat/9/adpobj"),
}  # fmt: skip
ON_PAPER = """
scientist australian_amod | australian scientist_amod-1
discovers scientist_subj | scientist discovers_subj-1 | discovers stars_obj | stars discovers_obj-1
discovers telescope_prep:with | telescope discovers_prep:with-1
maps two_nummod | two maps_nummod-1 | maps star_compound | star maps_compound-1
burned maps_subj | maps burned_subj-1 | burned quickly_adv | quickly burned_adv-1
maps charts_conjlr | charts maps_conjlr-1 | maps charts_conjll | charts maps_conjll
burned heat_prep:because_of | heat burned_prep:because_of-1
"""


def parsed_in(scheme):
    names = "obj", "with_telescope", "num", "nn", "cc", "because_of_heat"
    parts = dict(zip(names, SCHEMES[scheme], strict=True))
    return write("a.conllu", conllu(FIGURE_1.format(**parts), SECOND.format(**parts)))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_same_sentences_give_the_same_pairs_in_every_scheme(scheme):
    path = parsed_in(scheme)
    expected = [pair.strip() for pair in ON_PAPER.strip().replace("\n", "|").split("|")]
    assert sorted(pairs_of(path, EVERY_BAG)) == sorted(expected)
    assert corpus_stats(path, {}, no_progress).scheme == scheme.rstrip("1")


def test_pairs_come_in_corpus_order_and_not_bag_after_bag():
    words = [pair.split()[0] for pair in pairs_of(parsed_in("ud"), "obj+amod+subj")]
    assert " ".join(words) == "australian scientist scientist discovers discovers stars maps burned"


def test_deps_all_has_every_arc_under_its_own_label_but_the_collapsed_case():
    text = conllu("his/2/nmod:poss dog/3/nsubj:pass sat/0/root on/5/case it/3/obl ./3/punct")
    contexts = {pair.split()[1] for pair in pairs_of(write("a.conllu", text), "deps-all")}
    forward = {context for context in contexts if not context.endswith("-1")}
    assert forward == {"his_nmod:poss", "dog_nsubj:pass", "it_prep:on", "._punct"}


def test_the_exceptions_of_the_table():
    text = conllu(
        "Ann/3/nmod:poss 's/1/case cat/0/root both/3/conj:preconj today/3/obl:tmod",
        "ran/0/root out/4/case of/4/case town/1/obl",
    )
    pairs = pairs_of(write("a.conllu", text), EVERY_BAG)
    forward = [pair for pair in pairs if not pair.endswith("-1")]
    assert forward == ["cat ann_nmod", "cat today_nmod", "ran town_prep:out"]


def test_a_preposition_gives_an_arc_for_each_object_and_a_dative_can_be_either():
    text = conllu(
        "gave/0/root him/1/dative to/1/dative her/3/pobj them/3/pobj by/1/agent me/6/pobj up/1/prep"
    )
    pairs = [pair for pair in pairs_of(write("a.conllu", text), EVERY_BAG) if "-1" not in pair]
    assert pairs == ["gave him_obj", "gave her_prep:to", "gave them_prep:to", "gave me_prep:by"]


def test_words_are_cut_by_tokens_and_contexts_by_pairs():
    text = conllu("red/2/amod car/0/root", "red/2/amod bus/0/root", "red/2/amod car/0/root")
    pairs = pairs_of(write("a.conllu", text), "amod", training__min_count=2)
    assert pairs == ["red car_amod-1", "car red_amod"] * 2


def test_a_table_of_ones_own_can_split_bags():
    bags = {"with": ["prep:with"], "other": ["prep"], "doer": ["nsubj"]}
    assert pairs_of(parsed_in("ud"), "with", contexts__bags=bags) == [
        "discovers telescope_with:with",
        "telescope discovers_with:with-1",
    ]
    assert len(pairs_of(parsed_in("ud"), "other", contexts__bags=bags)) == 2
    with pytest.raises(CtxoptError, match="limited to 64 bags"):
        pairs_of("missing", "b0", contexts__bags={f"b{n}": ["dep"] for n in range(65)})


def test_spans_and_scans_do_not_change_the_pairs(planted, monkeypatch, tmp_path):
    expected = pairs_of(planted[0], "prep+obj")
    monkeypatch.setenv("CTXOPT_CACHE", str(tmp_path))
    monkeypatch.setattr(store, "SPAN_TOKENS", 1000)
    monkeypatch.setattr(pair_table, "PART_PAIRS", 777)
    monkeypatch.setattr(pair_table, "MAX_COPIED_PAIRS", 0)
    assert pairs_of(planted[0], "prep+obj") == expected


def kept_contexts(stream, sample):
    batch = stream.sampled(sample)
    drawn = [batch(part, seed << 20).contexts for part in range(stream.parts) for seed in range(20)]
    return np.bincount(np.concatenate(drawn)) / 20


def test_a_weight_samples_its_bag_at_that_rate(planted):
    stream = stream_of(planted[0], "amod*0.25+obj")
    in_amod = np.array(["_amod" in name for name in stream.context_names()])
    kept = kept_contexts(stream, 0)
    assert kept[in_amod].sum() == pytest.approx(2500, rel=0.02)
    assert kept[~in_amod].sum() == 10_000
    assert stream.pair_count() == 12_500


def test_word_and_context_are_subsampled_separately():
    stream = stream_of(write("a.conllu", conllu("a/2/amod b/0/root") * 5000), "amod")
    chance = (0.05 / 0.5) ** 0.5 + 0.05 / 0.5
    assert kept_contexts(stream, 0.05) == pytest.approx([5000 * chance**2] * 2, rel=0.03)


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("conjll + amod+conjlr", "amod+conj"),
        ("coord", "conjlr"),
        ("best-verbs", "acl+adv+conj+prep"),
        ("conj*0.5+amod*1", "amod+conj*0.5"),
        ("window:stop=remove,size=5,position=symmetric", "window:size=5,stop=remove"),
        ("window:size=1,weighting=sqrt", "window:size=1"),
        ("window:size=2,weighting=flat", "bow:2"),
    ],
)
def test_specs_that_mean_the_same_are_written_the_same(text, canonical):
    assert parse_context(text).text == canonical
    assert parse_context(canonical) == parse_context(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("amod+subjj", "Unknown bag 'subjj'.*Did you mean 'subj'.*nummod"),
        ("", "Unknown bag ''"),
        ("amod*2", "at most 1"),
        ("amod*nan", "at most 1"),
        ("bow:0", "size"),
        ("window:sise=2", "Did you mean 'size'"),
        ("window:position=up", "'symmetric', 'left' or 'right', not 'up'"),
    ],
)
def test_a_wrong_spec_is_explained(text, message):
    with pytest.raises(CtxoptError, match=message):
        parse_context(text)
