from unittest.mock import Mock

from optuna_dashboard import get_note, save_note

from helpers import SMALL, new_study, stored


def test_the_users_part_of_the_dashboards_note_is_kept(odd):
    study = stored(odd).studies["search"]
    save_note(study, get_note(study) + "Ask about prep.")
    odd.sync()
    assert get_note(study).endswith("Ask about prep.")
    assert get_note(study).count("use obj+prep") == 1


def test_a_failure_of_the_dashboard_does_not_stop_a_study(planted, monkeypatch, caplog):
    monkeypatch.setattr("optuna_dashboard.save_note", Mock(side_effect=RuntimeError))
    assert new_study(planted, SMALL).run(workers=1, defer_tracking=True).finished
    assert "figures were not updated (RuntimeError)" in caplog.text
