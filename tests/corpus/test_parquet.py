"""Parquet is read under any name, and without holding more of it than is needed."""

import bz2
import gzip
import io
import json
import lzma
import random
import tracemalloc
from collections import Counter

import pyarrow.parquet
import pytest

from ctxopt import CtxoptError
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.tables import parquet_cells, read_table
from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from helpers import sentences, write

RECORDS = [{"text": f"tea {n}x", "label": "UP" if n % 2 else "DOWN"} for n in range(4)]


def parquet(records, **options):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file := io.BytesIO(), **options)
    return file.getvalue()


def benchmark(path, **options):
    return read_benchmark(path, BenchmarkFile(path=str(path), **options))


def peak_bytes(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


PLAIN = parquet(RECORDS, compression="gzip")
FILES = {
    **dict.fromkeys(["a.parquet.gzip", "a.parq", "a.pq", "part-0", "a.csv", "a.json"], PLAIN),
    **dict.fromkeys(["inner.parquet.gz", "inner.gz"], PLAIN),
    "a.parquet.gz": gzip.compress(PLAIN),
    "a.parquet.bz2": bz2.compress(PLAIN),
    "a.xz": lzma.compress(PLAIN),
}


@pytest.mark.parametrize("name", FILES)
def test_a_corpus_may_have_any_name(name):
    words = sentences(FILES[name], name=name, text_column="text")
    assert words == "tea 0x | tea 1x | tea 2x | tea 3x"


@pytest.mark.parametrize("name", FILES)
def test_labelled_texts_may_have_any_name(name):
    read = benchmark(write(name, FILES[name]), kind="labels")
    assert (read.items[3], read.classes) == (("tea", "3x"), ["DOWN", "UP"] * 2)


def test_labelled_texts_without_a_kind_are_told_theirs():
    with pytest.raises(CtxoptError, match=r"a Parquet file.*--kind labels"):
        benchmark(write("a.parquet", PLAIN))


@pytest.mark.parametrize("group_rows", [1000, 40_000])
def test_a_corpus_is_not_held_in_memory(group_rows):
    texts = [{"text": random.Random(n).randbytes(500).hex()} for n in range(40_000)]
    path = write("a.parquet", parquet(texts, row_group_size=group_rows, compression="none"))

    def count():
        chunks = read_table(parquet_cells, path, Reading(text_column="text"), Counter())
        return sum(len(chunk.text) for chunk in chunks)

    size, peak = peak_bytes(count)  # Arrow reads through a Python file, so its reads are traced
    assert size > 40_000_000
    assert peak < size / 2


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl"])
@pytest.mark.parametrize(
    ("keys", "columns", "other"),
    [
        (("text", "label"), None, "page " * 2000),
        (("words", "mood"), "2,mood", "page " * 2000),
        (("words", "mood"), None, [1 / 3] * 150),
    ],
    ids=["by header", "by option", "by values"],
)
def test_the_other_columns_of_labelled_texts_are_not_held(name, keys, columns, other):
    text, label = keys
    records = [{"other": other, text: f"tea {n}x", label: n % 2} for n in range(4000)]
    saved = parquet(records) if name == "a.parquet" else "\n".join(map(json.dumps, records))
    path = write(name, saved)
    read, peak = peak_bytes(lambda: benchmark(path, kind="labels", columns=columns))
    assert (read.items[-1], read.classes) == (("tea", "3999x"), ["0", "1"] * 2000)
    assert peak < 8_000_000
