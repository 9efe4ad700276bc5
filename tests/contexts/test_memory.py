import bz2
import subprocess
import sys

import pytest

# VmHWM starts afresh in a new program, where ru_maxrss would keep the peak of pytest.
MEASURE = """
import re, sys
from pathlib import Path
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.contexts.arc_pairs import arc_table
from ctxopt.contexts.memory import preparation_bytes

def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])

factory = model_factory(sys.argv[1], parse_base_settings({}))
before = peak()
source = factory.base_source()
arc_table(source, bagged=True)
corpus = source.corpus
estimate = preparation_bytes(corpus.tokens, len(corpus.words.counts), 1, source.min_count)
print((before + estimate) / peak())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_the_estimate_is_near_the_peak_on_a_million_tokens(public_data, own_cache, workspace):
    corpus = workspace / "a.conllu"
    corpus.write_bytes(bz2.decompress((public_data / "wiki/00.conllu.bz2").read_bytes()))
    ratio = float(subprocess.check_output([sys.executable, "-P", "-c", MEASURE, corpus]))
    assert 0.7 < ratio < 1.3
