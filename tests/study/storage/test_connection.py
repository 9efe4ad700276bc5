"""Journals survive a cut and a stale lock, and passwords reach no message."""

from pathlib import Path

import optuna
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxopt
from ctxopt.study.storage import journal
from ctxopt.study.storage.connection import open_storage, redact
from helpers import SMALL, command, finish, free_port, new_study, scores_by_configuration


def test_a_journal_cut_at_any_byte_of_its_last_two_records_takes_more():
    study = optuna.create_study(study_name="s", storage=open_storage("j.log"))
    study.set_user_attr("kept", 1)
    first_cut = Path("j.log").stat().st_size
    study.set_user_attr("a", 1)
    study.set_user_attr("b", 2)
    whole = Path("j.log").read_bytes()
    for cut in range(first_cut, len(whole)):
        Path("j.log").write_bytes(whole[:cut])
        optuna.load_study(study_name="s", storage=open_storage("j.log")).set_user_attr("later", 3)
        found = optuna.load_study(study_name="s", storage=open_storage("j.log")).user_attrs
        assert found.keys() - {"a"} == {"kept", "later"}


def test_a_study_whose_journal_was_cut_resumes_to_the_same_scores(planted, caplog):
    study = new_study(planted, SMALL | {"search.lease": 0.5})
    finish(study, max_trials=3)
    paused = Path("journal.log").read_bytes()
    finish(study)
    expected = scores_by_configuration(study)
    last_record = len(paused.splitlines()[-1])
    for lost in (1, last_record + 20, last_record + 400):
        Path("journal.log").write_bytes(paused[:-lost])
        finish(study)
        assert scores_by_configuration(study) == expected
    assert caplog.text.count("Removed a half-written last record") == 3


@pytest.mark.parametrize("is_dangling_link", [False, True])
def test_a_stale_lock_gives_way(is_dangling_link, monkeypatch):
    monkeypatch.setattr(journal, "LOCK_GRACE_SECONDS", 3)
    if is_dangling_link:
        Path("j.log.lock").symlink_to("moved/j.log")
    else:
        Path("j.log.lock").touch()
    optuna.create_study(study_name="s", storage=open_storage("j.log"))
    assert optuna.get_all_study_names(open_storage("j.log")) == ["s"]


def test_a_storages_password_reaches_no_message():
    url = f"postgresql+psycopg://me:s3cr%40t@127.0.0.1:{free_port()}/db"
    failed = command("study", "list", "--storage", url)
    assert failed.returncode == 1
    assert "me:***@127.0.0.1" in failed.stderr
    assert "s3cr" not in failed.stderr
    assert "Traceback" not in failed.stderr
    assert redact("hunter2", "postgresql://host/db?password=hunter2&x=1") == "***"


PORT = free_port()


@given(
    st.sampled_from(["postgresql+psycopg", "postgresql", "postgress", "nonsense"]),
    st.sampled_from(["://", ":/", ":", "//"]),
    st.tuples(*[st.text("{}%:#&= ", max_size=2)] * 2),
    st.sampled_from([f":{PORT}/db", f":{PORT}", ":port/db"]),
)
def test_a_damaged_url_shows_no_password_and_makes_no_file(scheme, separator, around, end):
    url = f"{scheme}{separator}me:{around[0]}hunter2{around[1]}@127.0.0.1{end}"
    with pytest.raises(ctxopt.CtxoptError) as raised:
        ctxopt.list_studies(storage=url)
    assert "hunter2" not in str(raised.value)
    assert "hunter2" not in redact(url, url)
    assert list(Path().iterdir()) == []
