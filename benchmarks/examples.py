"""Times `ctxopt neighbours --examples` as a whole command: the first lookup, and later ones.

    python benchmarks/examples.py raw30.txt --scratch scratch/

Without `--model`, one of the default blend's width is trained for one epoch, since only its size
matters here. It is kept in the scratch folder, with the index, so a second run takes seconds.
"""

import argparse
import json
from pathlib import Path

from timing import CTXOPT, print_spread, timed

ROUNDS = 5
QUICK_MODEL = "window:size=1 unit=lemma dim=1014 epochs=1 negative=1 min_count=5 sample=1e-05"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--words", nargs="+", default=["horse", "the", "honour"])
    arguments = parser.parse_args()
    command = ["env", f"CTXOPT_CACHE={arguments.scratch}/cache", *CTXOPT]
    corpus, model = ["--corpus", arguments.text], arguments.model or arguments.scratch / "model"
    if not model.exists():
        training = ["--language", arguments.language, "--contexts", QUICK_MODEL, "-o", f"{model}/"]
        print(timed(*command, "train", *corpus, *training).output.splitlines()[-1])

    def lookup(word, **options):
        asking = ["neighbours", model, word, "--examples", 2, "--json", *corpus]
        done = timed(*command, *asking, **options)
        (entry,), _ = json.JSONDecoder().raw_decode(done.output, done.output.index("[\n"))
        assert any(neighbour["examples"] for neighbour in entry["neighbours"])
        return done

    first = lookup(arguments.words[0], watch_memory=True)
    which = "first lookup" if "Indexed" in first.output else "lookup in a kept index"
    print(f"{which}: {first.seconds:.1f} s, {first.private_bytes / 1e6:.0f} MB")
    rounds = [{word: lookup(word) for word in arguments.words} for _ in range(ROUNDS)]
    for title, field in [("later lookups, seconds", "seconds"), ("their CPU time", "cpu_seconds")]:
        print_spread(title, [{w: getattr(t, field) for w, t in each.items()} for each in rounds])


if __name__ == "__main__":
    main()
