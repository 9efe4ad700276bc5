import hashlib
import logging
import os
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

import ctxopt
from ctxopt.data.catalogue import DATASETS, download_path, get_dataset
from helpers import conllu, free_port, pairs_of, write


@pytest.fixture
def publish(own_cache, monkeypatch):
    """Points a set at a file on a local server."""
    handler = partial(SimpleHTTPRequestHandler, directory="site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def point(name, file, port=server.server_port, sha256=None):
            url = f"http://127.0.0.1:{port}/{file}"
            monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], url=url, sha256=sha256))

        yield point
        server.shutdown()


def test_a_file_is_downloaded_once_and_checked(publish):
    served = write("site/men", "a-n b-n 1\n")
    publish("men", "men", sha256=hashlib.sha256(served.read_bytes()).hexdigest())
    path = get_dataset("men")
    served.unlink()
    assert get_dataset("men").read_text() == "a-n b-n 1\n"
    path.write_text("changed")
    with pytest.raises(ctxopt.CtxoptError, match="SHA-256 differs"):
        get_dataset("men")


def test_a_download_leaves_the_level_of_poochs_logger(publish, monkeypatch):
    monkeypatch.setattr(pooch.get_logger(), "level", logging.DEBUG)
    publish("men", write("site/men", "a-n b-n 1\n").name)
    get_dataset("men")
    assert pooch.get_logger().level == logging.DEBUG


def test_a_download_is_as_readable_as_any_file_in_a_shared_cache(publish, own_cache):
    publish("men", write("site/men", "a-n b-n 1\n").name)
    before = os.umask(0o002)
    try:
        assert get_dataset("men").stat().st_mode & 0o777 == 0o664
    finally:
        os.umask(before)


@pytest.mark.parametrize(("form", "file"), [("gztar", "r.tar.gz"), ("zip", "r.zip")])
def test_an_archive_gives_its_corpus_files_alone(publish, form, file):
    write("tree/EWT/en_ewt-ud-dev.conllu", conllu("a/0/root b/1/obj"))
    write("tree/EWT/en_ewt-ud-test.conllu", conllu("c/0/root d/1/obj"))
    write("tree/EWT/sources/copy.conllu", conllu("x/0/root y/1/obj"))
    shutil.make_archive("site/r", form, "tree", "EWT")
    publish("ewt", file)
    assert pairs_of("data:ewt", "obj")[::2] == ["a b_obj", "c d_obj"]


def test_offline_the_message_says_where_to_put_the_file(publish):
    publish("men", "men", port=free_port())
    with pytest.raises(ctxopt.CtxoptError, match="Cannot download") as error:
        get_dataset("men")
    assert str(download_path("men")) in str(error.value)
    write(download_path("men"), "by hand")
    assert get_dataset("men").read_text() == "by hand"
