"""A folder of documents is read as it is, for training and for search alike."""

import json
import logging
import os
import textwrap
from itertools import pairwise

import pytest

from ctxopt import CtxoptError
from ctxopt.api.caches import cache_table
from ctxopt.api.corpora import corpus_stats
from ctxopt.cache import Cache
from ctxopt.corpus import chunks, conversion
from ctxopt.corpus.documents import read_documents
from ctxopt.corpus.loading import load_corpus
from ctxopt.corpus.notes import reading_notes
from ctxopt.corpus.settings import Reading
from ctxopt.data.catalogue import find_corpus
from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from ctxopt.files import find_files, fingerprint
from ctxopt.progress import no_progress
from ctxopt.study.leaks import LeakCheck
from ctxopt.study.stored_files import stored_files
from helpers import conllu, write

TEXT = (
    "The potter let the kiln cool for two whole days before she opened its door. Most of the bowls "
    "had come out well, though one had cracked along the rim. She kept that one for herself and "
    "packed the others in straw for the market."
)


def folder(files, **reading):
    for name, content in files.items():
        write(f"texts/{name}", content)
    return load_corpus(find_corpus(["texts"]), Reading.parse(reading), Cache())


def trained(corpus):
    words = [corpus.words.names[word] for word in corpus.words.ids]
    return [" ".join(words[start:end]) for start, end in pairwise(corpus.documents)]


def searched(path="texts", **reading):
    return dict(read_documents([path], Reading.parse(reading)))


def test_training_and_search_see_the_same_documents():
    mail = "From a@example.org Mon Jan  1 00:00:00 2001\nFrom: a@example.org\nSubject: {}\n\n{}\n\n"
    files = {
        "a.md": "# kilns\n\nthe **kiln** cools",
        "b/c.html": "<html><body><p>glaze &amp; clay</p></body></html>",
        "d.mbox": mail.format("one", "wet clay") + mail.format("two", "dry clay"),
        "e.txt": "bowls &amp; cups",
        "f.png": b"\x89PNG",
    }
    words = trained(folder(files))
    documents = searched()
    assert list(documents) == ["a.md", "b/c.html", "d.mbox:1", "d.mbox:2", "e.txt"]
    assert [" ".join(text.split()) for text in documents.values()] == words
    assert (words[0], words[-1]) == ("kilns the kiln cools", "bowls & cups")


def test_a_file_that_cannot_be_read_is_named_each_time_and_stops_nothing(caplog):
    caplog.set_level(logging.INFO)
    files = {"a.pdf": "%PDF-1.4 cut", "b.md": "clay", "c.txt": bytes(range(9)), "d.md.gz": "no"}
    for corpus in (folder(files), folder({})):
        assert trained(corpus) == ["clay"]
        named = [
            note.split()[2].rstrip(":") for note in reading_notes(corpus) if "Not read" in note
        ]
        assert sorted(named) == ["texts/a.pdf", "texts/c.txt", "texts/d.md.gz"]
    assert searched() == {"b.md": "clay"}
    assert "Not read: texts/a.pdf: it is damaged" in caplog.text
    with pytest.raises(CtxoptError, match=r"a\.pdf: it is damaged"):
        searched("texts/a.pdf")


def test_a_plain_file_in_another_encoding_stops_only_a_corpus_of_plain_files():
    files = {"NEWS": "caf\xe9 open".encode("cp1252"), "a.txt": "kiln"}
    with pytest.raises(CtxoptError, match="NEWS is not utf-8"):
        folder(files)
    corpus = folder({"b.md": "clay", "c.md": "glaze", "d.ps": "%!PS 0 0 moveto"})
    assert trained(corpus) == ["kiln", "clay", "glaze"]
    assert "NEWS is not utf-8 text" in corpus.unread[0]


def test_a_document_over_the_limit_is_refused(monkeypatch, own_cache):
    monkeypatch.setattr(conversion, "MAX_DOCUMENT_BYTES", 10)
    (note,) = folder({"a.md": "clay", "b.md": TEXT}).unread
    assert "b.md: it is larger than" in note


def test_a_table_among_documents_is_read_only_if_its_column_is_named():
    files = {"a.md": "kiln", "b.md": "clay", "c.csv": "n,body\n1,glaze\n", "d.txt": "straw"}
    corpus = folder(files)
    assert trained(corpus) == ["kiln", "clay", "straw"]
    assert "c.csv is a table with the columns 'n', 'body'" in corpus.unread[0]
    assert trained(folder({}, text_column="body")) == ["kiln", "clay", "glaze", "straw"]
    with pytest.raises(CtxoptError, match="Did you mean 'body'"):
        folder({}, text_column="bodi")


