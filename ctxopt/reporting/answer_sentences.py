"""Says in plain words what to use for one target, and how it stands against the baselines."""

import re

from ctxopt.reporting.formats import Cell, Table, interval_text, listed
from ctxopt.reporting.source_sentences import has_own_sentence, source_sentences
from ctxopt.search_space.candidates import CORPUS_ONLY
from ctxopt.search_space.default_blends import DEFAULT_BLENDS
from ctxopt.study.answer import MIN_COVERAGE_SHARE
from ctxopt.study.results import (
    BELOW_BASELINE,
    CHOSEN_BY_TEST,
    GAIN_SHOWN,
    NO_GAIN_SHOWN,
    SEARCH_SOURCE,
    Answer,
    StudyResult,
    TargetResult,
    Versus,
)

ALL_ITEMS = "all"  # the target of a benchmark that is taken whole
SAME_ITEMS = "All are scored on the same held-out items. One without a vector gets a neutral score."
_STANDINGS = {
    GAIN_SHOWN: "clearly better than",
    NO_GAIN_SHOWN: "not clearly different from",
    BELOW_BASELINE: "clearly worse than",
}
_VERDICTS = {
    GAIN_SHOWN: "clearly better",
    NO_GAIN_SHOWN: "no clear difference",
    BELOW_BASELINE: "clearly worse",
}
_FEW_BASELINES = 2  # whose intervals fit in one sentence
_STEPS = {
    "training": "tuned training",
    "unit": "lemmas",
    "contexts": "the choice of contexts",
    "blend": "blending",
    "post-processing": "whitening and spreading",
    "pretrained": "the pretrained model",
    "search": "trying other models",
    "vectors": "adding vectors",
}


def short_name(configuration: str) -> str:
    """Return a configuration's text, or a few words for a blend, whose text fills lines."""
    models = configuration.count("&") + 1
    without_revision = re.sub(r" revision=\w+", "", configuration)
    return without_revision if models == 1 else f"a blend of {models} models"


def step_name(name: str) -> str:
    """Return the words for a step of `Answer.steps`, or for several that are counted as one."""
    return " and ".join(_STEPS.get(part, part) for part in name.split(" and "))


def headline(result: StudyResult, target: TargetResult) -> str:
    """Return what to use for a target, and whether it is a baseline."""
    answer = target.answer
    if answer is None:
        text = "no trial has a score." if result.finished else "there is no answer yet."
    else:
        advice = "the best so far is" if answer.provisional else "use"
        text = f"{advice} {_what(answer)}"
    if target.target != ALL_ITEMS:
        return f"For {target.target}, {text}"
    if len(result.results) > 1:
        return f"For all items together, {text}"
    return text[0].upper() + text[1:]


def _what(answer: Answer) -> str:
    name, same = short_name(answer.configuration), own_baselines(answer)
    if default := next((each for each in same if each in DEFAULT_BLENDS), None):
        source = ", which includes the pretrained model" if CORPUS_ONLY in answer.versus else ""
        return f"{default}, the study's default blend{source}."
    if not same:
        return f"{name}. The study found it."
    baseline = "a baseline" if answer.configuration in same else f"the baseline {same[0]}"
    if answer.source == SEARCH_SOURCE:
        return f"{name}. The study chose it, and it is also {baseline}."
    return f"{name}. It is {baseline}."


def own_baselines(answer: Answer) -> list[str]:
    """Return the baselines that are the answer itself, and so are not compared with it."""
    names = [] if answer.source == SEARCH_SOURCE else [answer.source]
    for name, versus in answer.versus.items():
        if answer.configuration in (name, versus.configuration) and name not in names:
            names.append(name)
    return names


def other_baselines(answer: Answer) -> dict[str, Versus]:
    """Return the answer's comparison with each baseline that is another model."""
    same = own_baselines(answer)
    return {name: versus for name, versus in answer.versus.items() if name not in same}


