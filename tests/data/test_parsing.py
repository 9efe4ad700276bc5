from importlib.util import find_spec
from pathlib import Path

import pytest
import spacy

import ctxopt
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.sources import open_source
from ctxopt.data.parsing import PIECE_CHARACTERS, _paragraphs, parse_files
from ctxopt.progress import no_progress
from helpers import command, pairs_of, write

needs_model = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs en_core_web_sm")


@needs_model
def test_raw_text_is_parsed_resumably_and_trains():
    write(
        "raw/a.txt",
        "\ufeffThe old scientist discovered a\r\nbright star.\r\n\r\nShe sat on a chair.",
    )
    write("raw/more/a.txt", "Small dogs bark.\n")
    write("raw/README.md", "Not text to parse.")
    arguments = "corpus", "parse", "raw", "--model", "en_core_web_sm", "-o", "parsed"
    write("parsed/more-a.conllu", "# kept\n")
    assert command(*arguments, "--workers=2").returncode == 0
    assert sorted(path.name for path in Path("parsed").iterdir()) == ["a.conllu", "more-a.conllu"]
    assert Path("parsed/more-a.conllu").read_text() == "# kept\n"
    pairs = pairs_of("parsed", "amod+obj+prep")
    assert {"star bright_amod", "discovered star_obj", "sat chair_prep:on"} <= set(pairs)
    assert (
        "star"
        in ctxopt.train("parsed", "amod", {"training": {"min_count": 1, "sample": 0}}).vectors
    )


def test_a_missing_model_is_explained():
    failed = command("corpus", "parse", write("a.txt", "Hi."), "--model", "en_nothing", "-o", "out")
    assert failed.returncode == 1
    assert "There is no spaCy model 'en_nothing'" in failed.stderr


def test_a_text_without_blank_lines_is_cut_at_sentence_ends_and_loses_nothing():
    text = "One more sentence. " * 9000
    pieces = list(filter(None, _paragraphs(open_source(write("a.txt", text), Reading()))))
    assert " ".join(pieces).split() == text.split()
    assert all(piece.endswith(".") and len(piece) <= PIECE_CHARACTERS for piece in pieces)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("su obj1 mod hd", "fit no known scheme: dep, hd, mod, obj1, root, su"),
        ("sb oa oc nk mo ag cj svp", "has the scheme tiger, but no label for these bags: acl."),
        ("sb oa oc nk mo ag cj svp rc", "has the scheme tiger, with labels for every bag."),
    ],
)
def test_a_models_labels_are_reported_before_any_text_is_read(workspace, caplog, labels, message):
    caplog.set_level("INFO", "ctxopt")
    pipeline = spacy.blank("de")
    parser = pipeline.add_pipe("parser")
    for label in labels.split():
        parser.add_label(label)
    pipeline.initialize()
    pipeline.to_disk(workspace / "model")
    unreadable = [write("a.txt", b"\xff")]
    with pytest.raises(ctxopt.CtxoptError, match="not utf-8"):
        parse_files(unreadable, str(workspace / "model"), Path("out"), Reading(), 1, no_progress)
    assert message in caplog.text
