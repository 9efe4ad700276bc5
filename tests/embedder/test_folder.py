"""Model folders: what they hold, and what loading and saving refuse."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import ctxopt
from ctxopt import CtxoptError
from ctxopt.embedder import folder
from helpers import write

TEXTS = ["The Senates' goverment can't tax peace.", "hospitalworker", ""]
FILES = ["README.md", "ctxopt.json", "model.safetensors", "vocabulary.json"]
HEAVY = {"optuna", "mlflow", "sqlalchemy", "plotly", "pandas", "torch", "simplemma", "pydantic"}
STORED = Path(__file__).with_name("stored")


@pytest.fixture
def saved(english):
    english.save("m")
    return Path("m")


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_a_loaded_model_is_the_one_that_was_saved(english, saved):
    loaded = ctxopt.load(saved)
    assert sorted(os.listdir(saved)) == FILES
    assert np.array_equal(loaded.encode(TEXTS), english.encode(TEXTS))
    assert loaded.neighbours("Taxes") == english.neighbours("Taxes")
    assert loaded.provenance == english.provenance
    loaded.save("again")
    assert list(contents(Path("again")).values()) == list(contents(saved).values())


@pytest.mark.parametrize("name", ["format-1", "format-1-model2vec"])
def test_a_folder_of_an_earlier_release_gives_the_vectors_that_it_gave(name):
    then = json.loads((STORED / f"{name}.json").read_bytes())
    assert np.allclose(
        ctxopt.load(STORED / name).encode(list(then)), list(then.values()), atol=1e-5
    )


def test_a_copy_needs_no_cache_network_dictionary_or_heavy_package(english, saved):
    shutil.move(saved, "copy")
    script = (
        "import socket, sys; socket.socket = None; import ctxopt; model = ctxopt.load('copy');"
        f"print(model.encode({TEXTS}).tolist()); model.neighbours('goverment');"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    environment = os.environ | {"CTXOPT_CACHE": "cache", "HOME": "home"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    vectors, modules = printed.splitlines()
    assert json.loads(vectors) == english.encode(TEXTS).tolist()
    assert not HEAVY & set(modules.split())
    assert os.listdir() == ["copy"]


def test_it_holds_no_path_and_no_sentence(saved, speeches):
    data = b"".join(contents(saved).values()).lower()
    for private in (str(speeches.parent), str(Path.cwd()), "state of the union"):
        assert private.lower().encode() not in data


def test_the_card_says_what_it_is_and_its_lines_run(english, saved):
    card = (saved / "README.md").read_text()
    assert f"{len(english.vectors):,} lemmas in 48 dimensions" in card
    assert "Language: en." in card
    assert english.configuration in card
    names = {}
    exec(card.split("```python")[1].split("```")[0].replace("FOLDER", "m"), names)
    assert names["vectors"].shape == (2, 48)


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "empty": lambda file: file.write_bytes(b""),
    "cut off": lambda file: file.write_bytes(file.read_bytes()[:-9]),
    "of Git LFS": lambda file: file.write_text("version https://git-lfs.github.com/spec/v1"),
    "another JSON": lambda file: file.write_text("[1, 2]"),
}


@pytest.mark.parametrize("name", FILES[1:])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_named(saved, name, damage):
    DAMAGE[damage](saved / name)
    with pytest.raises(CtxoptError, match=rf"(damaged or incomplete|not a whole one).*{name}"):
        ctxopt.load(saved)


def test_one_changed_byte_among_the_numbers_is_noticed(saved):
    data = bytearray((saved / "model.safetensors").read_bytes())
    data[-100] ^= 1
    (saved / "model.safetensors").write_bytes(data)
    with pytest.raises(CtxoptError, match=r"model\.safetensors is not as it was saved"):
        ctxopt.load(saved)


def test_an_edited_card_and_windows_line_ends_do_no_harm(english, saved):
    (saved / "README.md").unlink()
    for file in saved.glob("*.json"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert np.array_equal(ctxopt.load(saved).encode(TEXTS), english.encode(TEXTS))


def test_a_newer_format_is_refused(saved):
    write(saved / "ctxopt.json", json.dumps({"format": folder.FORMAT + 1}))
    with pytest.raises(CtxoptError, match="Upgrade ctxopt"):
        ctxopt.load(saved)


@pytest.mark.parametrize(
    ("path", "message"), [("none", "no folder none"), (".", "not a ctxopt"), ("v.bin", "is a file")]
)
def test_what_is_no_model_is_explained(path, message):
    write("v.bin", "")
    with pytest.raises(CtxoptError, match=message):
        ctxopt.load(path)


@pytest.mark.parametrize(
    "files",
    [
        ["notes.txt"],
        ["README.md"],
        ["config.json", "model.safetensors", "tokenizer.json"],  # someone else's model
        ["ctxopt.json"],  # which is no manifest
        ["deep/er.txt"],
    ],
)
def test_saving_never_replaces_a_folder_that_is_no_model(english, files):
    for name in files:
        write(f"mine/{name}", "{}")
    before = contents(Path())
    with pytest.raises(CtxoptError, match="so it is not replaced"):
        english.save("mine")
    assert contents(Path()) == before


@pytest.mark.parametrize("name", ["notes.txt", ".git/HEAD", "config.json"])
def test_saving_keeps_what_a_user_put_beside_a_model(english, saved, name):
    write(saved / name, "mine")
    with pytest.raises(CtxoptError, match="beside its model"):
        english.save(saved)
    assert (saved / name).read_text() == "mine"


def test_saving_replaces_a_model_of_either_format_through_a_link(english, saved):
    Path("link").symlink_to(saved)
    english.save("link", "model2vec")
    assert (saved / "tokenizer.json").exists()
    english.save("link")
    assert (sorted(os.listdir()), sorted(os.listdir(saved))) == (["link", "m"], FILES)


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_save_that_fails_leaves_the_earlier_model(english, saved, monkeypatch, fault):
    before = contents(Path())
    monkeypatch.setattr(folder, "save_file", Mock(side_effect=fault))
    with pytest.raises(CtxoptError if isinstance(fault, OSError) else KeyboardInterrupt):
        english.save(saved)
    assert (contents(Path()), os.listdir()) == (before, ["m"])
