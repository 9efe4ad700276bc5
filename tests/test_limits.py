"""Each limit refuses what is past it under a cap on memory and time, and the manual lists it."""

import json
import math
import resource
import subprocess
import sys
from typing import get_args

import pytest

import ctxopt
from ctxopt import limits
from ctxopt.samplers import GridSampler
from ctxopt.settings import Settings
from ctxopt.study.settings import StudySettings
from helpers import ROOT, SMALL, finish, new_study, write

HUGE = 10**30
CREATE = ["study", "create", "--name=new", "--corpus=absent", "--benchmark=absent"]
TRAIN = ["train", "--corpus=absent", "-o=v.bin"]


def create(*assignments):
    return CREATE + [f"--set={assignment}" for assignment in assignments]


def grid(*assignments):
    return create("space=windows", *assignments)


def numbers(count):
    return list(range(1, count + 1))


# By row of the manual, a command past that limit. Its inputs are absent where the limit can be
# checked without them, which shows that it is.
PAST_THE_MOST = {
    "`training.dim`": create(f"training.dim={HUGE}"),
    "`training.negative`": [*TRAIN, f"--contexts=obj negative={HUGE}"],
    "`training.epochs`": grid(f"grid.epochs=1,{HUGE}"),
    "`training.sample`": [*TRAIN, "--contexts=obj", "--sample=1e300"],
    "`training.min_count`": create(f"evaluation.baselines=obj min_count={HUGE}"),
    "`training.threads`": [*TRAIN, "--contexts=obj", f"--threads={HUGE}"],
    "`training.seed`": ["study", "export", "s", "-o=v.bin", f"--configuration=obj seed={HUGE}"],
    "`seed`": create(f"seed={HUGE}", "training.seed=1"),
    "`search.min_pool`": create(f"search.min_pool={HUGE}"),
    "`search.weights`": create("search.weights=0,2"),
    "`search.trials`": create(f"search.trials={HUGE}"),
    "`search.models`": create("budget=1m", f"search.models={HUGE}"),
    "`--threshold`": ["corpus", "phrases", "absent", "--threshold=2"],
    "`search.lease`": create("search.lease=1e300"),
    "`evaluation.baseline_sizes`": create(f"evaluation.baseline_sizes={HUGE}"),
    "`evaluation.reseeds`": create(f"evaluation.reseeds={HUGE}"),
    "`grid.size`": grid(f"grid.size={HUGE}"),
    "`weight`": [*TRAIN, "--contexts=obj weight=1e300 & amod"],
    "`max_dim`": create(f"max_dim={HUGE}"),
    "`whiten`": [*TRAIN, "--contexts=obj whiten=2"],
    "`spread`": [*TRAIN, "--contexts=obj spread=5"],
    "`span`": [*TRAIN, "--contexts=passage span=2-1000"],
    "`scale`": [*TRAIN, "--contexts=passage scale=41"],
    "`k1`": [*TRAIN, "--contexts=bm25 k1=101"],
    "`b`": [*TRAIN, "--contexts=bm25 b=2"],
    "`--workers`": ["study", "run", "s", f"--workers={HUGE}"],
    "`--max-trials`": ["study", "run", "s", f"--max-trials={HUGE}"],
    "`--port`, `--mlflow-port`": ["ui", "--port=65536"],
    "characters in a study file": ["study", "create", "/dev/zero"],
    "characters in a study's name": [*CREATE, "--name=" + "n" * 201],
    "targets": create("targets=" + ",".join(f"t{n}" for n in range(201))),
    "baselines": create("evaluation.baselines=" + ",".join(f"obj seed={n}" for n in range(201))),
    "baseline sizes": create(f"evaluation.baseline_sizes={[1] * 101}"),
    "search weights": create("sampler=tpe", f"search.weights={[n / 101 for n in range(101)]}"),
    "values on an axis": grid("sampler=tpe", f"grid.dim={numbers(1001)}"),
    "cells in a grid": grid(*(f"grid.{axis}={numbers(1000)}" for axis in ("dim", "epochs"))),
    "bags in a table": create(*(f"contexts.bags.b{n}=['obj']" for n in range(65))),
    "bags in an exhaustive search": create(
        "sampler=exhaustive", *(f"contexts.bags.b{n}=['obj']" for n in range(17))
    ),
    "models in a blend": [*TRAIN, "--contexts=" + "&".join(f"obj seed={n}" for n in range(33))],
    "patterns": create("contexts.patterns=patterns.txt"),
    "words in a pattern": create(f"contexts.patterns=['X {'and ' * 100}Y']"),
    "characters in a line": ["corpus", "stats", "line.conllu"],
    "tokens in a sentence": ["corpus", "stats", "sentence.conllu"],
    "dimensions in a vector file": ["neighbours", "wide.bin", "a"],
}
# How a message puts a limit, where it does not give the manual's figure.
WORDING = {
    "`seed`": "less than 4294967296",
    "characters in a line": "16 MiB",
    "dimensions in a vector file": "wide.bin",
}
RUN_COMMANDS = """
import contextlib, io, json, sys
from ctxopt.cli import main
messages = {}
for name, sys.argv[1:] in json.load(sys.stdin).items():
    with contextlib.redirect_stderr(io.StringIO()) as stderr:
        try:
            main()
        except SystemExit as end:
            messages[name] = f"{stderr.getvalue()} {end.code}"
print(json.dumps(messages))
"""


