"""The compiled readers against the Python ones, which read CoNLL through pyconll.

For a longer fuzz run, set CTXOPT_FUZZ_ROUNDS. CTXOPT_FUZZ_SEED gives other inputs.
"""

import os
import random
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxopt import CtxoptError
from ctxopt._strings import StringTable
from ctxopt.corpus import chunks, conll, text
from ctxopt.corpus.formats import CONLL, TEXT
from ctxopt.corpus.sentences import Damage, NewDocument
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.store import Corpus
from ctxopt.corpus.writer import write_store
from ctxopt.files import reading
from ctxopt.progress import no_progress
from ctxopt.words import UPOS, normalise
from helpers import conllu, write

SPACES = [c for c in map(chr, range(sys.maxunicode + 1)) if c.isspace()]
WORDS = ["a", "A", "b", "_", "é", "e\u0301", "ΟΣ", "à", "…", "𝒜", "#", "1", "x y", " x", ""]
PIECES = [
    *SPACES,
    *WORDS,
    *["\t", "\n", "\n\n", "\r\n", "\ufeff", "# newdoc\n", "#\u2003newdoc", "#new", "\t_"] * 3,
    *["0", "2", "9", "-", ".", "1-2", "01", "٢", "²", "00000001", "000000001", "99999999999"],
]
FORMATS = {"a.conllu": CONLL, "a.txt": TEXT}


def some_conll(rng):
    lines = []
    for _ in range(rng.randint(0, 5)):
        lines += rng.choice([[], [], ["# newdoc id = 1"], ["# text = a\tb"]])
        words = list(range(1, rng.choice([1, 2, 3, 12]) + 1))
        order = rng.sample(words, len(words))
        heads = {word: rng.choice([0, *order[:place]]) for place, word in enumerate(order)}
        is_parsed, columns = rng.random() < 0.8, rng.choice([8, 9, 10, 10])
        for word in words:
            if rng.random() < 0.1:
                lines.append(rng.choice(["1-2", "10.1"]) + "\tx" * 9)
            tag = rng.choice(["NOUN", "NOUN", "VERB", " VERB", "NN", "_", "", " "])
            label = rng.choice(["obj", "obj ", "nmod:poss", "_"])
            head = heads[word] if is_parsed else "_"
            cells = [word, *rng.choices(WORDS, k=2), tag, "_", "a|b", head, label, "_", "à"]
            lines.append("\t".join(map(str, cells[:columns])))
        lines.append(rng.choice(["", "", " \t", "\n"]))
    return "\n".join(lines)


def some_text(rng):
    lines = [" ".join(rng.choices(WORDS, k=rng.randint(0, 14))) for _ in range(rng.randint(0, 6))]
    # The first lines decide whether a file is taken for CoNLL.
    return "a\nb\nc\n" + "\n".join(lines)


def damaged(content, pieces, rng):
    """Return a string or bytes with a few stretches replaced, and at times cut off."""
    for _ in range(rng.choice([0, 1, 1, 2, 8])):
        start = rng.randint(0, len(content))
        end = start + rng.choice([0, 0, 1, 1, 5])
        content = content[:start] + rng.choice(pieces) + content[end:]
    return content[: rng.randint(0, len(content))] if rng.random() < 0.2 else content


def some_file(name, rng):
    return damaged(some_conll(rng) if FORMATS[name] is CONLL else some_text(rng), PIECES, rng)


def ranked(strings):
    counts = dict(Counter(strings).most_common())
    ids = {name: number for number, name in enumerate(counts)}
    return list(counts), list(counts.values()), [ids[string] for string in strings]


