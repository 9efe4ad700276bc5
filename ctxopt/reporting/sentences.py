"""A study's answer in plain words, for the terminal, the report, the dashboard and MLflow."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from ctxopt.reporting.source_sentences import has_own_sentence, source_sentences
from ctxopt.study.answer import MIN_COVERAGE_SHARE
from ctxopt.study.results import (
    BELOW_BASELINE,
    CHOSEN_BY,
    CHOSEN_BY_TEST,
    GAIN_SHOWN,
    NO_GAIN_SHOWN,
    SEARCH_SOURCE,
    Answer,
    StudyResult,
    TargetResult,
)

MAX_CLOSING_LINES = 25
_STANDINGS = {
    GAIN_SHOWN: "clearly better than",
    NO_GAIN_SHOWN: "not clearly different from",
    BELOW_BASELINE: "clearly worse than",
}
_OPTIMISM = (
    "An answer's held-out score is a little optimistic: it was picked as the best of several."
)


def short_name(configuration: str) -> str:
    """Return a configuration's text, or a few words for a blend, whose text fills lines."""
    models = configuration.count("&") + 1
    without_revision = re.sub(r" revision=\w+", "", configuration)
    return without_revision if models == 1 else f"a blend of {models} models"


class AnswerCard(NamedTuple):
    """One target's answer, in the parts that a page sets apart."""

    headline: str
    certainty: str  # its score, and how it stands against the baselines
    command: str | None
    details: list[str]


def answer_cards(result: StudyResult, flags: Sequence[str] = ()) -> list[AnswerCard]:
    """Return a card for each target. `flags` go into each command to copy."""
    cards = []
    for target in result.results:
        headline, *rest = _answer_sentences(target, result.finished)
        certain = 1 + len(_standings(target.answer)) if target.answer else 1
        command = export_command(result, target, flags) if target.answer else None
        cards.append(AnswerCard(headline, " ".join(rest[:certain]), command, rest[certain:]))
    return cards


def answer_lines(result: StudyResult, flags: Sequence[str] = ()) -> list[str]:
    """Return every target's answer for the terminal. `flags` go into each command to copy."""
    lines = [line for target in result.results for line in _full_lines(result, target, flags)]
    return lines + _terminal_caveats(result)


