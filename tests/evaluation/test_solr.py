"""Solr's synonym files, read as groups."""

import pytest

from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from helpers import write

PLAIN = "Wagen, Auto\nHaus, Gebäude\nArzt, Doktor\nPferd, Ross\nGeige, Violine\n"


def groups_in(text, **options):
    file = BenchmarkFile(path="s.txt", kind="groups", **options)
    benchmark = read_benchmark(write("s.txt", text), file)
    return [{benchmark.items[item][0] for item in group} for group in benchmark.groups]


@pytest.mark.parametrize("others", [PLAIN, "Rad => Velo\nLift => Aufzug\n"])
@pytest.mark.parametrize(
    ("rule", "terms"),
    [
        ("Handy, Natel => Mobiltelefon", {"handy", "natel", "mobiltelefon"}),
        ("rote Bete=>Rande,rote Rübe", {"rote_bete", "rande", "rote_rübe"}),
        ("Möhre => Möhre, Karotte  # im Süden, auch Rübe", {"möhre", "karotte"}),
        ("Semmel|0.9, Brötchen|1", {"semmel", "brötchen"}),
        (r"1\,5 Liter, Magnum", {"1,5_liter", "magnum"}),
        (r"\=>, Pfeil", {"=>", "pfeil"}),
        ('c# => csharp, 5"', {"c#", "csharp", '5"'}),
        ("自転車 => チャリ", {"自転車", "チャリ"}),
    ],
)
def test_a_rule_is_a_group_however_few_are_like_it(others, rule, terms):
    found = groups_in(f"# a => b, c\n{rule}\n\n{others}")
    assert found[0] == terms
    assert [len(group) for group in found[1:]] == [2] * others.count("\n")


def test_rules_with_one_target_are_not_a_table_of_categories():
    found = groups_in("teh => the\nhte => the\nadn => and\nnad => and\n")
    assert found == [{"teh", "the"}, {"hte", "the"}, {"adn", "and"}, {"nad", "and"}]


def test_an_arrow_can_be_a_word_of_a_table():
    found = groups_in("word,category\n=>,operator\n+=,operator\nif,keyword\nfor,keyword\n")
    assert found == [{"=>", "+="}, {"if", "for"}]
