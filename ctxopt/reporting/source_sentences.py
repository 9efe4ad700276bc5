"""Says whether a study's corpus and its pretrained sources were each worth having."""

from ctxopt.ingredients.passage import StartedPassage
from ctxopt.ingredients.pretrained import Pretrained, WholeSource
from ctxopt.search_space.candidates import CORPUS_ONLY
from ctxopt.study.results import BELOW_BASELINE, GAIN_SHOWN, Answer, Versus


def has_own_sentence(baseline: str, answer: Answer) -> bool:
    """Return whether `source_sentences` says how the answer stands against a baseline."""
    is_part = baseline == CORPUS_ONLY or baseline.startswith(Pretrained.prefix)
    return baseline.startswith(WholeSource.prefix) or (is_part and CORPUS_ONLY in answer.versus)


def source_sentences(answer: Answer) -> list[str]:
    """Return what each part adds to the answer, and how that stands against each download."""
    members = [member.strip() for member in answer.configuration.split("&")]
    sources = sum(
        member.startswith((Pretrained.prefix, StartedPassage.prefix)) for member in members
    )
    tables = [name for name in answer.versus if name.startswith(Pretrained.prefix)]
    sentences = []
    if tables and CORPUS_ONLY in answer.versus:
        best = min(tables, key=lambda name: answer.versus[name].gain)
        name = best.removeprefix(Pretrained.prefix).partition(" layers=")[0]
        has_corpus, rest = sources < len(members), f"a table from {name} alone"
        sentences.append(_help("Your corpus", has_corpus, rest, answer.versus[best]))
    if alone := answer.versus.get(CORPUS_ONLY):
        sentences.append(_help("The pretrained source", sources > 0, "your corpus alone", alone))
    for name, versus in answer.versus.items():
        if name.startswith(WholeSource.prefix):
            sentences.append(_download(name.removeprefix(WholeSource.prefix), versus))
    return sentences


def _help(subject: str, is_in_answer: bool, rest: str, versus: Versus) -> str:
    if not is_in_answer:
        finding = "did not help, and is not in the answer"
    elif versus.verdict == GAIN_SHOWN:
        finding = "helped"
    else:
        finding = "did not help clearly"
    return f"{subject} {finding}: {rest} {_figures(versus)}."


def _download(name: str, versus: Versus) -> str:
    start = f"{name}, run as it comes, {_figures(versus)}"
    if versus.verdict == BELOW_BASELINE:
        return f"The download wins: {start}. ctxopt cannot export it, so use it if you can run it."
    finding = "beats" if versus.verdict == GAIN_SHOWN else "is level with"
    return f"The answer {finding} the download: {start}."


def _figures(versus: Versus) -> str:
    assert versus.held_out_interval  # which every study with a source has
    (low, high), (least, most) = versus.held_out_interval, versus.interval
    score = f"scores {versus.held_out:.3f} ({low:.3f} to {high:.3f})"
    if least == most == 0:
        return f"{score}, just as the answer does"
    return f"{score}, and the answer's lead is {versus.gain:+.3f} ({least:+.3f} to {most:+.3f})"
