"""One step of each kernel against the same step in NumPy."""

import platform
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import chisquare

from ctxopt.training import _sgns
from helpers import ROOT

KERNEL_FOLDER = ROOT / "ext/training/kernels"

VOCABULARY = 40
SHAPES = [  # dim, negatives, rows, lr, cbow
    (1, 1, 1, 0.05, False),
    (7, 2, 3, 0.05, False),
    (17, 5, 7, 0.05, True),
    (100, 15, 12, 0.01, False),
    (100, 15, 12, 0.25, False),
    (10, 16, 12, 0.15, False),  # the step is limited
    (10, 17, 12, 0.15, True),  # so is this one
    (300, 15, 11, 0.025, False),
    (56, 101, 10, 0.01, True),
    (4096, 4, 8, 0.02, False),
]


@dataclass
class Problem:
    dim: int
    negatives: int
    rows: int
    lr: float
    cbow: bool

    def __post_init__(self):
        random = np.random.default_rng(self.dim)
        self.matrices = [_sgns.zero_matrix(VOCABULARY, self.dim) for _ in range(2)]
        for matrix in self.matrices:
            matrix[:, : self.dim] = random.normal(0, 1.5 * self.dim**-0.25, (VOCABULARY, self.dim))
        self.sides = []
        for longest in (3, 1) if self.cbow else (1, 72 // self.rows):
            starts = np.cumsum([0, *random.integers(1, longest + 1, self.rows)], dtype=np.int32)
            self.sides.append(
                (random.integers(VOCABULARY, size=starts[-1], dtype=np.int32), starts)
            )
        self.noise = _sgns.AliasTable(np.ones(VOCABULARY))
        self.drawn = self.noise.draw(self.negatives, 5)
        measured = [m[ids[:8]] for m, (ids, _) in zip(self.matrices, self.sides, strict=True)]
        move = self.lr * sum((vectors**2).sum(axis=1).mean() for vectors in measured)
        self.effective_lr = self.lr / max(move / 4, 1)

    def expected(self):
        w, c = (matrix.astype(np.float64) for matrix in self.matrices)
        inputs, outputs = (np.split(ids, starts[1:-1]) for ids, starts in self.sides)
        x = np.array([w[ids].mean(axis=0) for ids in inputs])
        counts = np.array([(ids[:, None] != self.drawn).sum(axis=0) for ids in outputs])
        scores = [c[ids] @ row for ids, row in zip(outputs, x, strict=True)]
        noise_scores = x @ c[self.drawn].T
        loss = np.logaddexp(0, -np.concatenate(scores)).sum()
        loss += (counts * np.logaddexp(0, noise_scores)).sum()

        positive = [self.effective_lr * expit(-row) for row in scores]
        negative = -self.effective_lr * counts * expit(noise_scores)
        input_load, output_load = np.zeros((2, VOCABULARY))
        np.add.at(output_load, self.drawn, -negative.sum(axis=0))
        for row in range(self.rows):
            np.add.at(output_load, outputs[row], positive[row])
            np.add.at(input_load, inputs[row], positive[row].sum() - negative[row].sum())
        scale = min(1, (input_load.max() * output_load.max()) ** -0.5)
        self.limited = scale < 1

        gradient = np.zeros_like(x)
        for drawn, g in zip(self.drawn, scale * negative.T, strict=True):
            gradient += np.outer(g, c[drawn])
            c[drawn] += g @ x
        for row in range(self.rows):
            if len(inputs[row]) == 1:
                x[row] = w[inputs[row][0]]  # an earlier row may have moved it
            for output, g in zip(outputs[row], scale * positive[row], strict=True):
                gradient[row] += g * c[output]
                c[output] += g * x[row]
            np.add.at(w, inputs[row], gradient[row])
        return np.array([w, c]), loss


@pytest.mark.parametrize("kernel", _sgns.KERNELS)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_step_equals_numpy(kernel, shape):
    problem = Problem(*shape)
    matrices, loss = problem.expected()
    assert np.abs(matrices - problem.matrices).max() > 1e-3
    descent = _sgns.Descent(
        *problem.matrices, problem.dim, problem.noise, problem.negatives, kernel
    )
    reported = descent.learn(*problem.sides, problem.lr, problem.lr, 5)
    np.testing.assert_allclose(problem.matrices, matrices, atol=5e-6)
    assert reported == (pytest.approx(loss, rel=1e-4), len(problem.sides[1][0]))


def test_the_shapes_hold_steps_that_are_limited_and_steps_that_are_not():
    problems = [Problem(*shape) for shape in SHAPES]
    for problem in problems:
        problem.expected()
    assert len({(problem.cbow, problem.limited) for problem in problems}) == 4


@pytest.mark.parametrize("kernel", _sgns.KERNELS)
@pytest.mark.parametrize("cbow", [False, True])
def test_a_batch_is_trained_a_step_at_a_time(kernel, cbow):
    """With one possible negative, a call for each step must equal one call for all."""
    size = _sgns.ROWS_PER_STEP
    whole, stepwise = (Problem(20, 3, 2 * size + 5, 0.01, cbow) for _ in range(2))
    noise = _sgns.AliasTable(np.eye(VOCABULARY)[7])
    _sgns.Descent(*whole.matrices, 20, noise, 3, kernel).learn(*whole.sides, 0.01, 0.01, 0)
    descent = _sgns.Descent(*stepwise.matrices, 20, noise, 3, kernel)
    for first in range(0, stepwise.rows, size):
        sides = []
        for ids, starts in stepwise.sides:
            own = starts[first : first + size + 1]
            sides.append((ids[own[0] : own[-1]], own - own[0]))
        descent.learn(*sides, 0.01, 0.01, 0)
    np.testing.assert_array_equal(whole.matrices, stepwise.matrices)
    assert descent.trained_inputs().tolist() == sorted(set(whole.sides[0][0]))


def check_with_driver(kernel, compiler, emulator):
    if not all(map(shutil.which, [compiler[0], *emulator])):
        pytest.skip(f"needs {compiler[0]} and {emulator}")
    driver = Path(__file__).with_name("step_driver.c")
    flags = ["-O2", "-static", f"-I{KERNEL_FOLDER}", "-o", "driver", "-lm"]
    subprocess.run([*compiler, driver, *flags], check=True)
    for problem in (Problem(*shape) for shape in SHAPES):
        stride = problem.matrices[0].shape[1]
        sizes = np.int32([problem.dim, stride, problem.rows, problem.negatives, VOCABULARY])
        parts = [sizes, np.float32(problem.effective_lr), problem.drawn, np.zeros(16, np.int32)]
        for (ids, starts), matrix in zip(problem.sides, problem.matrices, strict=True):
            parts += [starts, ids, matrix]
        given = b"".join(part.tobytes() for part in parts)
        output = subprocess.check_output([*emulator, "./driver", kernel], input=given)
        found = np.frombuffer(output, np.float32).reshape(2, VOCABULARY, stride)
        np.testing.assert_allclose(found, problem.expected()[0], atol=5e-6)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="Arm runs NEON natively")
