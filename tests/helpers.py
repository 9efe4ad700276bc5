"""What many tests share: tiny corpora, quick studies and commands."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import ctxopt
from ctxopt.api.training import Options
from ctxopt.corpus.store import silent
from ctxopt.study.worker import Job, work

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-P", "-m", "ctxopt"]
QUICK = {"training.dim": 16, "training.epochs": 20, "training.negative": 5, "training.sample": 0}


def conllu(*sentences):
    """Turn sentences such as "Dogs/2/nsubj bark/0/root" into CoNLL-U. /LEMMA/TAG may follow."""
    text = ""
    for sentence in sentences:
        for number, token in enumerate(sentence.split(), 1):
            form, head, label, lemma, tag = [*token.split("/"), "_", "_"][:5]
            text += f"{number}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
        text += "\n"
    return text


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def stream_of(paths, spec, **settings):
    dotted = {key.replace("__", "."): value for key, value in settings.items()}
    return Options.of({"training.min_count": 1} | dotted).stream(paths, spec, silent)


def pairs_of(paths, spec, **settings):
    return [" ".join(pair) for pair in stream_of(paths, spec, **settings).named_pairs()]


def new_study(data, settings=(), storage="journal.log"):
    base = {"name": "s", "corpus": data[0], "benchmarks": data[1], "targets": "V"}
    return ctxopt.create_study(None, base | QUICK | dict(settings), storage=storage)


def finish(study, max_trials=None):
    """Run a study in this process, which spares the seconds that workers take to start."""
    work(Job(study._record.url, study.name, "test", max_trials, None))
    return study.result()


def scores_by_recipe(study):
    runs = study._record.runs()
    return sorted((run.stage, str(run.recipe), run.trial.values) for run in runs)


def command(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
