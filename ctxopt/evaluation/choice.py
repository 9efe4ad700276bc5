"""Multiple-choice synonym questions, as in TOEFL. An outcome is 1 for a right answer, or 0."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import dropwhile
from pathlib import Path
from typing import Self

import numpy as np

from ctxopt.embedder.embedder import Embedder
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import (
    Benchmark,
    Numbers,
    Outcomes,
    class_name,
    mean_outcome,
)
from ctxopt.evaluation.numbering import has_headed_index, without_numbering
from ctxopt.evaluation.rows import Row
from ctxopt.evaluation.word_vectors import WordVectors
from ctxopt.files import read_entries

_NUMBERED = re.compile(r"(?:([0-9]+)|([a-z]))[.)]?\s+(.+)", re.IGNORECASE)
_NUMBERED_LABEL = re.compile(r"(?i)(choice|option|wrong|distractor|foil|answer)[ _-]?[0-9a-e]")
_ASKED = re.compile(r"question|word|target|prompt|stem")
_ANSWER = re.compile(r"(correct|right)?[ _-]?(answer|choice)|correct|right|key|solution|synonym")
_CLASS_OF_TAG = {"ADJ": "A", "ADV": "A", "NOUN": "N", "VERB": "V"}


@dataclass(frozen=True, eq=False)
class Choices(Benchmark):
    """Synonym questions. An item is the question word, the right choice, and the wrong ones."""

    kind = "choice"
    item_meaning = "a synonym question"
    score_meaning = "the share of synonym questions whose right choice is the nearest"

    @staticmethod
    def metric(outcomes: Outcomes, ratings: Numbers | None, weights: Numbers) -> Numbers:
        """Return the share of right answers."""
        return mean_outcome(outcomes, weights)

    def outcomes(self, model: Embedder) -> Outcomes:
        """Return 1 or 0, or the chance of a blind pick if a choice has the word's lemma."""
        sizes = list(map(len, self.items))
        starts = np.cumsum([0, *sizes[:-1]])
        found = WordVectors(model, [word for item in self.items for word in item])
        asked = np.repeat(starts, sizes)
        cosines = found.cosines(asked, np.arange(len(asked)))
        right = np.full(len(self.items), np.nan, np.float32)
        for item, (start, size) in enumerate(zip(starts, sizes, strict=True)):
            if found.is_known[start : start + size].all():
                choices = cosines[start + 1 : start + size]
                is_tied = np.isnan(choices).any()
                right[item] = 1 / len(choices) if is_tied else choices[0] > choices[1:].max()
        return right

    def classified(self, tag_of: Callable[[str], str]) -> Self:
        """Give each question that has no class the commonest one among the tags of its words."""
        classes = []
        for given, words in zip(self.classes, self.items, strict=True):
            tags = [] if given else map(tag_of, words)
            votes = Counter(_CLASS_OF_TAG[tag] for tag in tags if tag in _CLASS_OF_TAG)
            classes.append(votes.most_common(1)[0][0] if votes else given)
        return replace(self, classes=classes)


def read_question_lines(path: Path, rows: list[Row]) -> Choices:
    """Read rows of a word, the right choice, the wrong ones, and perhaps A, N or V."""
    questions, classes = [], []
    rows = list(dropwhile(lambda row: row.filled < 3, rows))  # past any titles
    is_headed = bool(rows) and (has_headed_index(rows) or _is_header(rows[0]))
    rows = without_numbering(rows)
    for row in _in_order_of_header(path, rows) if is_headed else rows:
        words = [cell for cell in row.cells if cell]
        classes.append(words.pop() if words[-1] in ("A", "N", "V") else "")
        if len(words) < 3:
            raise CtxoptError(f"{path}, line {row.line}: a question needs two or more choices.")
        questions.append(tuple(words))
    if not questions:
        raise CtxoptError(f"There are no questions in {path}.")
    return Choices(questions, classes, "a word, its synonym and then the wrong choices")


def _is_header(row: Row) -> bool:
    """Return whether a row counts some choices, as in `wrong 1, wrong 2` or `A, B, C`."""
    labels = [cell.lower() for cell in row.cells]
    is_lettered = {"a", "b", "c"} <= set(labels) and any(map(_ANSWER.fullmatch, labels))
    return is_lettered or sum(bool(_NUMBERED_LABEL.fullmatch(label)) for label in labels) >= 2


def _in_order_of_header(path: Path, rows: list[Row]) -> list[Row]:
    """Return the rows below a header, each with its word first and its right choice second.

    The column of answers may repeat one of the choices, or give its letter.
    """
    header, *body = rows
    body = [row for row in body if row.cells != header.cells]
    labels = [cell.lower() for cell in header.cells]
    key = next((column for column, label in enumerate(labels) if _ANSWER.fullmatch(label)), None)
    if key is None:
        return body
    asked = next((c for c, label in enumerate(labels) if _ASKED.fullmatch(label)), int(key == 0))
    choices = [c for c, label in enumerate(labels) if _NUMBERED_LABEL.fullmatch(label)]
    if len(choices) < 2:
        choices = [column for column in range(len(labels)) if column not in (key, asked)]
    else:
        choices.sort(key=labels.__getitem__)
    marks = [labels[column][-1:] for column in choices]
    are_marks = all(row.cell(key).lower() in marks for row in body)
    last, ordered = max(key, asked, *choices), []
    for row in body:
        right = row.cell(choices[marks.index(row.cell(key).lower())] if are_marks else key)
        if not right or (right.isdecimal() and not are_marks):
            raise CtxoptError(f"{path}, line {row.line}: the answer names none of the choices.")
        wrong = [cell for cell in map(row.cell, choices) if cell != right]
        word_class = [cell for cell in row.cells[last + 1 :] if cell in ("A", "N", "V")]
        ordered.append(Row(row.line, [row.cell(asked), right, *wrong, *word_class[:1]]))
    return ordered


def read_numbered_questions(path: Path, encoding: str) -> Choices:
    """Read `NAME.qst`, with lines `1. word` and `a. choice`, and `NAME.ans` beside it."""
    key_path = path.with_suffix(".ans")
    key = {
        line.split()[0].rstrip(".)"): line.split()[-1].lower()
        for _, line in read_entries(key_path, encoding)
    }
    asked: list[tuple[str, list[str], dict[str, str]]] = []
    for number, line in read_entries(path, encoding):
        match = _NUMBERED.fullmatch(line)
        if not match or (match[2] and not asked):
            raise CtxoptError(f"{path}, line {number}: expected '1. word' or 'a. choice'.")
        if match[1]:
            asked.append((match[1], match[3].split(), {}))
        else:
            asked[-1][2][match[2].lower()] = match[3]
    questions, classes = [], []
    for label, prompt, choices in asked:
        if key.get(label) not in choices or len(choices) < 2:
            raise CtxoptError(f"{key_path} names none of several choices for question {label}.")
        classes.append(class_name(prompt.pop()) if prompt[1:] in (["A"], ["N"], ["V"]) else "")
        questions.append((" ".join(prompt), choices.pop(key[label]), *choices.values()))
    if not questions:
        raise CtxoptError(f"There are no questions in {path}.")
    return Choices(questions, classes, f"answers from {key_path.name}")
