"""A study's answers with their commands, for the terminal, the report, the dashboard and MLflow."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from ctxopt.reporting.answer_sentences import (
    certainty_sentences,
    detail_sentences,
    headline,
    lead_table,
    short_name,
)
from ctxopt.reporting.formats import Table
from ctxopt.study.results import CHOSEN_BY, StudyResult, TargetResult

MAX_CLOSING_LINES = 25
_PICKED_AS_BEST = (
    "A recommended model was picked among several by its held-out score, so that score may be a "
    "little too high."
)


class AnswerCard(NamedTuple):
    """One target's answer, in the parts that a page sets apart."""

    headline: str
    certainty: str  # its score, and how it stands against the baselines
    command: str | None
    details: list[str]
    configuration: str | None = None  # complete, so that `train --contexts` takes it
    baselines: Table | None = None  # how far it is above each


def answer_cards(result: StudyResult, flags: Sequence[str] = ()) -> list[AnswerCard]:
    """Return a card for each target. `flags` go into each command to copy."""
    cards = []
    for target in result.results:
        answer, opening = target.answer, headline(result, target)
        if answer is None:
            cards.append(AnswerCard(opening, "", None, []))
            continue
        cards.append(
            AnswerCard(
                headline=opening,
                certainty=" ".join(certainty_sentences(target, answer, intervals=False)),
                command=export_command(result, target, flags),
                details=detail_sentences(target, answer, result.finished),
                configuration=answer.full_configuration,
                baselines=lead_table(answer),
            )
        )
    return cards


def answer_lines(result: StudyResult, flags: Sequence[str] = ()) -> list[str]:
    """Return every target's answer for the terminal. `flags` go into each command to copy."""
    return _lines(result, flags, spells_out_blends=True)


def closing_lines(result: StudyResult, flags: Sequence[str] = ()) -> list[str]:
    """Return the lines that end a study: `answer_lines`, without the long texts of blends."""
    footer = [f"For the details: {study_command('show', result.name, flags)}"]
    if result.failed:
        footer.insert(0, f"Configurations that failed: {len(result.failed)}.")
    lines = _lines(result, flags, spells_out_blends=False) + footer
    if len(lines) <= MAX_CLOSING_LINES:
        return lines
    footer = _terminal_caveats(result) + footer
    shown = result.results[: (MAX_CLOSING_LINES - len(footer) - 1) // 2]
    lines = [line for target in shown for line in _short_lines(result, target, flags)]
    if len(shown) < len(result.results):
        lines.append(f"There are {len(result.results) - len(shown)} more targets.")
    return lines + footer


def _lines(result: StudyResult, flags: Sequence[str], *, spells_out_blends: bool) -> list[str]:
    lines = []
    for target in result.results:
        lines.append(headline(result, target))
        if answer := target.answer:
            whole = answer.full_configuration
            rest = certainty_sentences(target, answer, intervals=True)
            if whole != short_name(answer.configuration) and (
                spells_out_blends or "&" not in whole
            ):
                rest.append(f"With the study's settings, it is: {whole}")
            rest.append(f"To save it: {export_command(result, target, flags)}")
            rest += detail_sentences(target, answer, result.finished)
            lines += [f"  {line}" for line in rest]
    return lines + _terminal_caveats(result)


def _short_lines(result: StudyResult, target: TargetResult, flags: Sequence[str]) -> list[str]:
    if target.answer is None:
        return [headline(result, target)]
    certainty = certainty_sentences(target, target.answer, intervals=False)
    sentences = [headline(result, target), *certainty[:2]]
    return [" ".join(sentences), f"  To save it: {export_command(result, target, flags)}"]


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


def _terminal_caveats(result: StudyResult) -> list[str]:
    unfinished = "The study has not finished, so all may change. `study run` resumes it."
    return caveats(result) if result.finished else [unfinished, *caveats(result)]


def caveats(result: StudyResult) -> list[str]:
    """Return what has to be said beside any of a study's answers."""
    answers = [target.answer for target in result.results if target.answer]
    is_picked = any(each.versus and each.chosen_by == CHOSEN_BY["drawn"] for each in answers)
    return [_PICKED_AS_BEST] if is_picked else []
