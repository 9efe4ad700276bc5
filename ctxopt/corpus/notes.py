"""Says how a corpus was read, and what might be read better."""

import re

from ctxopt.corpus.dictionary import has_dictionary
from ctxopt.corpus.store import Column, Corpus
from ctxopt.files import counted

_GLUED_PUNCTUATION = re.compile(r"[^\W\d]{3}[,.;:!?\u0964\u060c]+[\"')\u00ab\u00bb\u201c\u201d]*$")
# Thai and Lao, Burmese, Khmer, kana, and Chinese characters.
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
_BLANK = re.compile("^_$")
_SAMPLED_TOKENS = 20_000
_NOTABLE_SHARE = 0.02
_SHOWN_TOKENS = 40


def reading_notes(corpus: Corpus) -> list[str]:
    """Return sentences for the user on how files became words, and on lemmas."""
    notes = []
    if not set(corpus.file_types) <= {"plain text", "CoNLL"}:
        notes.append(kinds_note(corpus))
    notes += corpus.unread
    if corpus.cleaned:
        notes.append(corpus.cleaned)
    if corpus.repeats:
        repeats = counted(corpus.repeats, "document that repeats", "documents that repeat")
        notes.append(f"Dropped {repeats} another. `--set reading.keep_repeats=true` keeps copies.")
    if corpus.warning:
        notes.append(corpus.warning)
    if not corpus.is_text and (share := _share(corpus.forms, _BLANK)) > _NOTABLE_SHARE:
        notes.append(f"{share:.0%} of its forms are `_`. Is a part of the text withheld?")
    if corpus.tokenised:
        notes += _tokenised_notes(corpus)
    elif corpus.is_text:
        notes += _split_notes(corpus)
    if corpus.language and corpus.lemmas is None and not has_dictionary(corpus.language):
        notes.append(
            f"There is no dictionary of lemmas for the language {corpus.language}, so words keep "
            "their forms. `ctxopt corpus parse` or another tagger can add lemmas."
        )
    return notes


def kinds_note(corpus: Corpus) -> str:
    """Return a sentence on how many files of each type were read."""
    files = sum(corpus.file_types.values())
    if files == 1:
        return f"The corpus was read as {next(iter(corpus.file_types))}."
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in corpus.file_types.items())
    return f"Read {files:,} files: {kinds}."


def sample_sentences(corpus: Corpus, count: int) -> list[str]:
    """Return evenly spaced sentences, as they are trained on."""
    total = len(corpus.sentences) - 1
    samples = []
    for number in sorted({(2 * part + 1) * total // (2 * count) for part in range(count)}):
        start, end = corpus.sentences[number : number + 2]
        ids = corpus.words.ids[start : min(end, start + _SHOWN_TOKENS)]
        words = " ".join(corpus.words.names[word] for word in ids)
        samples.append(words + " \u2026" * int(end - start > _SHOWN_TOKENS))
    return samples


def _tokenised_notes(corpus: Corpus) -> list[str]:
    language = f"for {corpus.language}" if corpus.language else "(--language would refine them)"
    notes = [f"The text was tokenised by Unicode's rules {language}."]
    if _share(corpus.forms, re.compile(_UNSPACED)) > _NOTABLE_SHARE:
        notes.append(
            "In scripts without spaces, words were found with ICU's dictionaries, which split "
            "names and terms that they lack. A segmenter for the language does better: have it "
            "put spaces between the words, and pass --no-tokenise."
        )
    return notes


def _split_notes(corpus: Corpus) -> list[str]:
    notes = ["The text was split at spaces, with a sentence on each line."]
    advice = "Pass --language CODE or --tokenise."
    if (share := _share(corpus.forms, _GLUED_PUNCTUATION)) > _NOTABLE_SHARE:
        notes.append(f"It looks raw: {share:.0%} of its tokens have punctuation attached. {advice}")
    elif _share(corpus.forms, re.compile(_UNSPACED + "{12}")) > _NOTABLE_SHARE:
        notes.append(f"Its script has no spaces, so whole clauses have become words. {advice}")
    return notes


def _share(forms: Column, pattern: re.Pattern[str]) -> float:
    """Return the share of evenly spaced tokens in which a pattern is found."""
    sample = forms.ids[:: len(forms.ids) // _SAMPLED_TOKENS + 1].tolist()
    return sum(bool(pattern.search(forms.names[form])) for form in sample) / len(sample)