def expected_store(path, format, options):
    """Return what the store must hold, or the start of the error, by the Python reader alone."""
    with reading(path, "utf-8") as file:
        events = format.read(file.read(), 1)
    forms, lemmas, tags, labels, heads = [], [], [], [], []
    sentences, documents, skipped = {0}, {0}, 0
    for event in events:
        if isinstance(event, NewDocument):
            documents.add(len(forms))
        elif isinstance(event, Damage):
            if not options.skip_damaged:
                return f"{path}, line {event.line}: {event.reason}."
            skipped += 1
        else:
            forms += map(normalise, event.forms)
            lemmas += map(normalise, event.lemmas)
            tags += map(str.strip, event.tags)
            labels += map(str.strip, event.labels)
            heads += [head and head - word for word, head in enumerate(event.heads, 1)]
            sentences.add(len(forms))
    if not forms:
        return "There are no words"
    words = forms if options.unit == "form" else lemmas
    if options.unit == "lemma_pos":
        if UPOS.isdisjoint(tags):
            return "The unit lemma_pos needs"
        words = [f"{w}_{t if t in UPOS else 'X'}" for w, t in zip(words, tags, strict=True)]
    columns = [ranked(column) for column in (words, forms, tags, labels)]
    return columns, heads, sorted(sentences), sorted(documents | {len(forms)}), skipped


def actual_store(path, options):
    with TemporaryDirectory(dir=".") as folder:
        write_store([path], options, Path(folder), no_progress)
        corpus = Corpus.open(Path(folder), "corpus")
        if options.unit == "lemma":
            corpus = replace(corpus, words=corpus.lemmas or corpus.forms)
        columns = [
            (column.names, column.counts.tolist(), column.ids.tolist())
            for column in (corpus.words, corpus.forms, corpus.tags, corpus.labels)
        ]
        bounds = corpus.sentences.tolist(), corpus.documents.tolist()
        return columns, corpus.heads.tolist(), *bounds, corpus.skipped


def check_store(path, format, options):
    expected = expected_store(path, format, options)
    if isinstance(expected, str):
        with pytest.raises(CtxoptError) as error:
            actual_store(path, options)
        assert str(error.value).startswith(expected)
    else:
        assert actual_store(path, options) == expected


@pytest.fixture
def short_sentences(monkeypatch):
    for module in (conll, text):
        monkeypatch.setattr(module, "MAX_SENTENCE_TOKENS", 12)
    monkeypatch.setattr(chunks, "_MAX_LINE_BYTES", 24)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=150)
@given(
    rng=st.randoms(use_true_random=True),
    unit=st.sampled_from(["form", "lemma", "lemma_pos"]),
    skip_damaged=st.booleans(),
    chunk_size=st.sampled_from([7, 100, 2**21]),
)
def test_the_store_is_the_python_readers(
    short_sentences, monkeypatch, name, rng, unit, skip_damaged, chunk_size
):
    content = some_file(name, rng)
    if unit == "lemma_pos":
        # Tags are checked by the chunk, and the oracle checks those of the file: make them one.
        content += "\n\n"
        chunk_size = 2**21
    monkeypatch.setattr(chunks, "CHUNK_SIZE", chunk_size)
    path = write(name, content)
    check_store(path, FORMATS[name], Reading(unit=unit, skip_damaged=skip_damaged, version=1))


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("en-ewt-ud2.conllu", "form"),
        ("en-ewt-ud1.conllu", "lemma"),
        ("en-gum-stanford.conll", "lemma"),
        ("en-craft-clearnlp.conllu", "form"),
        ("de-gsd-ud2.conllu", "lemma_pos"),
        ("it-pud-ud2.conllu", "lemma_pos"),
        ("de-google.conll", "lemma"),
    ],
)
def test_the_store_of_a_treebank_is_pyconlls(public_data, name, unit):
    check_store(public_data / "treebanks" / f"{name}.bz2", CONLL, Reading(unit=unit))


@given(st.randoms(use_true_random=True))
def test_sound_conll_needs_no_python(rng):
    content = some_conll(rng).encode()
    assert CONLL.scan(memoryview(content)).bytes_read == len(content)


