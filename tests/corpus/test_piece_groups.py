import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxopt.corpus.piece_groups import segment_pieces
from ctxopt.embedder.word_rules import WordRules

PLAIN = ["a", "Word", "US", "1", "20", "(", ")", ",", '"']
OTHERS = [*".;:?'_-+#\x01\u00e9\u0301\u00ad\u200d\u2019\u05d0\u6771\uff21", "Mr.", "'s", "www."]
PIECES = st.one_of(
    st.lists(st.sampled_from(parts), min_size=1, max_size=6).map("".join)
    for parts in (PLAIN, PLAIN + OTHERS)
)


@pytest.mark.parametrize("language", [None, "en", "el", "fr", "fi", "he", "ja", "tr"])
@settings(max_examples=100)
@given(st.lists(PIECES, min_size=1, max_size=30), st.booleans())
def test_groups_give_the_words_that_the_rules_give_all_together(language, pieces, whole_tokens):
    rules, lines = WordRules(language, whole_tokens), "".join(f"{each}\n" for each in pieces)
    assert segment_pieces(lines.encode(), rules) == rules.segment(lines)


def test_a_listed_word_keeps_its_plain_marks():
    assert segment_pieces(b"f(x),\n", WordRules(protected=("f(x)",))) == "f(x)\n,\n\r\n"
