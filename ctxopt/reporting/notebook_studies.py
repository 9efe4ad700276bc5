"""A study and its result, as a notebook shows them."""

from collections.abc import Sequence

from ctxopt.reporting.notebook import notebook_html
from ctxopt.reporting.sentences import answer_cards, caveats
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.systems import has_scores, system_table
from ctxopt.study.results import StudyResult


class ShownResult(StudyResult):
    """A result that a notebook shows as its answers in plain words."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StudyResult) and vars(self) == vars(other)

    def _repr_html_(self) -> str:
        state = [] if self.finished else ["It has not finished, so all may change."]
        failures = [f"{name} failed: {reason}" for name, reason in self.failed.items()]
        paragraphs = [*state, *_answers(self), *caveats(self)]
        return notebook_html(f"Study {self.name}", paragraphs, notes=[*failures, *self.notes])


def shown(result: StudyResult) -> StudyResult:
    """Return an equal result that a notebook can show."""
    return ShownResult(**vars(result))


def study_html(summary: Summary, flags: Sequence[str]) -> str:
    """Return a study's state, its answers and its table of systems."""
    state = [summary.status.text(flags)] if summary.status else []
    table = system_table(summary) if has_scores(summary) else None
    warnings = summary.warnings()
    paragraphs = [*state, *warnings, *_answers(summary.result)]
    notes = [remark for remark in summary.remarks() if remark not in warnings]
    return notebook_html(f"Study {summary.result.name}", paragraphs, table, notes)


def _answers(result: StudyResult) -> Sequence[str]:
    return [f"{card.headline} {card.certainty}" for card in answer_cards(result)]
