"""After an upgrade of MLflow, the workspace's own database is migrated, and no other."""

import logging
import lzma
import sqlite3
import subprocess
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine, inspect, text

import ctxopt
from ctxopt.api.servers import serve_pages
from helpers import COMMAND, ROOT, finish, free_port, mlflow_runs, new_study, write

pytestmark = pytest.mark.skipif(version("mlflow").startswith("3.18."), reason="needs a later one")

OF_3_18 = lzma.decompress((ROOT / "tests/study/stored/format-1-samplers/mlflow.db.xz").read_bytes())
REVISION_OF_3_18 = "f4a9b2c7d1e6"
OWN = Path("mlruns/mlflow.db")
TINY = {"search.bags": "obj", "evaluation.baselines": [], "training.epochs": 1}


@pytest.fixture
def study(planted):
    study = new_study(planted, TINY, storage=None)
    finish(study)
    return study


def execute(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement).fetchall()


def warnings_in(caplog):
    return [each.getMessage() for each in caplog.records if each.levelno >= logging.WARNING]


def test_no_command_changes_another_database(study, caplog):
    theirs, uri = write("team/mlflow.db", OF_3_18), "sqlite:///team/mlflow.db"
    study = ctxopt.load_study("s", tracking_uri=uri)
    advice = "earlier MLflow .* left alone.* `mlflow db upgrade` on it"
    with pytest.raises(ctxopt.CtxoptError, match=advice):
        study.sync()
    assert study.run().finished
    with pytest.raises(ctxopt.CtxoptError, match=advice):
        study.export("v.bin", register="verbs")
    with (
        pytest.raises(ctxopt.CtxoptError, match=advice),
        serve_pages(None, None, uri, (free_port(), free_port())),
    ):
        pass
    ctxopt.delete_study("s", tracking_uri=uri)
    assert ["`mlflow db upgrade`" in warning for warning in warnings_in(caplog)] == [True] * 3
    assert theirs.read_bytes() == OF_3_18
    assert list(theirs.parent.iterdir()) == [theirs]


@pytest.mark.parametrize(
    ("link", "uri"),
    [
        (OWN, "sqlite+pysqlite:///team/mlruns/mlflow.db"),
        (OWN, f"sqlite:///{OWN}"),
        (OWN.parent, f"sqlite:///{OWN}"),
    ],
)
def test_another_workspaces_database_is_not_ours_even_by_a_link(study, link, uri):
    theirs = write("team" / OWN, OF_3_18)
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(("team" / link).absolute())
    with pytest.raises(ctxopt.CtxoptError, match="earlier MLflow"):
        ctxopt.load_study("s", tracking_uri=uri).sync()
    assert theirs.read_bytes() == OF_3_18


def test_stores_that_only_the_environment_names_are_left_alone(odd, monkeypatch):
    theirs = write("mlflow.db", OF_3_18)  # where MLflow looks if it is told nothing
    uri = f"sqlite:///{theirs.absolute()}"
    study = ctxopt.load_study(odd.name, tracking_uri=f"sqlite:///{OWN}")
    for name in ("MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI", "MLFLOW_REGISTRY_STORE_URI"):
        monkeypatch.setenv(name, uri)
    study.export("v.bin", register="verbs")
    with serve_pages(odd.name, None, f"sqlite:///{OWN}", (free_port(), free_port())) as links:
        assert len(links) == 3
    assert theirs.read_bytes() == OF_3_18


def test_a_database_server_is_left_alone(study, new_postgres_database):
    with create_engine(new_postgres_database, poolclass=NullPool).connect() as connection:
        connection.execute(text("CREATE TABLE experiments (experiment_id int)"))
        revision = f"SELECT '{REVISION_OF_3_18}' AS version_num"
        connection.execute(text(f"CREATE TABLE alembic_version AS {revision}"))
        connection.commit()
        with pytest.raises(ctxopt.CtxoptError, match="earlier MLflow"):
            ctxopt.load_study("s", tracking_uri=new_postgres_database).sync()
        assert sorted(inspect(connection).get_table_names()) == ["alembic_version", "experiments"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE alembic_version SET version_num = 'future'", "later MLflow.*Upgrade MLflow"),
        ("DROP TABLE alembic_version", "not one of MLflow"),
    ],
)
def test_an_unknown_schema_is_left_alone_even_in_the_workspace(study, change, message):
    execute(write(OWN, OF_3_18), change)
    before = OWN.read_bytes()
    with pytest.raises(ctxopt.CtxoptError, match=message):
        study.sync()
    assert OWN.read_bytes() == before


def test_the_workspaces_own_is_migrated_and_the_user_told(study, caplog):
    write(OWN, OF_3_18)
    runs = set(execute(OWN, "SELECT run_uuid, name FROM runs"))
    with closing(sqlite3.connect(OWN)) as open_meanwhile:
        assert open_meanwhile.execute("SELECT count(*) FROM runs").fetchall() == [(len(runs),)]
        ctxopt.load_study("s", tracking_uri=f"sqlite:///{OWN.absolute()}").sync()
        study.sync()
        after = set(open_meanwhile.execute("SELECT run_uuid, name FROM runs"))
    assert warnings_in(caplog) == [
        f"Migrated {OWN.absolute()} to MLflow {version('mlflow')}. Older versions cannot open it."
    ]
    assert (runs - after, len(after - runs)) == (set(), 2)
    assert len(mlflow_runs("s")[2]) == 1
    assert list(OWN.parent.glob("mlflow*")) == [OWN]


def test_a_migration_that_fails_half_way_changes_nothing_and_others_wait(study, monkeypatch):
    from alembic import command

    def upgrade_and_fail(*arguments, upgrade=command.upgrade):
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            sqlite3.connect(OWN, timeout=0).execute("DELETE FROM tags")
        upgrade(*arguments)
        raise OSError("No space left")

    write(OWN, OF_3_18)
    monkeypatch.setattr(command, "upgrade", upgrade_and_fail)
    with pytest.raises(ctxopt.CtxoptError, match="No space left"):
        study.sync()
    assert OWN.read_bytes() == OF_3_18
    assert list(OWN.parent.iterdir()) == [OWN]


def test_of_several_processes_one_migrates(study):
    write(OWN, OF_3_18)
    sync = [*COMMAND, "study", "sync", "s"]
    processes = [subprocess.Popen(sync, stderr=subprocess.PIPE, text=True) for _ in range(3)]
    printed = "".join(process.communicate()[1] for process in processes)
    assert [process.returncode for process in processes] == [0] * 3, printed
    assert printed.count("Migrated") == 1
