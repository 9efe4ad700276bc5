"""Prepositions of several words, and TIGER's trees, with pairs worked out on paper."""

import pytest

from ctxopt.api.corpora import corpus_stats
from ctxopt.contexts.schemes import BAGS, SCHEMES
from ctxopt.progress import no_progress
from helpers import conllu, pairs_of, write


def forward_pairs(sentence, scheme):
    bags = "+".join(bag for bag in BAGS if bag != "conjll")
    pairs = pairs_of(write("a.conllu", conllu(sentence)), bags, contexts__scheme=scheme)
    return sorted(pair for pair in pairs if not pair.endswith("-1"))


@pytest.mark.parametrize(
    ("scheme", "sentence", "expected"),
    [
        ("spacy", "ran/0/root out/1/prep of/2/prep the/5/det house/3/pobj", "house_prep:out_of"),
        ("stanford", "ran/0/root out/1/prep of/2/pcomp house/3/pobj", "house_prep:out_of"),
        ("google", "ran/0/root out/1/adpmod of/2/adpcomp house/3/adpobj", "house_prep:out_of"),
        (
            "spacy",
            "ran/0/root out/1/prep from/2/prep under/3/prep it/4/pobj",
            "it_prep:out_from_under",
        ),
        (
            "spacy",
            "ran/0/root out/1/prep of/2/prep house/3/pobj into/2/prep town/5/pobj",
            "house_prep:out_of town_prep:into",
        ),
    ],
)
def test_a_preposition_under_another_keeps_its_verb(scheme, sentence, expected):
    assert forward_pairs(sentence, scheme) == [f"ran {context}" for context in expected.split()]


GERMAN = {
    "der/3/nk/_/DET alte/3/nk/_/ADJ mann/4/sb/_/NOUN gab/0/root/_/VERB ihr/4/da/_/PRON "
    "zwei/7/nk/_/NUM äpfel/4/oa/_/NOUN und/7/cd/_/CCONJ birnen/8/cj/_/NOUN": "mann alte_amod|"
    "gab mann_subj|gab ihr_obj|gab äpfel_obj|äpfel zwei_nummod|äpfel birnen_conjlr",
    "er/2/sb/_/PRON ist/0/root/_/AUX heute/7/mo/_/ADV im/7/mo/_/ADP haus/4/nk/_/NOUN "
    "karls/5/ag/_/PROPN gesehen/8/oc/_/VERB worden/2/oc/_/AUX": "gesehen er_subj|"
    "gesehen heute_adv|gesehen haus_prep:im|haus karls_nmod",
    "fuhr/0/root/_/VERB bis/3/ac/_/ADP zum/1/mo/_/ADP meer/3/nk/_/NOUN und/3/cd/_/CCONJ "
    "nach/5/cj/_/ADP rom/6/nk/_/PROPN ab/1/svp/_/ADP": "fuhr meer_prep:bis_zum|"
    "fuhr rom_prep:nach|fuhr ab_compound",
    "Onkel/3/SB/_/NN Karl/1/NK/_/NE wartet/0/ROOT/_/VVFIN auf/3/OP/_/APPR die/6/NK/_/ART "
    "Post/4/NK/_/NN": "wartet onkel_subj|onkel karl_appos|wartet post_prep:auf",
}


@pytest.mark.parametrize("sentence", GERMAN, ids=range(len(GERMAN)))
def test_tiger_is_recognised_and_joins_content_words(sentence):
    assert forward_pairs(sentence, None) == sorted(GERMAN[sentence].split("|"))
    assert corpus_stats("a.conllu", {}, no_progress).scheme == "tiger"


def test_the_bags_that_a_parsers_labels_cannot_fill():
    labels = ["nsubj", "obl:tmod", "conj", "det"]
    assert set(BAGS) - set(SCHEMES["ud"].empty_bags(labels)) == {"subj", "nmod", "conjlr", "conjll"}
    assert "prep" not in SCHEMES["ud"].empty_bags([*labels, "case"])
