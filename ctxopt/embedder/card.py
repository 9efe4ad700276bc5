"""A model folder's README.md: what the model is, how it scores, and how to load it."""

import re

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.notebook import SCORES_NOTE, score_text
from ctxopt.embedder.provenance import CardScore
from ctxopt.embedder.search_analyser import SearchAnalyser
from ctxopt.embedder.vocabulary import Vocabulary

_LOADING = {
    "ctxopt": ["import ctxopt", 'model = ctxopt.load("FOLDER")'],
    "model2vec": [
        "from model2vec import StaticModel",
        'model = StaticModel.from_pretrained("FOLDER")',
    ],
}
_ENCODING = 'vectors = model.encode(["any text", "another"])'
_SEARCHING = 'hits = model.index(["a document", "another"]).search("a query")'
_UNITS = {"form": "word forms", "lemma": "lemmas", "lemma_pos": "lemmas with tags", "stem": "stems"}


def model_card(model: Embedder, format: str) -> str:
    """Return the card as Markdown."""
    provenance, vocabulary = model.provenance, model.lookup
    assert isinstance(vocabulary, Vocabulary)
    corpus = f"{provenance.tokens:,} tokens" if provenance.tokens else "pairs of words and contexts"
    content = f"{len(vocabulary.words):,} {_UNITS[vocabulary.unit]} in {model.dim:,} dimensions"
    content, uses = f"{content}, trained on {corpus}", [_ENCODING]
    if not model.dim:
        content, uses = "BM25 alone, with no vectors", []
    if isinstance(model.analyser, SearchAnalyser):
        uses.append(_SEARCHING)
    lines = [
        "# Word and text vectors made with ctxopt",
        "",
        f"{content}. Language: {vocabulary.language or 'not stated'}.",
        "",
        "```python",
        *_LOADING[format],
        *uses,
        "```",
    ]
    if provenance.configuration:
        lines += ["", "## Configuration", "", f"    {' '.join(provenance.configuration.split())}"]
    lines += ["", "## Scores", "", *_score_lines(provenance.scores)]
    if provenance.licences:
        lines += ["", "## Pretrained sources", "", "Their licences apply to this model too.", ""]
        lines += [f"- {_text(name)}: {_text(terms)}" for name, terms in provenance.licences.items()]
    return "\n".join(lines) + "\n"


def _score_lines(scores: list[CardScore]) -> list[str]:
    if not scores:
        return ["No study scored this model. `ctxopt evaluate FOLDER --benchmark FILE` does."]
    lines = ["| benchmark | items | model | score | this model's gain |", "|---|---|---|---|---|"]
    for each in scores:
        names = [_text(each.benchmark), each.items, _text(each.model) or "**this model**"]
        score = score_text(each.score, each.interval, ".3f")
        gain = score_text(each.gain, each.gain_interval, "+.3f")
        lines.append(f"| {' | '.join([*names, score, gain])} |")
    return [*lines, "", SCORES_NOTE]


def _text(name: str) -> str:
    """Return a user's name for something such that Markdown shows it as it is."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(name.split()))
