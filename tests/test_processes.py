"""No worker or server outlives a killed parent, and a closed output is no traceback."""

import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from helpers import COMMAND, conllu, free_port, wait_until, write


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_children_end_with(parent):
    children = psutil.Process(parent.pid).children(recursive=True)
    parent.kill()
    assert children
    try:
        wait_until(lambda: not any(map(is_alive, children)), seconds=60)
    finally:
        for child in filter(is_alive, children):
            child.kill()


def test_mlflows_server_ends_when_ui_is_killed(odd):
    port = free_port()
    arguments = ["ui", f"--port={free_port()}", f"--mlflow-port={port}"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as ui:
        assert "http" in ui.stdout.readline()
        assert_children_end_with(ui)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


# `corpus parse`, with two workers that wait in place of parsing.
PARSE = """
import os, time
from pathlib import Path
from ctxopt.api.corpora import parse_corpus
from ctxopt.data import parsing

def wait(piece, model):
    Path(f"worker-{os.getpid()}").touch()
    time.sleep(600)

parsing._parse, parsing._report_labels = wait, lambda model: None
parse_corpus(["texts"], "model", Path("parsed"), {}, 2, print)
"""


def test_parsing_workers_end_when_their_parent_is_killed(workspace):
    for name in "ab":
        write(f"texts/{name}.txt", "Dogs bark.")
    with subprocess.Popen([sys.executable, "-P", "-c", PARSE]) as parent:
        wait_until(lambda: len(list(workspace.glob("worker-*"))) == 2 or parent.poll())
        assert_children_end_with(parent)


@pytest.mark.parametrize(
    ("redirection", "status", "errors"),
    [
        ("", 1, ""),  # into a pipe that nobody reads
        (">&-", 0, ""),
        (">/dev/full", 1, "Error: standard output: No space left on device.\n"),
    ],
)
def test_an_output_that_takes_nothing_is_no_traceback(monkeypatch, redirection, status, errors):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    write("a.conllu", conllu("a/0/root b/1/obj"))
    pairs = [
        *COMMAND,
        "corpus",
        "pairs",
        "a.conllu",
        "--contexts=obj",
        "--set=training.min_count=1",
    ]
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        line = ["sh", "-c", f'"$@" {redirection}', "sh", *pairs]
        ended = subprocess.run(line, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, ended.stderr) == (status, errors)
