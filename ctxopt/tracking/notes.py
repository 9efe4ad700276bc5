"""What the dashboard's note and MLflow's description both open with."""

from ctxopt.reporting.formats import markdown_text
from ctxopt.reporting.sentences import answer_cards, caveats
from ctxopt.reporting.summary import Summary

END_OF_OURS = "*ctxopt rewrites what is above this line, and keeps what you add below it.*"


def answer_markdown(summary: Summary) -> list[str]:
    """Return paragraphs with the study's status, and each target's answer and export command."""
    parts = [f"**{markdown_text(summary.status.sentence)}**"] if summary.status else []
    for card in answer_cards(summary.result):
        parts.append(f"**{markdown_text(card.headline)}** {markdown_text(card.certainty)}")
        if card.command:
            parts += ["To save its vectors:", f"    {card.command}"]  # indented, it is code
        parts += map(markdown_text, card.details)
    return [*parts, *map(markdown_text, caveats(summary.result))]
