"""What `study export` says of what it saved."""

from pathlib import Path

from ctxopt.embedder.search_analyser import SearchAnalyser
from ctxopt.reporting.answer_sentences import ALL_ITEMS, short_name
from ctxopt.study.export import Export, ScoredView

_WIDE = 500  # dimensions, from which a cut is suggested


def export_lines(export: Export, saved: ScoredView, path: Path, layout: str | None) -> list[str]:
    """Return what a file or folder holds, how it scores, and what would change that."""
    model = saved.model
    content = f"{len(model.lookup.words):,} words in {model.dim:,} dimensions"
    content += f", trained as {short_name(export.configuration)}"
    lines = [
        f"{path} holds {content if model.dim else 'BM25 alone, with no vectors'}.",
        _score_sentence(export, saved),
    ]
    if _rounded(saved) != _rounded(export.as_studied):
        lines += _difference_sentences(export, saved)
    if model.dim >= _WIDE and export.model is export.uncut:
        lines.append("--dim 300 would make it smaller, and a little less accurate.")
    if layout == "ctxopt" and isinstance(model.analyser, SearchAnalyser):
        lines.append(f"In Python: ctxopt.load({str(path)!r}).index(documents).search(query)")
    elif layout == "ctxopt":
        lines.append(f"In Python: ctxopt.load({str(path)!r}).encode(texts)")
    elif layout is None:
        lines.append(_word_file_advice(export, saved))
    return lines


def _rounded(view: ScoredView) -> list[float | None]:
    return [None if score is None else round(score, 3) for score in (view.score, view.held_out)]


def _score_sentence(export: Export, saved: ScoredView) -> str:
    target = export.target
    score = "has no score" if saved.score is None else f"scores {saved.score:.3f}"
    text = f"On {'the whole benchmark' if target.name == ALL_ITEMS else target.name} it {score}"
    if target.has_words:
        text += f", and knows the words of {saved.covered:,} of the {target.total_items:,} items"
    if saved.score is None:
        return f"{text}."
    if saved.held_out is not None and target.split_method != "given":
        return f"{text}. The score to quote is the held-out one, {saved.held_out:.3f}."
    if export.answer:
        text += ". The score is probably a little too high, since those items chose the model."
    else:
        text += ". The score is probably a little too high if you chose the model by those items."
    if saved.held_out is None:
        return text
    return f"{text} On the test file it scores {saved.held_out:.3f}."


def _difference_sentences(export: Export, saved: ScoredView) -> list[str]:
    """Return how the study's own scores differ, which are not those of what was saved."""
    studied = export.as_studied
    if studied.score is None or saved.score is None:
        return []
    what = "the whole model" if export.inputs.scoring == "model" else "a word file"
    if export.model is not export.uncut:
        what += f" in {export.uncut.dim:,} dimensions"
    text = f"The study scored {what}, which gets {studied.score:.3f}"
    if studied.held_out is not None:
        text += f", and {studied.held_out:.3f} held out"
    what = (
        "What was saved lacks BM25, and"
        if studied.model.bm25 and not saved.model.bm25
        else "What was saved"
    )
    return [f"{text}. {what} differs by {saved.score - studied.score:+.3f}."]


def _word_file_advice(export: Export, saved: ScoredView) -> str:
    advice = "A model folder (-o NAME/) also embeds texts, and words that the corpus lacks."
    if export.model.unit != "form" and saved.model.lookup.words is export.model.lookup.words:
        entries = "stems" if export.model.unit == "stem" else "lemmas"
        return f"Its words are {entries}. With --forms, it has every form. {advice}"
    return advice
