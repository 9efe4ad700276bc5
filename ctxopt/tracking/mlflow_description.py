"""Writes the description of a study's parent run, above whatever the user has added to it."""

import re
from collections.abc import Mapping, Sequence

from ctxopt.reporting.formats import as_markdown, markdown_text
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.tables import mean_table
from ctxopt.study.results import StudyResult
from ctxopt.tracking.mlflow_text import MAX_VALUE_LENGTH
from ctxopt.tracking.notes import END_OF_OURS, answer_markdown

DESCRIPTION_TAG = "mlflow.note.content"
_WHERE_TO_LOOK = (
    "Under Metrics, `answer_gain` is the answer's lead over each baseline. `gain`, `low` and "
    "`high` say only what the search added to the best baseline. Under Artifacts, `report.html` "
    "is the report, and `vectors/` has any exports."
)
_REST_IN_REPORT = "The rest is in `report.html`, under Artifacts."


def description(
    summary: Summary, links: Mapping[str, str], present: str, flags: Sequence[str] = ()
) -> str:
    """Return the new description. `links` has some of MLflow's pages, by their titles."""
    pages = " · ".join(f"[{markdown_text(title)}]({link})" for title, link in links.items())
    parts = [*map(_with_code_inline, answer_markdown(summary, flags)), pages, _WHERE_TO_LOOK]
    if (means := mean_table(summary)).rows:
        parts.append(f"**{means.title}.** {markdown_text(means.caption)}\n\n{as_markdown(means)}")
    ending = [END_OF_OURS, _users_part(summary.result, present)]
    text = "\n\n".join([*parts, *ending])
    if len(text) <= MAX_VALUE_LENGTH:
        return text
    # Whole paragraphs are left out, since half a command or configuration might still run.
    brief = [*map(_with_code_inline, answer_markdown(summary, flags, is_brief=True)), pages]
    for count in reversed(range(len(brief) + 1)):
        text = "\n\n".join([*brief[:count], _REST_IN_REPORT, *ending])
        if len(text) <= MAX_VALUE_LENGTH:
            return text
    return present


def _with_code_inline(paragraph: str) -> str:
    """Return a block of code as inline code, which wraps. MLflow widens its page to a block."""
    code = paragraph.removeprefix("    ")
    stays_the_same = "`" not in code and code == " ".join(code.split())
    return f"`{code}`" if code != paragraph and stays_the_same else paragraph


def _users_part(result: StudyResult, present: str) -> str:
    if END_OF_OURS in present:
        return present.partition(END_OF_OURS)[2].strip()
    # Release 0.2 wrote no such line, and a paragraph for each target.
    openings = tuple(
        f"For {target.target}, {words}"
        for target in result.results
        for words in ("use", "the search")
    )
    paragraphs = present.split("\n\n")
    theirs = [each for each in paragraphs if not re.sub(r"\\(.)", r"\1", each).startswith(openings)]
    return "\n\n".join(theirs).strip()
