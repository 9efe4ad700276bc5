"""Says in plain words what to use for one target, and how it stands against the baselines."""

import re

from ctxopt.reporting.formats import Cell, Table
from ctxopt.reporting.source_sentences import has_own_sentence, source_sentences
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
_STEPS = {
    "training": "tuned training",
    "unit": "lemmas",
    "contexts": "the best contexts",
    "blend": "blending",
    "post-processing": "whitening",
    "pretrained": "the pretrained source",
    "search": "the search",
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
    """Return what to use for a target, and whether the search found it."""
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
        models = answer.configuration.count("&") + 1
        return f"the default blend, {default}" + (f", of {models} models." if models > 1 else ".")
    if not same:
        return f"{name}. The search found it."
    baseline = "a baseline" if answer.configuration in same else f"the baseline {same[0]}"
    if answer.source == SEARCH_SOURCE:
        return f"{name}. The search chose it, and it is also {baseline}."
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
    header = ["baseline", "its score", "the answer's lead", "95% from", "to", "the answer is"]
    caption = "All are scored on the same held-out items."
    return Table("The answer against each baseline", header, rows, caption) if rows else None


def certainty_sentences(target: TargetResult, answer: Answer) -> list[str]:
    """Return the answer's score, and how it stands against the baselines."""
    if answer.held_out is None:
        score = f"It scores {answer.score:.3f}, which is probably too high: nothing was held out."
    else:
        score = f"It scores {answer.held_out:.3f} on held-out items, which the search did not see."
    if answer.covered is not None:
        score += f" It has the words of {answer.covered:,} of the {target.total:,} items."
    return list(filter(None, [score, _standing(answer), *source_sentences(answer)]))


def _standing(answer: Answer) -> str:
    labels: dict[str, list[str]] = {verdict: [] for verdict in _STANDINGS}
    for name, versus in other_baselines(answer).items():
        if not has_own_sentence(name, answer):
            lacks_words = (versus.covered or 0) < MIN_COVERAGE_SHARE * (answer.covered or 0)
            remark = f"; it has the words of only {versus.covered:,}" if lacks_words else ""
            labels[versus.verdict].append(f"{name} ({versus.gain:+.3f}{remark})")
    clauses = [
        f"{_STANDINGS[verdict]} {', '.join(names)}" for verdict, names in labels.items() if names
    ]
    text = f"It is {'; '.join(clauses)}." if clauses else ""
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
    if not answer.steps:
        return ""
    first, *later = answer.steps
    gains = ", ".join(f"{step_name(step.name)} {step.gain:+.3f}" for step in later)
    return f"Its gain over {first.name}, which scores {first.held_out:.3f}, comes from {gains}."


def _search(target: TargetResult, answer: Answer, finished: bool) -> str:
    if finished and target.search_best is None:
        return "The search found no winner."
    if target.interval is None:
        if finished and answer.versus:
            return "There is no verdict on the search: the baseline that it needs has no score."
        return ""
    low, high = target.interval
    rivals = " / ".join(dict.fromkeys(target.fold_baselines))
    figures = (
        f"scores {target.held_out:.3f} against {target.comparator:.3f} for {rivals}: "
        f"{target.verdict} ({target.gain:+.3f}, 95% interval {low:+.3f} to {high:+.3f})."
    )
    if own_baselines(answer) and target.verdict != GAIN_SHOWN:
        return f"Searching for something still better added nothing clear. The search {figures}"
    return f"The search {figures}"
