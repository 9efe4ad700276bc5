"""What changes a given function's digest, what does not, and what its copy does."""

import importlib
import os
import subprocess
import sys
import threading

import pytest

import ctxopt
from ctxopt.user_code.given import as_reference, digest_in
from ctxopt.user_code.references import import_function
from helpers import write

SOURCE = """
import dataclasses, enum, functools, re, typing
import numpy as np

STOP = {"a", "the", "of", "to", ("in", 1)}
RULES = {"x": 1, "y": 2}
WEIGHTS = np.arange(2000.0)
PATTERN = re.compile("ing$")
UNUSED = 1

class Side(enum.Enum):
    LEFT = -1

class Span(typing.NamedTuple):
    end: int = 7

@dataclasses.dataclass
class Scale:
    factor: int = 10
    def __call__(self, x):
        return x * self.factor + OFFSET
OFFSET = 100

@functools.cache
def depth(n):
    return 0 if n == 0 else depth(n - 1) + 1

def make(size):
    scale = Scale(11)
    def f(x, step=3, *, last=4):
        "A docstring."
        kept = [w for w in ("a", "b") if w not in STOP and w not in {"p", "q", "r"}]
        try:
            x = int(x)
        except ValueError:
            x = 0
        words = sorted(kept, reverse=True) + [re.sub(PATTERN, "", "going"), *RULES]
        return words, scale(x + size + step + last + depth(2)), WEIGHTS[9], Side.LEFT.value, Span()
    return f

f = functools.partial(make(2), 5)
"""


def defined(source):
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return scope


def digest(source):
    return digest_in(as_reference(defined(source)["f"]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x + size", "x - size"),
        ('"going"', '"doing"'),
        ('"q"', '"b"'),
        ("reverse=True", "key=True"),
        ("except ValueError", "except TypeError"),
        ("step=3", "step=3.0"),
        ("last=4", "last=5"),
        ("make(2)", "make(3)"),
        ("make(2), 5", "make(2), 6"),
        ('"the", ', ""),
        ('{"x": 1, "y": 2}', '{"y": 2, "x": 1}'),
        ("UNUSED = 1", "WEIGHTS[1000] = 0"),
        ("ing$", "ed$"),
        ("LEFT = -1", "LEFT = -2"),
        ("int = 7", "int = 8"),
        ("Scale(11)", "Scale(12)"),
        ("x * self", "x / self"),
        ("OFFSET = 100", "OFFSET = 101"),
        ("1) + 1", "1) + 2"),
    ],
)
def test_an_edit_changes_the_digest(old, new):
    assert digest(SOURCE.replace(old, new)) != digest(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import numpy", "\n\n# a comment\nimport numpy"),
        ("A docstring.", "Another."),
        ("UNUSED = 1", "UNUSED = 2"),
        ("kept, reverse", "\nkept,\nreverse"),
        ("make(2), 5)", "make(2), 5); f()"),
        ("functools, re, typing", "functools, typing; re = __import__('re')"),  # as in another cell
    ],
)
def test_what_cannot_change_its_results_does_not(old, new):
    assert old in SOURCE
    assert digest(SOURCE.replace(old, new)) == digest(SOURCE)


def test_a_script_has_the_same_digest_under_any_order_of_sets():
    write(
        "s.py", SOURCE + "from ctxopt.user_code.given import *; print(digest_in(as_reference(f)))"
    )
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output([sys.executable, "s.py"], env=environment, text=True)
        assert printed.strip() == digest(SOURCE)


def test_the_copy_keeps_its_values_and_leaves_the_original_alone():
    scope = defined(SOURCE)
    before, reference = scope["f"](), as_reference(scope["f"])
    scope["OFFSET"] += 1
    assert import_function(reference, "objective")() == before
    assert scope["f"]()[1] == before[1] + 1


@pytest.mark.parametrize(
    "source",
    [
        "from own_helper import g\ndef f(): return g()",
        "import own_helper\ndef f(): return own_helper.g()",
        "def f():\n from own_helper import g\n return g()",
    ],
    ids=["function", "module", "inside"],
)
def test_the_users_own_modules_count_and_reach_a_worker_without_their_files(source, monkeypatch):
    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    references = []
    for value in (1, 22):
        file = write("own_helper.py", f"N = {value}\ndef g(): return N")
        importlib.invalidate_caches()
        references.append(as_reference(defined(source)["f"]))
        del sys.modules["own_helper"]
    file.unlink()
    monkeypatch.setattr(os, "getpid", lambda: -1)
    assert [import_function(each, "objective")() for each in references] == [1, 22]
    sys.modules.pop("own_helper", None)


def test_what_cannot_be_copied_is_named():
    lock = threading.Lock()

    def helper():
        return lock

    with pytest.raises(ctxopt.CtxoptError, match="lambda uses 'lock', through 'helper', which"):
        as_reference(lambda: helper())