def lead_table(answer: Answer) -> Table | None:
    """Return how far the answer is above each other baseline, if there is one."""
    rows: list[list[Cell]] = [
        [name, versus.held_out, versus.gain, *versus.interval, _VERDICTS[versus.verdict]]
        for name, versus in other_baselines(answer).items()
    ]
    header = ["baseline", "its score", "the answer's lead", "95% from", "to", "the answer"]
    return Table("The answer against each baseline", header, rows, SAME_ITEMS) if rows else None


def certainty_sentences(target: TargetResult, answer: Answer, *, intervals: bool) -> list[str]:
    """Return the answer's score, and how it stands against the baselines.

    A page has the `intervals` in its `lead_table`, and so leaves them out here.
    """
    if answer.held_out is None:
        score = f"It scores {answer.score:.3f}, which is probably too high: nothing was held out."
    else:
        score = f"Its held-out score, an estimate for new items, is {answer.held_out:.3f}."
    if answer.covered is not None and answer.covered < target.total:
        score += f" It knows the words of {answer.covered:,} of the {target.total:,} items."
    standing = [_standing(answer, intervals), *source_sentences(answer, intervals)]
    return [score, *filter(None, standing)]


def lacks_words(versus: Versus, answer: Answer) -> bool:
    """Return whether a baseline covers too few items to be the answer."""
    return (versus.covered or 0) < MIN_COVERAGE_SHARE * (answer.covered or 0)


def _standing(answer: Answer, intervals: bool) -> str:
    others = other_baselines(answer)
    rivals = {name: others[name] for name in others if not has_own_sentence(name, answer)}
    labels: dict[str, list[str]] = {verdict: [] for verdict in _STANDINGS}
    for name, versus in rivals.items():
        figures = f"{versus.gain:+.3f}"
        if intervals and len(rivals) <= _FEW_BASELINES:
            figures += f", {interval_text(versus.interval)}"
        if lacks_words(versus, answer):
            figures += f"; {name} knows only {versus.covered:,} items"
        labels[versus.verdict].append(f"{name} ({figures})")
    text = " ".join(
        f"It is {_STANDINGS[verdict]} {listed(names)}."
        for verdict, names in labels.items()
        if names
    )
    if answer.chosen_by == CHOSEN_BY_TEST:
        text += (
            " The development file's best was clearly worse on the test file. So the test file "
            "chose this one, and its score is a little too high."
        )
    return text


def detail_sentences(target: TargetResult, answer: Answer, finished: bool) -> list[str]:
    """Return where the answer's gain came from, and how the search did."""
    return list(filter(None, [_steps(answer), _search(target, answer, finished)]))


def _steps(answer: Answer) -> str:
    gains = [
        f"{step_name(step.name)} {step.gain:+.3f}"
        for step in answer.steps[1:]
        if round(step.gain, 3)
    ]
    if len(gains) < 2:
        return ""
    first = answer.steps[0]
    return f"Step by step from {first.name}, which scores {first.held_out:.3f}: {', '.join(gains)}."


def _search(target: TargetResult, answer: Answer, finished: bool) -> str:
    if finished and target.search_best is None:
        return "The search for a better model found no winner."
    if target.interval is None:
        if finished and answer.versus:
            return "There is no verdict on the search: the baseline that it needs has no score."
        return ""
    rival = target.fold_baselines[0]
    if len(set(target.fold_baselines)) > 1:
        rival = f"the baseline that each half chose ({listed(target.fold_baselines)})"
    figures = (
        f"{target.held_out:.3f}, against {target.comparator:.3f} for {rival}: "
        f"{target.verdict} ({target.gain:+z.3f}, {interval_text(target.interval)})."
    )
    if own_baselines(answer) and target.verdict != GAIN_SHOWN:
        return f"The search for a better model added nothing clear. Its choice scores {figures}"
    return f"The search for a better model reached {figures}"
