"""Writes the words of CoNLL-U files as running text, with a document on each line."""

import re
from pathlib import Path

import typer

from ctxopt.files import read_lines

# The spaces that a tokeniser has put around punctuation, and before English clitics.
ADDED_SPACE = re.compile(r" (?=[.,;:!?%)\]]|['\u2019]s\b|n['\u2019]t\b|- )|(?<=[(\[$]) |(?<= -) ")


def documents(path: Path) -> list[list[str]]:
    found: list[list[str]] = [[]]
    for _, line in read_lines(path):
        if line.startswith("# newdoc"):
            found.append([])
        elif line[:1].isdigit():
            number, form, _ = line.split("\t", 2)
            if number.isdigit():
                found[-1].append(form)
    return [words for words in found if words]


def main(folder: Path, files: list[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in files:
        lines = [ADDED_SPACE.sub("", " ".join(words)) + "\n" for words in documents(path)]
        (folder / f"{path.name.partition('.')[0]}.txt").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    typer.run(main)
