"""What commands print while they work, and when only a part of the work can be done."""

import re

import numpy as np
import pytest

from ctxopt import Vectors
from ctxopt.cli.output import progress
from ctxopt.progress import run_tasks
from helpers import command


def test_neighbours_lists_every_known_word_and_names_every_unknown_one():
    matrix = np.float32([[1, 0], [1, 1], [0, 1]])
    Vectors(["socket", "certificate", "error"], matrix).save("v.bin")
    done = command("neighbours", "v.bin", "socket", "certifcate", "error", "zzz")
    assert re.findall(r"near (\w+)", done.stdout) == ["socket", "error"]
    assert done.stderr.splitlines() == [
        "Error: There is no vector for 'certifcate'. Words spelled like it: certificate.",
        "There is no vector for 'zzz'. Words spelled like it: none.",
    ]
    assert done.returncode == 1


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        (1, ["Training", "Training (50%)"]),
        (
            2,
            [
                "0 of 2 models done",
                "0 of 2 models done (25%)",
                "1 of 2 models done (50%)",
                "1 of 2 models done (75%)",
            ],
        ),
    ],
)
def test_each_line_of_progress_in_a_log_tells_something_new(monkeypatch, capsys, tasks, expected):
    monkeypatch.setattr("ctxopt.cli.output.LINE_SECONDS", -1)

    def train(report):
        for share in (0, 0.001, 0.5, 0.501):
            report("Training", share)

    with progress() as report:
        run_tasks([train] * tasks, 1, report, "models")
    assert capsys.readouterr().err.splitlines() == expected
