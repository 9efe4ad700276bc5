import numpy as np
import pytest

import ctxopt
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.cache import Cache
from ctxopt.corpus.lemmas import word_of_form
from ctxopt.corpus.settings import Reading
from helpers import conllu, write


def lemma_corpus(text, name="c.txt", **reading):
    keys = {"reading": {"unit": "lemma", **reading}, "training.min_count": 1}
    return model_factory(write(name, text), parse_base_settings(keys)).source().corpus


def tokens(corpus):
    return [corpus.words.names[word] for word in corpus.words.ids]


def test_english_text_gets_the_dictionarys_lemmas():
    corpus = lemma_corpus("Mice ran and the mouse runs\n")
    assert tokens(corpus) == ["mouse", "run", "and", "the", "mouse", "run"]
    assert corpus.words.names[:2] == ["mouse", "run"]
    assert corpus.words.counts.tolist() == [2, 2, 1, 1]


def test_another_language_needs_its_name(caplog):
    text = "Kinder gingen durch Häuser\n"
    assert tokens(lemma_corpus(text)) == ["kinder", "gingen", "durch", "häuser"]
    assert "--language" in caplog.text
    assert tokens(lemma_corpus(text, language="de")) == ["kind", "gehen", "durch", "haus"]


def test_a_german_form_is_looked_up_with_the_capital_that_it_mostly_has():
    nouns = "Haus Hause Häuser Zimmer Tage Worte"
    lemmas = ["haus", "haus", "haus", "zimmer", "tag", "wort"]
    assert tokens(lemma_corpus(f"{nouns}\n", language="de")) == lemmas
    verbs = "Waren sie da? Sie waren da, und wir waren da.\n"
    assert tokens(lemma_corpus(verbs, "verbs.txt", language="de")).count("sein") == 3


def lemmas_of(text, language, **reading):
    """Return the lemma of each form of a raw text."""
    corpus = lemma_corpus(text, language=language, **reading)
    forms = [corpus.forms.names[form] for form in corpus.forms.ids]
    return dict(zip(forms, tokens(corpus), strict=True))


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("en", "don't isn't won't doesn't wasn't haven't shouldn't"),
        ("cs", "není nemám nechtěl nenechal"),
        ("hr", "nisam neću"),
        ("lv", "nav nebija"),
        ("tr", "gelmedi gelmiyor"),
    ],
)
def test_a_lemma_keeps_negation(language, forms):
    assert lemmas_of(forms, language) == {form: form for form in forms.split()}


def test_the_same_verbs_without_negation_are_merged():
    assert lemmas_of("does is was", "en") == {"does": "do", "is": "be", "was": "be"}
    assert lemmas_of("mám chtěl", "cs") == {"mám": "mít", "chtěl": "chtít"}


def test_names_and_acronyms_keep_their_forms():
    text = "The US funds AIDS research in Wales. Mice saw Mars, Gates and Edwards. Rats met us."
    lemmas = lemmas_of(text, "en")
    for name in ("us", "aids", "wales", "mars", "gates", "edwards"):
        assert lemmas[name] == name
    assert (lemmas["mice"], lemmas["rats"], lemmas["funds"]) == ("mouse", "rat", "fund")


def test_the_same_spellings_as_ordinary_words_are_merged():
    lemmas = lemmas_of("It aids us, and opens gates.", "en")
    assert (lemmas["aids"], lemmas["us"], lemmas["gates"]) == ("aid", "we", "gate")


def test_a_name_is_kept_at_the_start_of_a_sentence_and_in_a_text_without_capitals():
    assert lemmas_of("Wales is hilly.", "en")["wales"] == "wales"
    assert lemmas_of("we went to wales .\n" * 5, "en")["wales"] == "wales"
    assert lemmas_of("Il va à Paris.", "fr")["paris"] == "paris"


def test_a_text_that_is_all_in_capitals_has_no_acronyms():
    assert lemmas_of("THE MICE RAN HOME\n" * 300, "en")["mice"] == "mouse"


def test_a_name_that_declines_is_merged():
    assert lemmas_of("Он живёт в Москве.", "ru")["москве"] == "москва"