def test_neon_under_emulation():
    check_with_driver(
        "neon", ["aarch64-linux-gnu-gcc", *KERNEL_FOLDER.glob("*.c")], ["qemu-aarch64"]
    )


@pytest.mark.skipif(platform.system() != "Linux", reason="links statically")
def test_the_tiling_of_avx512_on_any_processor():
    """The compiler splits its 16 lanes into narrower vectors, so all but the opcodes is tested."""
    source = (KERNEL_FOLDER / "kernel_avx512.c").read_text()
    defines = [line for line in source.split("\n") if "LANES" in line or "SCORE_ROWS" in line]
    Path("wide.c").write_text(
        "\n".join(["#define STEP_NAME step_portable", "#define TARGET", *defines])
        + '\n#include "vector.h"\n#undef IN_REGISTER\n#define IN_REGISTER(v)\n#include "kernel.h"\n'
        + "int usable_kernels(kernel k[MAX_KERNELS]) {\n"
        + '*k = (kernel){"wide", STEP_NAME}; return 1; }'
    )
    check_with_driver("wide", ["cc", "-Wno-psabi", "wide.c"], [])


def test_negatives_follow_their_weights():
    weights = np.random.default_rng(0).pareto(1, 200) + 0.5
    weights[::7] = 0
    seen = np.bincount(_sgns.AliasTable(weights).draw(10**6, 1), minlength=200)
    assert not seen[::7].any()
    expected = 10**6 * weights / weights.sum()
    assert chisquare(seen[weights > 0], expected[weights > 0]).pvalue > 0.01


@pytest.mark.parametrize("bad", [VOCABULARY, -1])
def test_an_id_outside_the_matrix_is_an_error_and_no_crash(bad):
    problem = Problem(*SHAPES[1])
    problem.sides[1][0][-1] = bad
    descent = _sgns.Descent(*problem.matrices, problem.dim, problem.noise, 2, "portable")
    with pytest.raises(ValueError, match="outside its vocabulary"):
        descent.learn(*problem.sides, 0.1, 0.1, 0)