def closing_lines(result: StudyResult, flags: Sequence[str] = ()) -> list[str]:
    """Return the lines that end a study: `answer_lines`, shortened if there are many targets."""
    footer = [f"For the tables: {study_command('show', result.name, flags)}"]
    if result.failed:
        footer.insert(0, f"Configurations that failed: {len(result.failed)}.")
    lines = answer_lines(result, flags) + footer
    if len(lines) <= MAX_CLOSING_LINES:
        return lines
    footer = _terminal_caveats(result) + footer
    shown = result.results[: (MAX_CLOSING_LINES - len(footer) - 1) // 2]
    lines = [line for target in shown for line in _short_lines(result, target, flags)]
    if len(shown) < len(result.results):
        lines.append(f"There are {len(result.results) - len(shown)} more targets.")
    return lines + footer


def _full_lines(result: StudyResult, target: TargetResult, flags: Sequence[str]) -> list[str]:
    first, *rest = _answer_sentences(target, result.finished)
    if target.answer:
        rest.append(export_command(result, target, flags))
    return [first, *(f"  {line}" for line in rest)]


def _short_lines(result: StudyResult, target: TargetResult, flags: Sequence[str]) -> list[str]:
    lines = [" ".join(_answer_sentences(target, result.finished)[:3])]
    if target.answer:
        lines.append(f"  {export_command(result, target, flags)}")
    return lines


def export_command(result: StudyResult, target: TargetResult, flags: Sequence[str] = ()) -> str:
    """Return the shell command that saves a target's answer."""
    stem, arguments = result.name, []
    if len(result.results) > 1:
        stem, arguments = f"{result.name}-{target.target}", ["--target", target.target]
    file = re.sub(r"[^\w-]+", "_", stem)[:60].strip("_-") or "model"
    return study_command("export", result.name, [*arguments, "-o", f"{file}/", *flags])


def study_command(verb: str, name: str, arguments: Sequence[str]) -> str:
    """Return a `ctxopt study` command, quoted for the shell."""
    words = [*arguments, "--", name] if name.startswith("-") else [name, *arguments]
    return shlex.join(["ctxopt", "study", verb, *words])


def _answer_sentences(target: TargetResult, finished: bool) -> list[str]:
    """Return what to use, its score, how it stands, and how the search did."""
    answer = target.answer
    if answer is None:
        state = "no trial has a score" if finished else "there is no answer yet"
        return [f"For {target.target}, {state}."]
    origin = f"the baseline {answer.source}"
    if answer.source == SEARCH_SOURCE:
        origin = "the search's choice"
    elif answer.source == answer.configuration:
        origin = "a baseline"
    advice = "the provisional answer is" if answer.provisional else "use"
    if answer.held_out is None:
        score = f"It scores {answer.score:.3f}, which is optimistic: nothing was held out"
    else:
        score = f"It scores {answer.held_out:.3f} held out"
    if answer.covered is not None:
        score += f", and covers {answer.covered:,} of the {target.total:,} items"
    sentences = [
        f"For {target.target}, {advice} {short_name(answer.configuration)}. It is {origin}.",
        f"{score}.",
        *_standings(answer),
        _steps_sentence(answer),
        _search_sentence(target, finished),
    ]
    if "&" in answer.configuration:
        sentences.append(f"The blend is: {answer.full_configuration}")
    elif answer.full_configuration != short_name(answer.configuration):
        sentences.append(f"With the study's settings, it is: {answer.full_configuration}")
    return [sentence for sentence in sentences if sentence]


def _standings(answer: Answer) -> list[str]:
    return list(filter(None, [_standing(answer), *source_sentences(answer)]))


def _standing(answer: Answer) -> str:
    """Return how an answer stands against the other baselines."""
    names_by_verdict: dict[str, list[str]] = {verdict: [] for verdict in _STANDINGS}
    for name, versus in answer.versus.items():
        if name != answer.source and not has_own_sentence(name, answer):
            lacks_words = (versus.covered or 0) < MIN_COVERAGE_SHARE * (answer.covered or 0)
            label = f"{name} (which covers {versus.covered:,})" if lacks_words else name
            names_by_verdict[versus.verdict].append(label)
    clauses = [
        f"{_STANDINGS[verdict]} {', '.join(names)}"
        for verdict, names in names_by_verdict.items()
        if names
    ]
    text = f"It is {'; '.join(clauses)}." if clauses else ""
    if answer.chosen_by == CHOSEN_BY_TEST:
        text += (
            " The development file's best was clearly worse on the test file. So the test file "
            "chose this one, and its score is a little too high."
        )
    return text


def _steps_sentence(answer: Answer) -> str:
    if not answer.steps:
        return ""
    first, *later = answer.steps
    gains = ", ".join(f"{step.name} {step.gain:+.3f}" for step in later)
    return f"From {first.held_out:.3f} for {first.name}, the gain came by {gains}."


def _search_sentence(target: TargetResult, finished: bool) -> str:
    if finished and target.search_best is None:
        return "The search found no winner."
    if target.interval is None:
        if finished and target.answer and target.answer.versus:
            return "There is no verdict on the search: the baseline that it needs has no score."
        return ""
    low, high = target.interval
    rivals = " / ".join(dict.fromkeys(target.fold_baselines))
    return (
        f"The search scores {target.held_out:.3f} against {target.comparator:.3f} for {rivals}: "
        f"{target.verdict} ({target.gain:+.3f}, 95% interval {low:+.3f} to {high:+.3f})."
    )


def _terminal_caveats(result: StudyResult) -> list[str]:
    unfinished = "The study has not finished, so all may change. `study run` resumes it."
    return caveats(result) if result.finished else [unfinished, *caveats(result)]


def caveats(result: StudyResult) -> list[str]:
    """Return what has to be said beside any of a study's answers."""
    answers = [target.answer for target in result.results if target.answer]
    is_picked = any(each.versus and each.chosen_by == CHOSEN_BY["drawn"] for each in answers)
    return [_OPTIMISM] if is_picked else []
