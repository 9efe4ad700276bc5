"""Writes the description of a study's parent run, above whatever the user has added to it."""

from collections.abc import Mapping

from ctxopt.reporting.formats import as_markdown, markdown_text
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.tables import mean_table
from ctxopt.study.results import StudyResult
from ctxopt.tracking.mlflow_text import MAX_VALUE_LENGTH
from ctxopt.tracking.notes import END_OF_OURS, answer_markdown

DESCRIPTION_TAG = "mlflow.note.content"


def description(summary: Summary, links: Mapping[str, str], present: str) -> str:
    """Return the new description. `links` has some of MLflow's pages, by their titles."""
    parts = answer_markdown(summary)
    parts.append(" · ".join(f"[{markdown_text(title)}]({link})" for title, link in links.items()))
    parts.append("The report is `report.html`, under Artifacts. Exports are in `vectors/` there.")
    if (means := mean_table(summary)).rows:
        parts += [f"**{means.title}.** {markdown_text(means.caption)}", as_markdown(means)]
    ending = f"\n\n{END_OF_OURS}\n\n{_users_part(summary.result, present)}"
    room = max(MAX_VALUE_LENGTH - len(ending), 0)
    return "\n\n".join(parts)[:room] + ending


def _users_part(result: StudyResult, present: str) -> str:
    if END_OF_OURS in present:
        return present.partition(END_OF_OURS)[2].strip()
    # Release 0.2 wrote no such line, and a paragraph for each target.
    openings = tuple(
        markdown_text(f"For {target.target}, {words}")
        for target in result.results
        for words in ("use", "the search")
    )
    paragraphs = present.split("\n\n")
    return "\n\n".join(each for each in paragraphs if not each.startswith(openings)).strip()