def test_a_treebank_is_read_without_the_documents_beside_it():
    files = dict.fromkeys(["README.md", "LICENSE.txt", "stats.xml", "eval.log", "guide.md"], TEXT)
    assert trained(folder(files | {"a.conllu": conllu("Clay/2/nsubj dries/0/root")})) == [
        "clay dries"
    ]


def test_a_copy_in_any_format_is_trained_on_once_and_still_found():
    files = {"a.txt": TEXT, "b.txt": textwrap.fill(TEXT, 60), "c.md": TEXT, "d.txt": TEXT + " Yes."}
    corpus = folder(files)
    assert (len(trained(corpus)), corpus.repeats) == (2, 2)
    assert corpus.words.counts[corpus.words.names.index("potter")] == 2
    assert len(corpus.sentences) - 1 == 7
    assert len(trained(folder({}, keep_repeats=True))) == len(searched()) == 4


def test_a_repeated_row_is_dropped_unless_it_is_short():
    rows = [{"body": text} for text in (TEXT, "Thanks!", TEXT, "Thanks!")]
    corpus = folder({"a.json": json.dumps(rows)}, text_column="body")
    assert trained(corpus)[1:] == ["thanks !", "thanks !"]


def test_a_copy_of_a_file_of_many_chunks_is_dropped_whole(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 250_000)
    text = f"{TEXT}\n" * 2400
    corpus = folder({"a.txt": text, "b.txt": "straw", "c.txt": text.replace("\n", "\r\n")})
    assert [each.count("potter") for each in trained(corpus)] == [2400, 0]


def test_a_wrapped_file_that_is_named_alone_is_one_document():
    assert searched(write("a.txt", textwrap.fill(TEXT, 60))) == {"a.txt": TEXT}


def test_a_document_is_converted_once_and_again_if_its_copy_is_damaged(own_cache, monkeypatch):
    converted, convert = [], conversion._convert
    monkeypatch.setattr(
        conversion, "_convert", lambda each: converted.append(each.path.name) or convert(each)
    )
    folder({"a.md": "kiln", "b.md": "clay"})
    folder({"c.md": "glaze", "d.md": "kiln"}, language="en")
    assert len(searched()) == 4
    assert converted == ["a.md", "b.md", "c.md"]
    assert ["the prose of documents", 1] in [row[:2] for row in cache_table().rows]
    for kept in own_cache.glob("prose-*/*/*"):
        kept.write_bytes(kept.read_bytes()[:-1])
    assert list(searched().values()) == ["kiln", "clay", "glaze", "kiln"]


class Fatal(str):
    """An encoding that ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_processes_convert_documents_and_one_that_dies_loses_only_its_own(own_cache, monkeypatch):
    monkeypatch.setattr(conversion, "MIN_POOL_BYTES", 0)
    good = conversion.Conversion.of(write("a.md", "*kiln*"), "markdown", "utf-8")
    bad = conversion.Conversion.of(write("b.md", "clay"), "markdown", Fatal("utf-8"))
    shares = []
    crashed = conversion.convert_all([good, bad], lambda _, share: shares.append(share))
    assert (list(crashed), shares) == ([bad.path], [0.5])
    assert good.kept.exists()
    assert good.documents() == ["kiln"]


def test_a_stored_study_keeps_a_file_that_a_new_one_would_skip():
    paths = [write(f"texts/{name}", name) for name in ("a.css", "b.txt")]
    write("texts/c.md", "added")
    stored = [(path.name, fingerprint(path)) for path in paths]
    assert stored_files(find_files(["texts"]), stored) == paths


def test_a_benchmark_that_is_saved_as_a_document_stays_out_of_the_corpus():
    rows = [f"pot{n} jar{n} {n}" for n in range(12)]
    path = write("pairs.txt", "\n".join(rows))
    check = LeakCheck([([path], read_benchmark(path, BenchmarkFile(path=str(path)), None))])
    copy = write("copy.html", "<html><body>" + "".join(f"<p>{row}</p>" for row in rows))
    wide = write("wide.txt", "\n".join(rows).encode("utf-16"))
    text = write("a.md", TEXT)
    assert check.clean_files([copy, wide, text], Reading()) == [text]


def test_stats_say_what_was_read_skipped_and_cleaned():
    folder({"a.md": "The *kiln*.", "b.md": "Clay.", "c.txt": "Cups &amp; bowls.", "d.png": ""})
    notes = corpus_stats("texts", {}, no_progress).notes
    assert notes[:2] == [
        "Read 3 files: 2 Markdown, 1 plain text.",
        "Skipped 1 file that is not text: 1 image.",
    ]
    assert notes[2].startswith("Cleaned: 1 tag or entity removed.")
    assert notes[-3:] == ["  the kiln .", "  clay .", "  cups & bowls ."]
