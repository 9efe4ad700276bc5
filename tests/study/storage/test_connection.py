"""A study survives a cut journal, a stale lock and an outage of its database."""

import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import optuna
import pytest
from optuna.storages.journal import JournalFileOpenLock
from optuna.trial import TrialState
from sqlalchemy import create_engine, event, make_url, text

from ctxopt import CtxoptError
from ctxopt.ingredients import sgns
from ctxopt.study.execution.worker import Job, work
from ctxopt.study.storage import journal
from ctxopt.study.storage.connection import open_storage, storage_errors
from helpers import (
    SMALL,
    finish,
    new_study,
    scores_by_configuration,
    stored,
    wait_until,
)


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


def finish_with_four_workers(study):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["ctxopt.study.execution.worker"])
    job = Job(study._url, study.name, "test")
    workers = [context.Process(target=work, args=[job]) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(300)
    assert [worker.exitcode for worker in workers] == [0] * 4


def test_a_study_whose_journal_was_cut_resumes_to_the_same_result(planted, caplog):
    study = new_study(planted, SMALL | {"search.lease": 1})
    finish(study, max_trials=3)
    paused = Path("journal.log").read_bytes()
    expected = finish(study).results, scores_by_configuration(study)
    before_last, last = map(len, paused.splitlines(keepends=True)[-2:])
    for lost in (1, last + before_last // 2):
        for resume in (finish, finish_with_four_workers):
            Path("journal.log").write_bytes(paused[:-lost])
            resume(study)
            assert (study.result().results, scores_by_configuration(study)) == expected
    assert caplog.text.count("Removed a half-written last record") == 2  # by this process


def test_the_record_of_a_worker_that_died_with_the_lock_is_removed_with_a_word(monkeypatch, caplog):
    monkeypatch.setattr(journal, "LOCK_GRACE_SECONDS", 3)
    study = optuna.create_study(study_name="s", storage=open_storage("j.log"))
    with Path("j.log").open("a") as file:
        file.write('{"op_code":4,"worker_id":"to')
    Path("j.log.lock").touch()
    study.set_user_attr("later", 1)
    assert optuna.load_study(study_name="s", storage=open_storage("j.log")).user_attrs["later"]
    assert "Removed a half-written last record" in caplog.text


def test_a_lock_that_dangles_after_a_move_gives_way():
    Path("j.log.lock").symlink_to("moved/j.log")
    optuna.create_study(study_name="s", storage=open_storage("j.log"))
    assert optuna.get_all_study_names(open_storage("j.log")) == ["s"]


def failed_trials_after(mishap, study, monkeypatch):
    """Have a mishap during a study's only training, while a second worker waits for it."""
    train, search = sgns.train, stored(study).studies["search"]

    def train_after_the_mishap(*arguments):
        monkeypatch.setattr(sgns, "train", train)
        waiting.append(pool.submit(finish, study))
        wait_until(lambda: len(search.trials) == 2)
        mishap()
        return train(*arguments)

    waiting = []
    monkeypatch.setattr(sgns, "train", train_after_the_mishap)
    with ThreadPoolExecutor() as pool:
        assert finish(study).finished
        waiting[0].result()
    return search.get_trials(states=[TrialState.FAIL])


ONE_TRAINING = {"search.bags": "obj", "evaluation.baselines": []}


def test_a_stale_lock_costs_no_healthy_trial(planted, monkeypatch):
    scale = 3 / journal.LOCK_GRACE_SECONDS  # Optuna takes no shorter grace
    lease = (
        scale * stored(new_study(planted, storage="default.log")).definition.settings.search.lease
    )
    monkeypatch.setattr(journal, "LOCK_GRACE_SECONDS", 3)
    study = new_study(planted, ONE_TRAINING | {"search.lease": lease})

    def leave_a_lock():
        JournalFileOpenLock("journal.log").acquire()
        time.sleep(lease + 1)

    assert failed_trials_after(leave_a_lock, study, monkeypatch) == []


@pytest.fixture
def outage(new_postgres_database):
    """Ends every connection to the database, and refuses new ones for some seconds."""
    url = make_url(new_postgres_database)
    server = create_engine(url.set(database="postgres"), isolation_level="AUTOCOMMIT")

    def last(seconds):
        with server.connect() as admin:
            admin.execute(text(f"ALTER DATABASE {url.database} ALLOW_CONNECTIONS false"))
            sessions = f"pg_stat_activity WHERE datname = '{url.database}'"
            admin.execute(text(f"SELECT pg_terminate_backend(pid) FROM {sessions}"))
            time.sleep(seconds)
            admin.execute(text(f"ALTER DATABASE {url.database} ALLOW_CONNECTIONS true"))

    return last


def test_a_short_outage_costs_no_healthy_trial(planted, new_postgres_database, outage, monkeypatch):
    study = new_study(planted, ONE_TRAINING, new_postgres_database)
    with ThreadPoolExecutor() as pool:

        def go_down_as_the_training_ends():
            pool.submit(outage, 2)
            time.sleep(0.5)

        assert failed_trials_after(go_down_as_the_training_ends, study, monkeypatch) == []


def test_a_query_that_an_outage_cuts_off_is_sent_again(new_postgres_database, outage):
    storage, outages = open_storage(new_postgres_database), [0.5]
    study = optuna.create_study(storage=storage)

    @event.listens_for(storage._backend.engine, "before_cursor_execute")
    def go_down_once(*_):
        if outages:
            outage(outages.pop())

    study.set_user_attr("kept", 1)
    assert (outages, study.user_attrs) == ([], {"kept": 1})


def test_a_long_outage_is_one_line(new_postgres_database, outage, monkeypatch):
    monkeypatch.setattr("ctxopt.study.storage.outages.OUTAGE_SECONDS", 0)
    storage = open_storage(new_postgres_database)
    with ThreadPoolExecutor() as pool:
        down = pool.submit(outage, 2)
        message = r"^The storage postgresql\S+ failed: [^\n]+$"
        with pytest.raises(CtxoptError, match=message), storage_errors(new_postgres_database):
            while not down.done():
                storage.get_all_studies()
