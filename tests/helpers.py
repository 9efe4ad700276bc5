"""What many tests share: tiny corpora, quick studies and commands."""

import json
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import ctxopt
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.cache import Cache
from ctxopt.cli import app
from ctxopt.corpus.loading import load_corpus
from ctxopt.corpus.settings import Reading
from ctxopt.data.catalogue import find_corpus
from ctxopt.embedder.analyser import ModelAnalyser
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.reporting.summary import Summary
from ctxopt.study.execution.worker import Job, work
from ctxopt.study.opening import open_study
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING, open_client
from ctxopt.tracking.run_names import run_name

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-P", "-m", "ctxopt"]
QUICK = {"training.dim": 16, "training.epochs": 20, "training.negative": 5, "training.sample": 0}
SMALL = {"search.bags": ["obj", "prep", "amod"], "evaluation.baselines": ["bow", "pool-all"]}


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


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write_collection(folder, topics=40, each=6):
    """Write a BEIR folder. A query has two words of a topic, and its documents have few of them."""
    draw = random.Random(0)
    letters = "bcdfghklmnprtvwz"
    words = ["".join(draw.choices(letters, k=7)) for _ in range(12 * topics + 60)]
    documents, queries, qrels = [], [], ["query-id\tcorpus-id\tscore"]
    for topic in range(topics):
        own = words[12 * topic : 12 * topic + 12]
        for number in range(each):
            text = draw.choices(draw.sample(own, 4), k=14) + draw.choices(words[-60:], k=14)
            draw.shuffle(text)
            documents.append({"_id": f"d{topic}-{number}", "title": "", "text": " ".join(text)})
        for number in range(2):
            queries.append({"_id": f"q{topic}-{number}", "text": " ".join(own[number::6])})
            qrels += [f"q{topic}-{number}\td{topic}-{n}\t{1 + n % 2}" for n in range(each)]
    write(folder / "corpus.jsonl", json_lines(documents))
    write(folder / "queries.jsonl", json_lines(queries))
    write(folder / "qrels/test.tsv", "\n".join(qrels))
    return folder


def encode(text, name="a.txt", **reading):
    return load_corpus(find_corpus([write(name, text)]), Reading.parse(reading), Cache())


def sentences(text, **reading):
    """Return the words that a file gives, with bars between its sentences."""
    corpus = encode(text, **reading)
    words = [corpus.words.names[word] for word in corpus.words.ids]
    return " | ".join(" ".join(words[start:end]) for start, end in pairwise(corpus.sentences))


def stream_of(paths, spec, **settings):
    dotted = {key.replace("__", "."): value for key, value in settings.items()}
    base = parse_base_settings({"training.min_count": 1} | dotted)
    return base.configuration(spec).ingredient.stream(model_factory(paths, base))


def pairs_of(paths, spec, **settings):
    return [" ".join(pair) for pair in stream_of(paths, spec, **settings).named_pairs()]


def handmade_model(words, matrix, counts, **vocabulary):
    analyser = ModelAnalyser(Vocabulary(list(words), np.array(counts), **vocabulary))
    return ctxopt.Embedder(analyser, np.float32(matrix))


def new_study(data, settings=(), storage="journal.log"):
    base = {"name": "s", "corpus": data[0], "benchmarks": data[1], "targets": "V"}
    return ctxopt.create_study(None, base | QUICK | dict(settings), storage=storage)


def finish(study, max_trials=None):
    """Run a study in this process, which spares the seconds that workers take to start."""
    work(Job(study._url, study.name, "test", max_trials))
    return study.result()


def stored(study):
    return open_study(study._url, study.name)


def snapshot(study):
    return stored(study).snapshot()


def summary(study):
    return Summary(snapshot(study))


def scores_by_configuration(study):
    return sorted(
        (trial.stage, trial.configuration.text, trial.measurement.scores)
        for trial in snapshot(study).trials
    )


def mlflow_runs(name, uri=DEFAULT_TRACKING):
    """Return a client, and the parent run and child runs of an experiment."""
    client = open_client(uri)
    runs = client.search_runs([client.get_experiment_by_name(name).experiment_id])
    (parent,) = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
    return client, parent, [run for run in runs if run is not parent]


def assert_one_run_a_trial(study, uri=DEFAULT_TRACKING):
    _, parent, children = mlflow_runs(study.name, uri)
    trials = {trial.key: trial for trial in snapshot(study).trials}
    definition = stored(study).definition
    assert sorted(run.data.tags["ctxopt.key"] for run in children) == sorted(trials)
    for run in children:
        trial = trials[run.data.tags["ctxopt.key"]]
        assert (run.data.tags["stage"], run.info.status) == (trial.stage, "FINISHED")
        assert run.info.run_name == run_name(definition, trial)
    assert {run.data.tags["mlflow.parentRunId"] for run in children} == {parent.info.run_id}


def command(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )


def run(line):
    """Run a command in this process, and return what it printed."""
    done = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def typeset(table, class_options=""):
    """Compile a LaTeX table with no package, check that it fits, and return the page's text."""
    import pypdfium2

    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex on PATH")
    start = rf"\documentclass[{class_options}]{{article}}\begin{{document}}"
    write("paper.tex", f"{start}\n{table}\\end{{document}}\n")
    arguments = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(arguments, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout
    with pypdfium2.PdfDocument("paper.pdf") as pages:
        return " ".join(" ".join(each.get_textpage().get_text_range() for each in pages).split())


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)


@contextmanager
def ui(*arguments):
    """Yield the links that `ctxopt ui` prints, and then check that Ctrl-C ends its servers."""
    ports = free_port(), free_port()
    arguments = ["ui", *arguments, f"--port={ports[0]}", f"--mlflow-port={ports[1]}"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = takewhile(lambda line: "http" in line, process.stdout)
            yield [line.split()[-1] for line in lines]
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    for port in ports:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))