def test_english_lemmas_are_real_words():
    expected = {
        "developed": "develop",
        "playing": "play",
        "growing": "grow",
        "fixed": "fix",
        "preferred": "prefer",
        "determining": "determine",
        "fantasies": "fantasy",
        "loaves": "loaf",
        "singing": "sing",
        "hoping": "hope",
        "pasted": "paste",
        **{form: form for form in ("1990s", "16th", "fs", "km", "unpaid", "reed")},
    }
    assert lemmas_of(" ".join(expected), "en") == expected
    assert lemmas_of("developed develope", "en")["developed"] == "develop"


def test_a_german_noun_never_takes_a_verbs_lemma_nor_a_verb_a_made_up_one():
    lemmas = lemmas_of("Der Gärtner mit dem Becher aussah wie die Kinder.", "de")
    assert (lemmas["gärtner"], lemmas["becher"]) == ("gärtner", "becher")
    assert (lemmas["aussah"], lemmas["kinder"]) == ("aussah", "kind")


def test_an_elided_word_gets_its_whole_form():
    lemmas = lemmas_of("L'eau qu'il s'offre n'est pas d'ici.", "fr")
    assert [lemmas[form] for form in ("l", "qu", "s", "n", "d")] == ["le", "que", "se", "ne", "de"]


def test_the_rules_of_an_earlier_study_give_its_own_lemmas():
    lemmas = lemmas_of("The US don't fund Wales.", "en", version=2)
    assert (lemmas["us"], lemmas["don't"], lemmas["wales"]) == ("we", "do", "wale")


def test_fewer_tokens_are_merged_with_a_wrong_word_than_by_the_dictionary_alone(public_data):
    """The oracle is the treebank's own lemmas."""

    def words(**reading):
        keys = {"reading": {"unit": "lemma", "language": "en", **reading}}
        files = list(public_data.glob("treebanks/en-ewt-ud2*"))
        corpus = model_factory(files, parse_base_settings(keys)).source().corpus
        return np.array(tokens(corpus)), np.array(corpus.forms.names)[corpus.forms.ids]

    gold, forms = words(lemmas="corpus")
    ours, unchecked = (words(lemmas="dictionary", version=version)[0] for version in (3, 2))
    wrong = [np.mean((each != gold) & (each != forms)) for each in (ours, unchecked)]
    assert wrong[0] < 0.7 * wrong[1]
    assert np.mean(ours == gold) > 0.96


@pytest.mark.parametrize(
    ("given", "code"),
    [("eng", "en"), ("fra", "fr"), ("fre", "fr"), ("GER", "de"), ("cmn-Hans", "zh"), ("iw", "he")],
)
def test_every_code_of_a_language_means_the_same(given, code):
    assert Reading(language=given).language == code
    assert Reading(language=given, version=2).language == given.lower().partition("-")[0]


def test_french_by_its_three_letter_code_splits_elisions():
    assert tokens(lemma_corpus("l'eau", language="fra")) == ["le", "eau"]


def test_a_parse_gives_its_own_lemmas_unless_it_has_none():
    own = conllu("mice/2/nsubj/rodent ran/0/root/move")
    assert tokens(lemma_corpus(own, "own.conllu")) == ["rodent", "move"]
    assert tokens(lemma_corpus(own, "own.conllu", lemmas="dictionary")) == ["mouse", "run"]
    assert tokens(lemma_corpus(conllu("mice/2/nsubj ran/0/root"), "c.conllu")) == ["mouse", "run"]


def test_the_corpus_as_source_keeps_the_forms_of_plain_text():
    assert tokens(lemma_corpus("mice ran\n", lemmas="corpus")) == ["mice", "ran"]


def test_a_dictionary_that_does_not_exist_is_refused():
    with pytest.raises(ctxopt.CtxoptError, match="no dictionary of lemmas for the language ja"):
        lemma_corpus("a b\n", lemmas="dictionary", language="ja")


def test_a_form_stands_for_its_commonest_lemma():
    saw, see = "saw/0/root/saw", "saw/0/root/see"
    corpus = lemma_corpus(conllu(saw, see, see, *["saws/0/root/saw"] * 4), "c.conllu")
    lemmas = [corpus.words.names[word] for word in word_of_form(corpus, Cache())]
    assert dict(zip(corpus.forms.names, lemmas, strict=True)) == {"saw": "see", "saws": "saw"}
