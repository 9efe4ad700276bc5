"""What `study export` says of the vectors that it saved."""

from pathlib import Path

from ctxopt.reporting.sentences import short_name
from ctxopt.study.export import Export

_WIDE = 500  # dimensions, from which a cut is suggested


def export_lines(saved: Export, path: Path) -> list[str]:
    """Return what a file holds, how it scores, and which flags would change it."""
    dim = saved.vectors.matrix.shape[1]
    lines = [
        f"{path} holds {len(saved.vectors):,} words, trained as {short_name(saved.configuration)}.",
        _score_sentence(saved),
    ]
    if saved.uncut:
        lines.append(_cut_sentence(*saved.uncut, dim, saved.score))
    elif dim >= _WIDE:
        lines.append(f"It has {dim:,} dimensions. --dim 300 makes a smaller file, at a small cost.")
    if saved.unit == "lemma":
        lines.append("Its words are lemmas. With --forms, it has every form that the corpus has.")
    return lines


def _score_sentence(saved: Export) -> str:
    score = "has no score" if saved.score is None else f"scores {saved.score:.3f}"
    text = f"On {saved.target.name} it {score}"
    if saved.target.has_words:
        text += f", and covers {saved.covered:,} of the {saved.target.total_items:,} items"
    return f"{text}." if saved.score is None else f"{text}. {_held_out_sentence(saved)}"


def _held_out_sentence(saved: Export) -> str:
    """Return how the file's score stands to the held-out one, which may be for other vectors."""
    answer = saved.answer
    if answer is None:
        return "That is optimistic if you chose it by those items."
    optimistic = "That is optimistic, since those items chose it"
    if answer.held_out is None:
        return f"{optimistic}."
    differences = []
    if saved.unit == "lemma" and saved.covered < (answer.covered or 0):
        differences.append(f"with --forms, which covers {answer.covered:,},")
    if saved.uncut:
        differences.append("without --dim")
    if differences:
        export = " and ".join(differences)
        return f"An export {export} has the study's held-out score of {answer.held_out:.3f}."
    return f"{optimistic}: the held-out score is {answer.held_out:.3f}."


def _cut_sentence(dim_before: int, before: float | None, dim: int, after: float | None) -> str:
    text = f"The cut from {dim_before:,} to {dim:,} dimensions"
    if before is None or after is None:
        return f"{text} has no known cost, since the score is undefined."
    return f"{text} changes the score by {after - before:+.3f}, from {before:.3f}."
