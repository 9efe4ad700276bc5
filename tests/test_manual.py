"""The README and the tutorial work as written, on fewer texts, and no link is dead."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from ctxopt.data.demo import write_speeches
from ctxopt.data.planted import write_planted
from helpers import ROOT, command, ui, write

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "mlruns/README.md"])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# These fetch packages or public data, or are the tests themselves.
NOT_RUN = re.compile(r"pip install |python -m venv |\. \.venv/|make test|.* data:")
QUICK_AUTO = ["--set=search.models=3", "--set=training.epochs=1"]


def keep_few_speeches(folder):
    for number, speech in enumerate(sorted(Path(folder).iterdir())):
        if number % 12:
            speech.unlink()


def make_demo():
    """Run the Makefile's recipe in this environment, with less data and smaller studies."""
    write_planted(Path("demo"), sentences=8000)
    write_speeches(Path("demo"))
    keep_few_speeches("demo/speeches")
    for name, setting, smaller in [
        ("demo-bags", '["A", "V", "N"]', '["V"]'),
        ("demo-windows", "[1, 2, 5]", "[2]"),
        ("demo-auto", "[reading]", "search.models = 3\ntraining.epochs = 1\n[reading]"),
    ]:
        text = (ROOT / f"studies/{name}.toml").read_text()
        assert setting in text
        write(f"studies/{name}.toml", text.replace(setting, smaller))
    recipe = ["make", "-f", ROOT / "Makefile", "--old-file=install", f"VENV={sys.prefix}", "demo"]
    return subprocess.run(recipe, capture_output=True, text=True)


def run_line(line):
    """Run one line of a page's shell commands, and return what it printed."""
    match shlex.split(line, comments=True):
        case ["make", "demo"]:
            done = make_demo()
        case ["python", "-m", "ctxopt.data.demo", folder] as words:
            done = subprocess.run([sys.executable, *words[1:]], capture_output=True, text=True)
            keep_few_speeches(f"{folder}/speeches")
        case ["ctxopt", "ui", *arguments]:
            with ui(*arguments) as links:
                assert [urlopen(link).status for link in links[:1]] == [200]
            return ""
        case ["ctxopt", *arguments]:
            done = command(*arguments, *(QUICK_AUTO if "--budget" in arguments else []))
        case _:
            pytest.fail(f"This test cannot run {line!r}.")
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


def follow(page):
    """Run a page's commands and Python in order. Return what was printed, and Python's names."""
    printed, names = "", {}
    for language, code in FENCED.findall((ROOT / page).read_text()):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            lines = code.replace("\\\n", "").splitlines()
            printed += "".join(run_line(line) for line in lines if not NOT_RUN.match(line))
    return printed, names


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_the_readme_leads_from_texts_to_a_model():
    write_speeches(Path("own"))
    keep_few_speeches(shutil.move("own/speeches", "texts"))
    shutil.move("own/synonyms.txt", "synonyms.txt")
    printed, names = follow("README.md")
    assert names["vectors"].any(axis=1).tolist() == [True, True]
    assert "For V, use obj+prep." in printed
    assert "near money" in printed
    shown = json.loads(command("study", "show", "demo-auto", "--json").stdout)
    assert shown["finished"]
    assert "word2vec" in str(shown["results"][0]["answer"]["versus"])


def test_the_tutorial_leads_to_a_model():
    printed, names = follow("docs/tutorial.md")
    assert "near ship" in printed
    assert names["cosines"].all()
    assert "ctxopt study export" in Path("speeches.html").read_text()


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def local_links(page):
    links = re.findall(r"\]\(([^)\s]+)\)", FENCED.sub("", page.read_text()))
    return [link for link in links if "://" not in link]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_no_link_is_dead(page):
    for link in local_links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    listed = {link.partition("#")[0] for link in local_links(ROOT / "README.md")}
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= listed
