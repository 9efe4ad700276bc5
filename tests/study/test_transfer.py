import pytest

from helpers import finish, new_study, write


def test_transfer_keeps_the_halves_apart_on_a_translation_alone(planted):
    study = new_study(planted, {"evaluation.baselines": ["deps-all"]})
    found = finish(study).results[0]
    translated = [write(f"x{p.suffix}", p.read_text().replace("verb", "zeitwort")) for p in planted]
    result = study.transfer(*translated)
    assert result.held_out
    assert result.scores["best for V"]["V"] == pytest.approx(found.held_out)
    assert result.scores["deps-all"]["V"] == pytest.approx(found.baselines["deps-all"])
    assert "too small for meaningful scores" in result.notes[0]
    shorter = write("shorter.tsv", "\n".join(planted[1].read_text().splitlines()[:-1]))
    assert not study.transfer(planted[0], shorter).held_out
    uncovered = study.transfer(translated[0], planted[1])
    assert (uncovered.coverage["V"], uncovered.scores["deps-all"]["V"]) == ((0, 240), None)
