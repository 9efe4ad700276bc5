"""`ctxopt neighbours` and `ctxopt map`"""

import logging
import re
import shutil
import textwrap
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ctxopt.cli import options as o
from ctxopt.cli.output import print_json, print_table, progress
from ctxopt.errors import CtxoptError

if TYPE_CHECKING:
    from ctxopt.api.neighbours import NeighbourLists

_MAX_WIDTH = 100
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a corpus's would steer the terminal

_Model = Annotated[
    str, Argument(help="A model folder, word vectors as .bin, .vec or .txt, or a study's name.")
]
_Count = Annotated[int, Option("--count", "-n", min=1, help="How many neighbours to list.")]
_Target = Annotated[str | None, Option(help="Whose answer is meant, if a study has several.")]


def neighbours(
    model: _Model,
    words: Annotated[list[str], Argument(help="The words to look up.")],
    count: _Count = 10,
    examples: Annotated[
        int,
        Option(
            min=0,
            metavar="N",
            help="Show both words in a sentence each, beside N context words that they share.",
            show_default=False,
        ),
    ] = 0,
    corpus: o.Corpus = None,
    study: Annotated[
        str | None, Option(metavar="NAME", help="Take the examples from this study's corpus.")
    ] = None,
    json: o.Json = False,
    text_column: o.TextColumn = None,
    encoding: o.Encoding = None,
    target: _Target = None,
    storage: o.Storage = None,
) -> None:
    """List the nearest neighbours of words, with their counts, their support and examples."""
    from ctxopt.api import neighbours as api
    from ctxopt.api.named_models import model_or_study

    reading = o.document_keys(None, text_column, None, encoding)
    texts = api.example_texts(model, examples, corpus, reading, study, storage)
    with progress() as report:
        opened = model_or_study(model, encoding or "utf-8", target, storage, report)
        unknown = api.without_vectors(opened, words)
        known = [word for word in words if word not in unknown]
        lists = api.neighbour_lists(opened, known, count, examples, texts, report)
    if json:
        _print_as_json(lists)
    else:
        _print_as_text(lists)
    if unknown:
        raise CtxoptError("\n".join(unknown.values()))


def word_map(
    model: _Model,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    words: Annotated[
        Path | None, Option(metavar="FILE", help="Show only these words or phrases, one a line.")
    ] = None,
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="Show the N commonest words. Default: 5,000.")
    ] = None,
    count: _Count = 10,
    encoding: o.Encoding = None,
    target: _Target = None,
    storage: o.Storage = None,
) -> None:
    """Draw a map of a model's words, as one HTML file that works offline."""
    from ctxopt.api import word_maps as api

    api.check_map_output(output, model, words)
    with progress() as report:
        drawn = api.word_map(
            model,
            words,
            count,
            top=top,
            target=target,
            storage=storage,
            encoding=encoding or "utf-8",
            progress=report,
        )
    drawn.save(output)
    size = "1 word" if len(drawn.words) == 1 else f"{len(drawn.words):,} words"
    print(f"{output} is a map of {size}. Open it in a browser.")


def _print_as_json(lists: "NeighbourLists") -> None:
    def fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        unasked = () if lists.has_examples else ("shared_contexts", "examples")
        return {name: value for name, value in pairs if name not in unasked}

    print_json([asdict(entry, dict_factory=fields) for entry in lists])
    for note in filter(None, [*(entry.note for entry in lists), *lists.notes]):
        logging.getLogger("ctxopt").info("%s", note)


def _print_as_text(lists: "NeighbourLists") -> None:
    from ctxopt.api.neighbours import neighbour_table, place_of, shared_sentence

    width = min(shutil.get_terminal_size((_MAX_WIDTH, 0)).columns, _MAX_WIDTH)

    def paragraph(text: str, first: str = "", rest: str = "") -> None:
        plain = " ".join(_CONTROL.sub(" ", text).split())
        room = max(width, len(first) + 20)
        breaks: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
        print(textwrap.fill(plain, room, initial_indent=first, subsequent_indent=rest, **breaks))

    for entry in lists:
        table = neighbour_table(entry)
        if heading := entry.note or table.title:
            paragraph(heading)
        print_table(replace(table, title=""))
        has_examples = any(each.examples for each in entry.neighbours)
        if lists.has_examples and not has_examples:
            paragraph(f"These texts show {entry.word} in no context that a neighbour shares.")
            print()
        for neighbour in entry.neighbours if has_examples else ():
            paragraph(shared_sentence(entry.word, neighbour))
            for example in neighbour.examples:
                text = f"[{example.word} + {example.context}] {example.text} ({place_of(example)})"
                paragraph(text, "  ", "      ")
            print()
    for note in lists.notes:
        print(note)
