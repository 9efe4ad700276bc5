"""`ctxopt cache list` and `clear`."""

import gc
import subprocess
import sys

import pytest

import ctxopt
from ctxopt.api.caches import cache_table, clear_cache
from ctxopt.data.catalogue import download_path
from ctxopt.ingredients import sgns
from ctxopt.progress import bytes_text
from helpers import SMALL, command, finish, new_study, pairs_of, scores_by_configuration, write

pytestmark = pytest.mark.usefixtures("own_cache")


def rows():
    gc.collect()  # an entry is in use for as long as an object has it open
    return {(what, users): (entries, size) for what, entries, size, users in cache_table().rows}


def test_list_gives_each_kinds_size_and_the_studies_that_use_it(planted, own_cache):
    new_study(planted, SMALL)
    new_study(planted, SMALL | {"name": "t"})
    (corpus,) = own_cache.glob("corpus-*/")
    size = bytes_text(sum(path.stat().st_size for path in corpus.rglob("*.*")))
    pairs_of(write("other.txt", "a b\n"), "bow:1")
    assert rows()["encoded corpora", "s, t"] == (1, size)
    assert rows().keys() == {
        ("encoded corpora", "s, t"),
        ("indexes of dependency pairs", "s, t"),
        ("encoded corpora", ""),
    }
    ctxopt.delete_study("t", storage="journal.log")
    assert f"{size}   s" in command("cache", "list").stdout
    assert ("encoded corpora", "s") in rows()


def test_clear_keeps_downloads_unless_told_and_what_is_not_ours(own_cache):
    pairs_of(write("a.txt", "a b\n"), "bow:1")
    download = write(download_path("men"), "put here by hand")
    theirs = write(own_cache / "corpus-notes" / "a.txt", "mine")
    gc.collect()
    assert "1 MB of downloads, which --downloads removes" in command("cache", "clear").stdout
    assert rows().keys() == {("downloads", "")}
    clear_cache(downloads=True)
    assert (rows(), download.exists(), theirs.read_text()) == ({}, False, "mine")


def test_clearing_before_every_training_of_a_study_does_no_harm(planted, monkeypatch):
    undisturbed, study = new_study(planted, SMALL, "other.log"), new_study(planted, SMALL)
    finish(undisturbed)
    train, said = sgns.train, []

    def clear_and_train(*arguments):
        said.append(clear_cache(downloads=True))
        assert ("encoded corpora", "s (running)") in rows()
        return train(*arguments)

    gc.collect()
    clear_cache(downloads=True)
    assert rows() == {}
    monkeypatch.setattr(sgns, "train", clear_and_train)
    finish(study)
    assert said
    assert all("that a running study or command uses" in text for text in said)
    assert scores_by_configuration(study) == scores_by_configuration(undisturbed)


def test_an_entry_is_kept_while_another_process_has_it_and_free_once_that_is_killed():
    code = f"""
from ctxopt.cache import Cache
cache = Cache()
print(cache.entry("corpus-{"0" * 24}", lambda folder: (folder / "a").write_text("a")), flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-c", code], **pipes) as process:
        process.stdout.readline()
        clear_cache(downloads=False)
        assert rows().keys() == {("encoded corpora", "a running command")}
        process.kill()
    clear_cache(downloads=False)
    assert rows() == {}
