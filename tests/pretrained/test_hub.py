"""Sources by their names on the hub, which here is a server on loopback."""

import os
from pathlib import Path

import pytest

import ctxopt
from ctxopt.pretrained.locating import is_hub_name
from helpers import command, free_port, write


def train(planted, source, environment, *flags):
    arguments = "--corpus", planted[0], "--pretrained", source, "--epochs=1", "-o", "m/", *flags
    return command("train", *arguments, env=environment)


def test_a_model_is_fetched_once_without_code_and_then_works_offline(planted, hub):
    done = train(planted, "our/tiny", hub.environment)
    assert done.returncode == 0, done.stderr
    assert f"pretrained:our/tiny revision={hub.commit}" in ctxopt.load("m").configuration
    assert f"our/tiny, revision {hub.commit}: cc-by-4.0" in Path("m/README.md").read_text()
    assert all("our/tiny" in path and "torch" not in agent for path, agent in hub.requests)
    assert not [path for path, _ in hub.requests if path.endswith((".py", ".bin"))]
    assert not [line for line in done.stderr.splitlines() if "it/s" in line or "Warning" in line]

    hub.requests.clear()
    again = train(planted, "our/tiny", hub.environment | {"CTXOPT_CACHE": "another"})
    assert (again.returncode, hub.requests) == (0, [])


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("our/tiyn", {}, "no public model of that name"),
        ("our/gated", {}, "it is gated"),
        ("our/busy", {}, "status 403"),
        ("our/tiny", {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}, "cannot be reached"),
        ("our/tiny", {"HF_HOME": f"{__file__}/hub"}, "HF_HOME can name another folder"),
    ],
    ids=["wrong name", "gated", "refused", "no network", "cannot be written"],
)
def test_a_model_that_cannot_be_had_is_one_line_before_any_work(
    planted, hub, name, changes, message
):
    data = "--name=s", "--corpus", planted[0], "--benchmark", planted[1], "--pretrained", name
    done = command("study", "create", *data, env=hub.environment | changes)
    *_, line = done.stderr.splitlines()
    assert line.startswith(f"Error: Cannot get {name}: ")
    assert message in line
    assert "Traceback" not in done.stderr
    assert set(os.listdir()) <= {"hub"}


def test_a_model_that_has_only_pickles_is_refused(planted, hub):
    del hub.files["model.safetensors"]
    assert (
        "no weights in the format safetensors" in train(planted, "our/tiny", hub.environment).stderr
    )


@pytest.mark.parametrize(
    "name", ["tiny", "./our/tiny", "/our/tiny", "~/tiny", "a/b/c", "vectors/v.bin", "here/tiny", ""]
)
def test_what_may_be_a_mistyped_path_is_not_the_hubs(name):
    write("here/other", "")
    assert not is_hub_name(name)


def test_a_missing_extra_is_one_line(planted, hub, transformer):
    write("hidden/sentence_transformers.py", "raise ImportError")
    paths = os.pathsep.join(["hidden", os.environ.get("PYTHONPATH", "")])
    done = train(planted, transformer, hub.environment | {"PYTHONPATH": paths})
    assert done.stderr.splitlines()[-1].endswith(
        "needs sentence-transformers. Install ctxopt with its `pretrained` extra."
    )
    assert hub.requests == []
