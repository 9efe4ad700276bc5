"""Times the encoding of raw text, beside the same text already tokenised, and beside a tenth of it.

Each time is that of `ctxopt corpus stats` with an empty cache, as a whole command.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from timing import CTXOPT, print_spread, stats_seconds, timed

from ctxopt.files import find_files, read_lines


def main(corpus: str, language: str, rounds: int = 3) -> None:
    lines = [line for file in find_files([corpus]) for _, line in read_lines(file)]
    flag = f"--language={language}"
    with TemporaryDirectory() as folder:
        raw, tenth, tokenised = (Path(folder, f"{name}.txt") for name in ("raw", "tenth", "tokens"))
        text = "\n".join(lines)
        raw.write_text(text, "utf-8")
        tenth.write_text(text[: len(text) // 10], "utf-8")
        no_phrases = "corpus", "phrases", raw, flag, "--threshold=1", "-o", tokenised
        timed("env", f"CTXOPT_CACHE={folder}/cache", *CTXOPT, *no_phrases)
        figures = []
        for _ in range(rounds):
            seconds = stats_seconds([raw, flag])
            figures.append(
                {
                    "seconds for the raw text": seconds,
                    "raw / tokenised": seconds / stats_seconds([tokenised]),
                    "all / a tenth": seconds / stats_seconds([tenth, flag]),
                }
            )
        print_spread(f"{raw.stat().st_size / 1e6:.0f} MB", figures)


if __name__ == "__main__":
    typer.run(main)
