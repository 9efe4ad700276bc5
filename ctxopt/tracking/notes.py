"""What the dashboard's note and MLflow's description both open with."""

from collections.abc import Sequence

from ctxopt.reporting.formats import as_markdown, markdown_text
from ctxopt.reporting.sentences import answer_cards, caveats
from ctxopt.reporting.summary import Summary

END_OF_OURS = "*ctxopt rewrites what is above this line, and keeps what you add below it.*"


def answer_markdown(
    summary: Summary, flags: Sequence[str] = (), *, is_brief: bool = False
) -> list[str]:
    """Return paragraphs with the study's status and warnings, and each target's answer.

    A brief answer has its sentences and its command, but no table, configuration or details.
    """
    parts = [f"**{markdown_text(summary.status.text(flags))}**"] if summary.status else []
    parts += [f"**Warning:** {markdown_text(warning)}" for warning in summary.warnings()]
    for card in answer_cards(summary.result, flags):
        parts.append(f"**{markdown_text(card.headline)}** {markdown_text(card.certainty)}")
        if is_brief:
            parts += [f"    {card.command}"] if card.command else []
            continue
        if card.baselines:
            parts.append(as_markdown(card.baselines))
        if card.command:  # an indented line is code
            parts += ["To save it, in the study's folder:", f"    {card.command}"]
            parts += ["Its configuration, for `train --contexts`:", f"    {card.configuration}"]
        parts += map(markdown_text, card.details)
    return [*parts, *map(markdown_text, caveats(summary.result))]
