"""What a study searched, what its score is and what its names mean, for a reader who is new."""

import re

from ctxopt.evaluation.kinds import KINDS
from ctxopt.reporting.answer_sentences import ALL_ITEMS
from ctxopt.reporting.summary import Summary

_HOLDING_OUT = {
    "drawn": (
        "The items are split in two halves. Each of two folds chooses by one half, its development "
        "half, and is scored on the other, which is held out. So a held-out score estimates how "
        "the vectors do on new items."
    ),
    "given": "The study chooses by the development file. A held-out score is on the test file.",
    "none": "Nothing is held out, so the best score is probably too high.",
}
_INTERVAL = (
    "A gain is clear, or shown, if its 95% interval lies above 0. That interval covers the luck in "
    "which items the benchmark has."
)
_CLASSES = {"A": "adjectives", "N": "nouns", "V": "verbs", "all": "every item"}
_BAGS = {
    "subj": "a verb and its subject",
    "obj": "a verb and its objects",
    "comp": "a verb and the clause that completes it",
    "nummod": "a noun and its numeral",
    "appos": "two names for one thing, side by side",
    "amod": "a noun and its adjective",
    "prep": "two words that a preposition links",
    "nmod": "a word and a noun that modifies it without a preposition",
    "acl": "a noun and a clause that describes it",
    "adv": "a word and its adverb or adverbial clause",
    "compound": "the parts of a compound or a name",
    "conjlr": "words joined by 'and' or 'or', with their order",
    "conjll": "words joined by 'and' or 'or', in either order",
    "conj": "conjlr and conjll together",
    "coord": "conjlr alone",
}
_OTHER_NAMES = {
    "deps-all": "every syntactic relation",
    "pool-all": "all the bags that a search started from",
    "bow": "the words within so many places, as a bag of words",
    "posit": "nearby words, each with its exact position",
    "sp": "words that stand together in patterns such as 'X and Y'",
    "window": "nearby words",
    "size": "the greatest distance between a word and its context",
    "weighting": "how fast a context counts less with its distance",
    "position": "the side of a word that its contexts come from",
    "cross": "whether a window crosses the ends of sentences",
    "stop": "whether stop words, such as 'the', are kept",
    "counts": "vectors that are computed from how often words meet, without training",
    "word2vec": "what gensim's Word2Vec does by default",
    "word2vec-sg": "gensim's Word2Vec with sg=1",
    "auto": "ctxopt's default blend, with no search",
    "auto:search": "ctxopt's default blend for finding documents",
    "corpus-only": "the default blend without the pretrained model",
    "pretrained": "a table of word vectors from a pretrained model",
    "whole": "a pretrained model, run on each text as its own users run it",
    "bm25": "the usual ranking by shared words, in which rare ones count most",
    "document": "the documents that a word stands in",
    "passage": "for a few words in a row, the rest of their document",
    "span": "how many words in a row are taken for a query in training",
    "scale": "how much training favours exact words over topics",
    "unit": "whether words are forms as written, lemmas as in a dictionary, or stems",
    "dim": "the length of a model's vectors",
    "epochs": "passes over the corpus",
    "lr": "the learning rate: how far one step of training moves a vector",
    "min_count": "how often a word must occur to be learned",
    "negative": "random contexts that each real one is set against",
    "sample": "how much frequent words are thinned out: less keeps fewer",
    "spread": "how far words in crowded regions are moved apart after training",
    "subsample": "with pairs, the thinning comes after contexts are found",
    "subwords": "the lengths of the character sequences that words share",
    "tag": "the part of speech whose words alone a model learns",
    "weight": "a model's part in a blend",
    "whiten": "how much the vectors' directions are evened out after training",
}


def method_paragraphs(summary: Summary) -> list[str]:
    """Return what was searched, what the score is, and how it was kept honest."""
    definition = summary.definition
    searched = (
        f"The study searches {definition.space.description}. It has run "
        f"{summary.result.trainings:,} trainings on {definition.tokens:,} tokens of text."
    )
    if definition.baselines:
        searched += f" Its baselines need no search: {', '.join(definition.baselines)}."
    parts = [part for target in definition.targets for part in target.parts]
    splits = {part.split.name: part.split for part in parts}
    scores = [
        f"An item of {name} is {KINDS[split.kind].item_meaning}, and the score is "
        f"{KINDS[split.kind].score_meaning}."
        for name, split in splits.items()
    ]
    targets = [
        f"{target.name} ({_CLASSES[target.name]})" if target.name in _CLASSES else target.name
        for target in definition.targets
    ]
    if [target.name for target in definition.targets] != [ALL_ITEMS]:
        scores.append(f"A target is the items that a search aims at: here, {', '.join(targets)}.")
    methods = dict.fromkeys(target.split_method for target in definition.targets)
    honesty = [_HOLDING_OUT[method] for method in methods]
    if any(target.holds_out for target in definition.targets):
        honesty.append(_INTERVAL)
    return [searched, " ".join(scores), " ".join(honesty)]


def glossary(summary: Summary) -> dict[str, str]:
    """Return the meaning of each name that the study's configurations and parameters have."""
    definition = summary.definition
    texts = [*summary.trial_by_text, *definition.baselines, *definition.space.choices]
    names = {name for text in texts for name in re.findall(r"[a-z][\w-]*", text)}
    names.update(definition.baselines)
    own_table = definition.settings.contexts.bags or {}
    bags = {bag: f"the relations {', '.join(labels)}" for bag, labels in own_table.items()}
    meanings = (bags or _BAGS) | {
        name: text for name, text in _OTHER_NAMES.items() if name not in bags
    }
    return {name: meaning for name, meaning in meanings.items() if name in names}
