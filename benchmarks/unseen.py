"""Compares the vectors of words that a corpus lacked with those of gensim's FastText.

Both are trained on the same tokens: the default blend, and FastText with gensim's defaults. A slip
is one letter of a common word that is dropped, added, replaced, or swapped with the next.
"""

import random
from itertools import islice, pairwise
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import typer
from gensim.models import FastText
from reruns import print_table
from scipy.stats import spearmanr

import ctxopt
from ctxopt.api.training import model_factory, parse_base_settings

SLIPS, COMMON_WORDS, MIN_LETTERS = 500, 5000, 5


def slip(word: str, draw: random.Random) -> str:
    place, letter = draw.randrange(len(word)), draw.choice(ascii_lowercase)
    left, right = word[:place], word[place:]
    return left + draw.choice(
        [right[1:], letter + right, letter + right[1:], right[1::-1] + right[2:]]
    )


def slips_of(forms: list[str], seed: int) -> dict[str, str]:
    """Return common words by their slips. A slip that is a word of the corpus is drawn again."""
    draw, known, typed = random.Random(seed), set(forms), {}
    words = (form for form in forms if form.isalpha() and len(form) >= MIN_LETTERS)
    for word in draw.sample(list(islice(words, COMMON_WORDS)), SLIPS):
        while (wrong := slip(word, draw)) in known or wrong in typed:
            pass
        typed[wrong] = word
    return typed


def main(corpus: Path, rare_words: Path, model: Path | None = None, seed: int = 1) -> None:
    """CORPUS is English text. With --model, that folder is taken for the default blend."""
    keys = {"reading.language": "en"}
    ours = ctxopt.load(model) if model else ctxopt.train(corpus, "auto", keys)
    read = model_factory(corpus, parse_base_settings(keys)).source().corpus
    forms = read.words.names
    tokens = np.array(forms, object)[read.words.ids]
    theirs = FastText([tokens[a:b].tolist() for a, b in pairwise(read.sentences)], workers=1).wv

    typed = slips_of(forms, seed)
    found = np.zeros(3)
    for wrong, word in typed.items():
        try:
            nearest = ours.neighbours(wrong, 1)[0][0]
        except ctxopt.CtxoptError:
            nearest = ""
        other = theirs.most_similar(wrong, topn=1)[0][0]
        # Our entries are lemmas, so FastText is given credit for any form of the word too.
        found += [
            *(ours.lookup.find(w) == ours.lookup.find(word) for w in (nearest, other)),
            other == word,
        ]

    rows = [line.lower().split("\t")[:3] for line in rare_words.read_text().splitlines()]
    ratings = [float(rating) for _, _, rating in rows]
    rho = spearmanr(ratings, [theirs.similarity(a, b) for a, b, _ in rows]).statistic
    (scored,) = ctxopt.evaluate(ours, rare_words)
    table = [
        ["ctxopt", f"{found[0] / SLIPS:.3f}", f"{spearmanr(ratings, cosines(ours, rows))[0]:.3f}"],
        ["ctxopt, by `evaluate`", "", f"{scored.score:.3f}"],
        ["FastText", f"{found[1] / SLIPS:.3f}", f"{rho:.3f}"],
        ["FastText, the very form", f"{found[2] / SLIPS:.3f}", ""],
    ]
    title = f"{read.tokens:,} tokens, which cover {scored.covered:,} of {scored.total:,} pairs"
    print_table(title, ["", "slips", "Rare Words, all pairs"], table)


def cosines(model: ctxopt.Embedder, rows: list[list[str]]) -> np.ndarray:
    """Return each pair's plain cosine, or the median one if a word is like nothing known."""
    found = np.full(len(rows), np.nan)
    for number, (first, second, _) in enumerate(rows):
        try:
            a, b = model.vector(first), model.vector(second)
        except ctxopt.CtxoptError:
            continue
        found[number] = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
    return np.where(np.isnan(found), np.nanmedian(found), found)


if __name__ == "__main__":
    typer.run(main)
