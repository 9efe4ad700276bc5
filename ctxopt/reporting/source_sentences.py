"""Says whether a study's corpus and its pretrained sources were each worth having."""

from ctxopt.ingredients.passage import StartedPassage
from ctxopt.ingredients.pretrained import Pretrained, WholeSource
from ctxopt.reporting.formats import interval_text
from ctxopt.search_space.candidates import CORPUS_ONLY
from ctxopt.study.results import BELOW_BASELINE, GAIN_SHOWN, Answer, Versus


def has_own_sentence(baseline: str, answer: Answer) -> bool:
    """Return whether `source_sentences` says how the answer stands against a baseline."""
    is_part = baseline == CORPUS_ONLY or baseline.startswith(Pretrained.prefix)
    return baseline.startswith(WholeSource.prefix) or (is_part and CORPUS_ONLY in answer.versus)


def source_sentences(answer: Answer, intervals: bool) -> list[str]:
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
        has_corpus, rest = sources < len(members), f"a table of words from {name} alone"
        sentences.append(_help("Your corpus", has_corpus, rest, answer.versus[best], intervals))
    if alone := answer.versus.get(CORPUS_ONLY):
        rest = "your corpus alone"
        sentences.append(_help("The pretrained model", sources > 0, rest, alone, intervals))
    for name, versus in answer.versus.items():
        if name.startswith(WholeSource.prefix):
            sentences.append(_download(name.removeprefix(WholeSource.prefix), versus, intervals))
    return sentences


def _help(subject: str, is_in_answer: bool, rest: str, versus: Versus, intervals: bool) -> str:
    if not is_in_answer:
        finding = "did not help, and is left out"
    elif versus.verdict == GAIN_SHOWN:
        finding = "helped"
    else:
        finding = "did not help clearly"
    return f"{subject} {finding}: {rest} {_figures(versus, intervals)}."


def _download(name: str, versus: Versus, intervals: bool) -> str:
    figures = f"{name}, run as it comes, {_figures(versus, intervals)}."
    if versus.verdict == BELOW_BASELINE:
        return f"The download wins: {figures} ctxopt cannot export it, so use it if you can run it."
    if versus.verdict == GAIN_SHOWN:
        return f"The download loses: {figures}"
    side = "higher" if versus.gain < 0 else "no higher"
    return f"The download scores {side}, but these items cannot tell which is better: {figures}"


def _figures(versus: Versus, intervals: bool) -> str:
    if not intervals:
        return f"scores {versus.held_out:.3f}"
    assert versus.held_out_interval  # which every study with a source has
    low, high = versus.held_out_interval
    score = f"scores {versus.held_out:.3f} ({low:.3f} to {high:.3f})"
    if not any(versus.interval):
        return f"{score}, just as the recommended model does"
    side = "behind" if versus.gain < 0 else "ahead"
    lead = f"{abs(versus.gain):.3f} {side} ({interval_text(versus.interval)})"
    return f"{score}, and the recommended model is {lead}"
