"""The password of a storage or of MLflow, valid address or not, reaches no output and no file."""

import logging
import socket
from pathlib import Path

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctxopt
from ctxopt.study.storage.connection import redact, storage_flags
from ctxopt.tracking.mlflow_store import open_client
from ctxopt.tracking.tracker import mlflow_errors
from helpers import command, free_port

SECRETS = "Hunter2", "Swordfish"
MARKS = st.text("{}%:#&= @/?\\[]'\"é", max_size=2)


@st.composite
def damaged_urls(draw, schemes):
    password = draw(MARKS) + SECRETS[0] + draw(MARKS) + SECRETS[1] + draw(MARKS)
    start = draw(st.sampled_from(schemes)) + draw(st.sampled_from(["://"] * 4 + [":/", ":", "//"]))
    end = draw(st.sampled_from([":1/db", ":1", ":port/db", "/db?x=1"]))
    return f"{start}me:{password}@127.0.0.1{end}"


@pytest.fixture
def no_network(monkeypatch):
    """A damaged URL can name any host, so none is looked up. Each refusal repeats what it can."""

    def look_up(host, *_, **__):
        raise socket.gaierror(f"cannot resolve {host!r}")

    def connect(*arguments, **options):
        raise psycopg.OperationalError(f"cannot connect: {arguments} {options}")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(psycopg, "connect", connect)
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")


def assert_no_secret_in(*outputs):
    for secret in SECRETS:
        assert secret.lower() not in str(outputs).lower()


@settings(max_examples=300)
@given(url=damaged_urls(["postgresql+psycopg", "postgresql", "postgress", "mysql", "nonsense"]))
def test_a_damaged_storage_url(no_network, caplog, capfd, url):
    with pytest.raises(ctxopt.CtxoptError) as raised:
        ctxopt.list_studies(storage=url)
    assert_no_secret_in(str(raised.value), redact(url, url), caplog.text, capfd.readouterr())
    assert list(Path().iterdir()) == []


@settings(max_examples=300)
@given(uri=damaged_urls(["http", "https", "htp", "postgresql+psycopg"]))
def test_a_damaged_tracking_uri(no_network, caplog, capfd, uri):
    for library in ("mlflow.store.db.utils", "urllib3.connectionpool"):
        caplog.set_level(logging.DEBUG, library)
    with pytest.raises(ctxopt.CtxoptError) as raised, mlflow_errors(uri):
        open_client(uri).search_experiments()
    assert_no_secret_in(str(raised.value), caplog.text, capfd.readouterr())
    assert list(Path().iterdir()) == []


def test_a_command_names_the_storage_without_its_password():
    url = f"postgresql+psycopg://me:s3cr%40t@127.0.0.1:{free_port()}/db"
    failed = command("study", "list", "--storage", url)
    assert failed.returncode == 1
    assert "me:***@127.0.0.1" in failed.stderr
    assert "s3cr" not in failed.stderr
    assert "Traceback" not in failed.stderr


def test_a_password_can_be_a_parameter():
    assert redact("hunter2", "postgresql://host/db?password=hunter2&x=1") == "***"


@pytest.mark.parametrize("start", ["http://", "http:/", ""])
def test_a_study_stores_no_tracking_uri_with_a_password(planted, caplog, start):
    caplog.set_level(logging.INFO)
    keys = {"name": "s", "corpus": planted[0], "benchmarks": planted[1]}
    uri = f"{start}me:{SECRETS[0]}@127.0.0.1:1"
    ctxopt.create_study(None, keys, storage="journal.log", tracking_uri=uri)
    assert "is not stored" in caplog.text
    assert_no_secret_in(caplog.text, Path("journal.log").read_text())


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://postgres:postgres@host/db", "YOUR_URL"),
        ("mysql://me@host/db?passwd=hunter2", "YOUR_URL"),
        ("mssql+pyodbc:///?odbc_connect=UID%3Dme%3BPWD%3Dhunter2", "YOUR_URL"),
        ("postgresql://me@host:5432/db", "postgresql://me@host:5432/db"),
        ("sqlite:///a.db?timeout=5", "sqlite:///a.db?timeout=5"),
    ],
)
def test_a_command_to_copy_has_no_url_that_could_hold_a_password(url, shown):
    assert storage_flags(url) == ["--storage", shown]
    assert "hunter2" not in redact(url, url)
