"""Writes the description of a study's parent run, above whatever the user has added to it."""

from collections.abc import Mapping

from ctxopt.reporting.formats import markdown_text
from ctxopt.reporting.sentences import answer_paragraphs, caveats
from ctxopt.study.results import StudyResult

DESCRIPTION_TAG = "mlflow.note.content"
END_OF_OURS = "*ctxopt rewrites what is above this line, and keeps what you add below it.*"
_MAX_LENGTH = 5000


def description(result: StudyResult, answer_links: Mapping[str, str], present: str) -> str:
    """Return the new description. `answer_links` has the page of each target's answer."""
    parts = [markdown_text(text) for text in answer_paragraphs(result) + caveats(result)]
    parts += [
        f"[The run of the answer for {markdown_text(target)}]({link})"
        for target, link in answer_links.items()
    ]
    parts.append("The report is `report.html`, under Artifacts. Exports are in `vectors/` there.")
    ending = f"\n\n{END_OF_OURS}\n\n{_users_part(result, present)}"
    room = max(_MAX_LENGTH - len(ending), 0)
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