@pytest.mark.parametrize("head", [" 2", "٢"])
def test_an_unusual_sentence_is_read_by_pyconll_in_its_place(head):
    first = conllu("a/0/root")
    content = first + conllu("b/HEAD/obj c/0/root", "d/0/root").replace("HEAD", head)
    assert CONLL.scan(memoryview(content.encode())).bytes_read == len(first)
    columns, heads, sentences, *_ = actual_store(write("a.conllu", content), Reading())
    assert (columns[0][0], heads, sentences) == (list("abcd"), [0, 1, 0, 0], [0, 1, 3, 4])


def test_words_are_parted_by_the_white_space_of_python():
    characters = [chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code < 0xE000]
    line = "x".join(characters)
    content = line.encode()
    words = TEXT.scan(memoryview(content)).forms
    assert [content[start:end].decode() for start, end in words] == line.split()


@given(st.lists(st.binary(max_size=3).filter(lambda string: b"\n" not in string)))
def test_a_string_table_numbers_like_a_dict(strings):
    strings += [start + string for start in (b"\0" * 5, b"x" * 12) for string in strings]
    strings = [*strings, *(b"%d" % number for number in range(300)), *strings]
    ids = {string: number for number, string in enumerate(dict.fromkeys(strings))}
    table = StringTable()
    assert table.add_lines(b"\n".join(strings) + b"\n").tolist() == [ids[s] for s in strings]
    assert table.lines() == b"\n".join(ids) + b"\n"


@pytest.mark.parametrize("span", [(-1, 1), (2, 1), (0, 4)])
def test_a_span_outside_its_text_is_refused(span):
    with pytest.raises(ValueError, match="outside"):
        StringTable().add_spans(memoryview(b"abc"), np.array([span], np.int32))


def check_scan(format, content):
    """Scan any bytes. If those that were accepted are UTF-8, compare with the Python reader."""
    # Unlike bytes, an array has no spare byte at its end to hide an overrun from the sanitizer.
    buffer = np.frombuffer(content, np.uint8).copy().data
    scan = format.scan(buffer)
    found = {}
    for column in ("forms", "lemmas", "tags", "labels"):
        table = StringTable()
        ids = table.add_spans(buffer, getattr(scan, column))
        strings = table.lines().split(b"\n")
        found[column] = [strings[number] or b"_" for number in ids]
    with suppress(UnicodeDecodeError):
        events = format.read(content[: scan.bytes_read].decode(), 1)
        sentences = [event for event in events if not isinstance(event, NewDocument)]
        assert not any(isinstance(sentence, Damage) for sentence in sentences)
        for column, strings in found.items():
            assert strings == [cell.encode() for s in sentences for cell in getattr(s, column)]
        heads = [h and h - word for s in sentences for word, h in enumerate(s.heads, 1)]
        assert scan.heads.tolist() == heads
        lengths = np.diff([*scan.sentences, len(heads)]).tolist()
        assert lengths == [len(sentence.forms) for sentence in sentences if sentence.forms]


@pytest.mark.parametrize("name", FORMATS)
def test_fuzzed_bytes(short_sentences, name):
    rng = random.Random(os.environ.get("CTXOPT_FUZZ_SEED", "0"))
    pieces = [piece.encode()[:length] for piece in PIECES for length in (1, 2, None)]
    pieces += [bytes([byte]) for byte in range(0, 256, 8)]
    for _ in range(int(os.environ.get("CTXOPT_FUZZ_ROUNDS", "1500"))):
        content = some_file(name, rng).encode()
        if rng.random() < 0.5:
            content = damaged(content, pieces, rng)
        if rng.random() < 0.1:
            content = b"".join(rng.choices(pieces, k=rng.randint(0, 12)))
        check_scan(FORMATS[name], content)


@pytest.mark.parametrize("format", FORMATS.values())
@pytest.mark.parametrize("piece", [b"a ", b"a\n", b"#newdoc\n", b"1\t\t\t\t\t\t\tx\n\n", b"\t"])
def test_the_densest_inputs_fit_the_output(format, piece):
    for length in range(200):
        check_scan(format, (piece * 200)[:length])