def manual():
    """Return the least and the most of each row of the manual, as it writes them."""
    rows = {}
    for line in (ROOT / "docs/limits.md").read_text().splitlines():
        name, *cells = [cell.strip() for cell in line.split("|")[1:-1]] or [""]
        if name and name not in ("setting", "option", "the number of", "---"):
            assert name not in rows
            rows[name] = tuple(cells[:2]) if len(cells) == 3 else ("0", cells[0])
    return rows


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def test_what_is_past_a_limit_is_refused_under_a_cap_on_memory_and_time(planted, monkeypatch):
    new_study(planted, SMALL)
    write("patterns.txt", "".join(f"X w{n} Y\n" for n in range(10_001)))
    write("line.conllu", "1\t" + "a" * 2**24)
    write(
        "sentence.conllu", "".join(f"{n}\ta\t_\t_\t_\t_\t0\troot\t_\t_\n" for n in numbers(100_001))
    )
    write("wide.bin", f"{HUGE} {HUGE}\n")
    monkeypatch.setenv("CTXOPT_STORAGE", "journal.log")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each has a buffer that counts as memory
    finished = subprocess.run(
        [sys.executable, "-P", "-c", RUN_COMMANDS],
        input=json.dumps(PAST_THE_MOST),
        capture_output=True,
        text=True,
        preexec_fn=cap_memory_and_time,
    )
    assert finished.returncode == 0, finished.stderr
    messages = json.loads(finished.stdout)
    most = {name: most for name, (_, most) in manual().items() if most}
    assert most.keys() - messages.keys() == {"cells of a `GridSampler`"}
    for name, message in messages.items():
        figure = WORDING.get(name, most[name].replace(",", ""))
        assert figure in message.replace(",", "").replace(str(HUGE), ""), name
    assert ctxopt.list_studies(storage="journal.log") == ["s"]


def test_a_grid_sampler_counts_its_cells_before_it_lists_them():
    with pytest.raises(ValueError, match="1,000,000,000,000 cells, and max_cells is 1,000,000"):
        GridSampler(dict.fromkeys("abcd", range(1000)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"training.lr": 1e-300}, "least that training.lr can be is 1e-06"),
        ({"search.lease": 1e-9}, "least that search.lease can be is 0.1"),
        ({"search.threshold": math.nan}, "search.threshold: .*finite"),
        ({"training.lr": math.inf}, "training.lr: .*finite"),
    ],
)
def test_what_is_too_small_or_no_number_is_refused(settings, message):
    with pytest.raises(ctxopt.CtxoptError, match=message):
        new_study(("absent", "absent"), settings)


def test_a_run_refuses_what_would_not_end_or_fit(planted, monkeypatch):
    study = new_study(planted, SMALL)
    memory = type("Memory", (), {"available": 10**9})
    monkeypatch.setattr("psutil.virtual_memory", memory)
    for options, message in [
        ({"max_trials": -1}, "least that --max-trials"),
        ({"timeout": math.nan}, "not NaN"),
        ({"workers": 11}, "11 workers need over 1.1 GB"),
    ]:
        with pytest.raises(ctxopt.CtxoptError, match=message):
            study.run(**options)


def test_a_study_file_that_nests_without_end_is_refused():
    with pytest.raises(ctxopt.CtxoptError, match=r"deep\.toml is not valid TOML"):
        ctxopt.create_study(write("deep.toml", "seed = " + "[" * 10_000))


def test_a_stored_study_past_the_limits_runs_exports_and_transfers(planted, monkeypatch):
    study = new_study(planted, SMALL | {"evaluation.baselines": ["amod epochs=3"]})
    monkeypatch.setitem(limits.LIMITS, "training.epochs", (1, 2))
    assert finish(study).finished
    monkeypatch.setattr("ctxopt.tracking.tracker.Tracker.log_export", lambda *_: None)
    study.export("v.bin", configuration="amod epochs=3")
    assert study.transfer(*planted, workers=1).scores
    with pytest.raises(ctxopt.CtxoptError, match=r"training\.epochs can be is 2, not 4"):
        study.transfer(*planted, {"training.epochs": 4})


def is_numeric(annotation):
    return annotation in (int, float) or any(map(is_numeric, get_args(annotation)))


def numeric_keys(group, prefix=""):
    for key, field in group.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
            yield from numeric_keys(field.annotation, f"{prefix}{key}.")
        elif is_numeric(field.annotation):
            yield f"`{prefix}{key}`"


def test_the_manual_has_every_numeric_setting_and_the_codes_figures():
    rows = manual()
    assert set(numeric_keys(StudySettings)) <= rows.keys()
    for name, (_, greatest) in limits.LIMITS.items():
        row = rows.get(f"`{name}`") or rows[name.removeprefix("the number of ")]
        assert row[1] == ("" if greatest == math.inf else f"{greatest:,}")
