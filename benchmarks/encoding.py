"""Races `Embedder.encode` against model2vec, with a table of the same width, and times `embed`.

model2vec runs twice: with the model's own export, and with a WordPiece tokenizer such as its
published models have. Both programs remember the words that they have met. So each is timed on
texts that it has not seen, after as many others, and then on the same texts again.
"""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from model2vec import StaticModel
from reruns import print_table
from timing import CTXOPT, timed
from tokenizers import Tokenizer

import ctxopt

WORD_PIECES = "sentence-transformers/all-MiniLM-L6-v2"
BATCH = 10_000
LOAD = "import time; t = time.time(); import ctxopt; ctxopt.load({!r}); print(time.time() - t)"


def speed(encode: Callable[[list[str]], object], texts: list[str]) -> float:
    started = time.perf_counter()
    for start in range(0, len(texts), BATCH):
        encode(texts[start : start + BATCH])
    return len(texts) / (time.perf_counter() - started)


def embed_megabytes(folder: Path, texts: list[str], scratch: Path) -> str:
    (scratch / "texts.txt").write_text("\n".join(texts))
    command = [*CTXOPT, "embed", folder, scratch / "texts.txt", "-o", scratch / "texts.npy"]
    return f"{timed(*command, watch_memory=True).private_bytes / 1e6:.0f}"


def main(folder: Path, lines: list[Path]) -> None:
    """LINES are files of text that the model was not trained on. Each sentence is one text."""
    texts = [text for path in lines for text in re.split(r"\n+|(?<=[.?!]) ", path.read_text())]
    first, later = texts[: len(texts) // 2], texts[len(texts) // 2 :]
    model = ctxopt.load(folder)
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        ctxopt.load(folder).save(scratch / "export", "model2vec")
        pieces = Tokenizer.from_pretrained(WORD_PIECES)
        pieces.no_padding()
        table = np.random.default_rng(0).random((pieces.get_vocab_size(), model.dim), np.float32)
        encoders = {
            "ctxopt": model.encode,
            "model2vec, our export": StaticModel.from_pretrained(scratch / "export").encode,
            "model2vec, WordPiece": StaticModel(
                table, pieces, normalize=True, max_length=None
            ).encode,
        }
        speeds = {}
        for name, encode in encoders.items():
            again = [speed(encode, first), speed(encode, later)]
            speeds[name] = [*again, max(speed(encode, later[:BATCH]) for _ in range(5))]
        rows = [
            [
                name,
                *(
                    f"{x:,.0f} ({ours / x:.2f})"
                    for x, ours in zip(row, speeds["ctxopt"], strict=True)
                ),
            ]
            for name, row in speeds.items()
        ]
        title = f"Texts a second, and ctxopt's ratio, on twice {len(later):,} texts"
        print_table(title, ["", "from the start", "new texts", "repeated texts"], rows)

        sizes = [len(texts) // 10, len(texts)]
        rows = [[f"{size:,}", embed_megabytes(folder, texts[:size], scratch)] for size in sizes]
        print_table("embed", ["documents", "peak MB"], rows)
    seconds = float(subprocess.check_output([sys.executable, "-c", LOAD.format(str(folder))]))
    print(f"Importing ctxopt and loading the model takes {seconds:.2f} s.")


if __name__ == "__main__":
    typer.run(main)
