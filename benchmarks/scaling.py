"""Shows how encoding, training and memory grow from a small corpus to a large one."""

import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from timing import CTXOPT, timed

from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.contexts.kinds import parse_context

DIM = 300


def main(corpora: list[str], encode: bool = True) -> None:
    """Ratios are to the first corpus. With --no-encode, the user's cache is used as it is."""
    first: dict[str, float] = {}

    def show(what: str, nanoseconds: float, rest: str) -> None:
        ratio = nanoseconds / first.setdefault(what, nanoseconds)
        print(f"  {what:14} {nanoseconds:6.0f} ns each, ratio {ratio:.2f}; {rest}")

    with TemporaryDirectory() as folder:
        for number, corpus in enumerate(corpora):
            if encode:
                os.environ["CTXOPT_CACHE"] = f"{folder}/{number}"
            run = timed(*CTXOPT, "corpus", "stats", corpus, watch_memory=True)
            source = model_factory(corpus, parse_base_settings(None)).source()
            print(f"{corpus}: {source.corpus.tokens:,} tokens")
            cores = f"{run.cpu_seconds / run.seconds:.1f} cores"
            if encode:
                usage = f"{run.seconds:.0f} s, {run.private_bytes / 1e6:.0f} MB, {cores}"
                show("token read", 1e9 * run.seconds / source.corpus.tokens, usage)
            for spec in ("amod+conj", "window:size=2"):
                stream = parse_context(spec).open(source)
                matrices = 4 * DIM * (len(stream.words) + len(stream.context_counts))
                epochs = max(1, 12_000_000 // source.corpus.tokens)
                flags = f"--contexts={spec}", f"--dim={DIM}", f"--epochs={epochs}"
                out = Path(folder, "vectors.bin")
                run = timed(
                    *CTXOPT, "train", "--corpus", corpus, *flags, "-o", out, watch_memory=True
                )
                rate = float(re.findall(r"([0-9,]+) pairs/s", run.output)[0].replace(",", ""))
                beyond = (run.private_bytes - matrices) / 1e6
                show(spec, 1e9 / rate, f"matrices {matrices / 1e6:.0f} MB and {beyond:.0f} MB more")


if __name__ == "__main__":
    typer.run(main)
