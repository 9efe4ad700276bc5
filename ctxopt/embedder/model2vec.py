"""A model as model2vec and sentence-transformers can run it: a tokenizer, and a row a token.

They take the mean of a text's rows, so each word's weight is multiplied into its row. Every form
has a row of its own, since sentence-transformers has not always followed a mapping to shared ones.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers

from ctxopt.embedder.analyser import Analyser
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.phrases import words_of_phrases
from ctxopt.embedder.pooling import word_weights
from ctxopt.embedder.search_analyser import SearchAnalyser
from ctxopt.embedder.segmentation import PARTING_APOSTROPHES
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.embedder.whole_tokens import TOKEN
from ctxopt.embedder.word_rules import WordRules
from ctxopt.errors import CtxoptError
from ctxopt.words import DOTLESS_I_LANGUAGES

UNKNOWN = "[UNK]"  # the last token. Its row is zero, since sentence-transformers adds it in.
CONFIG = {"model_type": "model2vec", "normalize": True, "max_length": None}
MODULES = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    {
        "idx": 1,
        "name": "1",
        "path": "1_Normalize",
        "type": "sentence_transformers.models.Normalize",
    },
]
_LANGUAGES_WITHOUT_SPACES = ("zh", "ja", "th", "lo", "km", "my")
# As near to Unicode's rules as a pattern gets: "don't", "u.s" and "1,000.5" are one word each.
_LETTER, _WORD = r"[\p{L}\p{M}]", r"[\p{L}\p{M}\p{N}_]+"
_TOKEN = rf"{_WORD}(?:(?:(?<={_LETTER})['.](?={_LETTER})|(?<=\d)[.,](?=\d)){_WORD})*|\S"

_GLUED_STOP = r"(?<=\p{Ll}{2})\.(?=\p{Lu}\p{Ll}+(?![\w(]|\.\p{Ll}))"


class TokenizerAnalyser(Analyser):
    """That of a model2vec folder: its own tokenizer finds the rows, and skips unknown words."""

    def __init__(self, vocabulary: Vocabulary, tokenizer: Tokenizer) -> None:
        super().__init__(vocabulary)
        self.tokenizer = tokenizer
        added = tokenizer.get_added_tokens_decoder().values()
        self.needs_whole_texts = any(" " in token.content for token in added)

    def texts(self, texts: Sequence[str]) -> csr_array:
        return self.pieces(texts) if self.needs_whole_texts else super().texts(texts)

    def pieces(self, pieces: Sequence[str]) -> csr_array:
        texts = [piece.encode(errors="ignore").decode() for piece in pieces]
        found = self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        unknown = len(self.lookup.words)
        return self._table([[row for row in tokens.ids if row != unknown] for tokens in found])


def check_language(language: str | None) -> None:
    """Refuse a language whose words only a dictionary can find."""
    if language in _LANGUAGES_WITHOUT_SPACES:
        raise CtxoptError(
            f"model2vec's tokenizer cannot find the words of the language {language}, which is "
            "written without spaces. Use the format ctxopt."
        )


def as_model2vec(model: Embedder) -> Embedder:
    """Return what is left of a model in model2vec's format."""
    vocabulary = model.lookup
    assert isinstance(vocabulary, Vocabulary)
    model.check_has_vectors()
    check_language(vocabulary.language)
    is_for_search = isinstance(model.analyser, SearchAnalyser)
    weights = (
        np.ones(len(vocabulary.words), np.float32) if is_for_search else word_weights(vocabulary)
    )
    known = {form: row for form, row in vocabulary.known.items() if weights[row]}
    known.pop(UNKNOWN, None)
    rules = vocabulary.rules
    respelled = {old: known[new] for old, new in rules.replacements.items() if new in known}
    phrases = {text: known[name] for text, name in _phrase_texts(vocabulary) if name in known}
    known = known | phrases | respelled
    forms, rows = list(known), np.array(list(known.values()), np.int64)
    _, first_forms, lemmas = np.unique(
        vocabulary.families[rows], return_index=True, return_inverse=True
    )
    by_form = Vocabulary(
        forms,
        vocabulary.counts[rows],
        lemma_rows=first_forms[lemmas],
        language=vocabulary.language,
        source_only=np.flatnonzero(np.isin(rows, vocabulary.source_only)).tolist(),
    )
    analyser = TokenizerAnalyser(by_form, _tokenizer(forms, rules, phrases))
    provenance = replace(model.provenance, scores=[])  # they are those of the whole model
    if is_for_search:  # where an identifier also counts for its parts
        return Embedder(analyser, model.weighted_sums(model.analyser.pieces(forms)), provenance)
    return Embedder(analyser, model.rows[rows] * weights[rows, None], provenance)


def _phrase_texts(vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    """Yield each phrase as a text has it, with spaces or with hyphens, and its name."""
    words_of = words_of_phrases(vocabulary.phrases)
    for step in vocabulary.phrases:
        for parts, name in step.phrase_of.items():
            words = [word for part in parts.split() for word in words_of.get(part, [part])]
            text = re.sub(r" (?=[.,:;!?])| (?=/)|(?<=/) ", "", " ".join(words))
            yield text, name
            if step.skips_hyphens and all(map(str.isalnum, words)):
                yield "-".join(words), name


def _tokenizer(forms: Sequence[str], rules: WordRules, phrases: Collection[str]) -> Tokenizer:
    ids = {form: number for number, form in enumerate([*forms, UNKNOWN])}
    tokenizer = Tokenizer(models.WordLevel(ids, UNKNOWN))
    tokenizer.normalizer = _normaliser(rules, has_phrases=bool(phrases))
    pattern = f"{TOKEN}|{_TOKEN}" if rules.whole_tokens else _TOKEN
    split = pre_tokenizers.Split(Regex(pattern), "removed", invert=True)
    tokenizer.pre_tokenizer = split
    # Added tokens are found before the text is split, and those with capitals before lower case.
    listed = {*phrases, *rules.listed_names, *rules.replacements}
    added = [
        AddedToken(form, single_word=True, normalized=form.lower() == form)
        for form in forms
        if form in listed or (rules.whole_tokens and "-" in form)
        if form.lower() != form or len(split.pre_tokenize_str(form)) > 1
    ]
    tokenizer.add_tokens(added)
    return tokenizer


def _normaliser(rules: WordRules, *, has_phrases: bool) -> normalizers.Normalizer:
    steps = [normalizers.NFC(), normalizers.Replace(Regex("[\u2019\u02bc]"), "'")]
    if rules.whole_tokens:  # without NFKC for full width, since it would change m² too
        steps.append(normalizers.Replace("\N{ARABIC TATWEEL}", ""))
        steps.append(normalizers.Replace(Regex("[\u2010\u2011]"), "-"))
        steps.append(normalizers.Replace(Regex(_GLUED_STOP), " . "))
    if has_phrases:
        steps.append(normalizers.Replace(Regex(r"\s+"), " "))
    if rules.language in DOTLESS_I_LANGUAGES:
        steps.append(normalizers.Replace("I", "\N{LATIN SMALL LETTER DOTLESS I}"))
    steps += [normalizers.Replace("\u0130", "i"), normalizers.Lowercase()]
    if rules.language in PARTING_APOSTROPHES:
        parting = PARTING_APOSTROPHES[rules.language].replace(r"\n", r"\b")
        steps.append(normalizers.Replace(Regex(rf"(?<={_LETTER})'(?:{parting})"), " "))
    return normalizers.Sequence(steps)
