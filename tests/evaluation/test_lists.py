"""Lists and sheets as people type and save them."""

import re
import warnings
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Font

from ctxopt import CtxoptError
from ctxopt.api.scores import read_benchmarks
from helpers import write

GROUPS = [["sofa", "couch"], ["car", "auto", "wagon"], ["big", "large"], ["ill", "sick"]]
PAIRS = [("cat", "dog", 7), ("car", "auto", 9.5), ("tax", "sofa", 1)]


def read(path, kind):
    (benchmark,) = read_benchmarks({"path": path, "kind": kind}).values()
    return benchmark


def groups_in(text):
    benchmark = read(write("groups.txt", text), "groups")
    return sorted(sorted(benchmark.items[item][0] for item in group) for group in benchmark.groups)


@pytest.mark.parametrize(
    "marker",
    ["{n}. ", "{n}) ", "({n}) ", "{n}.\t", "{a}) ", "{a}. ", "- ", "* ", "• ", "  - [ ] ", "– "],
)
def test_a_marker_is_no_part_of_the_first_word(marker):
    lines = [marker.format(n=n + 1, a="abcd"[n]) + ", ".join(g) for n, g in enumerate(GROUPS)]
    assert groups_in("\n".join(lines)) == sorted(map(sorted, GROUPS))


def test_one_line_without_a_name_leaves_the_others_names():
    text = "seat: sofa, couch\nvehicle: car, auto, wagon\nbig, large\nunwell: ill, sick\n"
    assert groups_in(text) == sorted(map(sorted, GROUPS))


def test_a_term_that_opens_like_a_marker_is_kept():
    groups = groups_in("E. coli, salmonella\n3.5 inch, floppy\nsofa, couch\ncar, auto\n")
    assert ["e._coli", "salmonella"] in groups
    assert ["3.5_inch", "floppy"] in groups


@pytest.mark.parametrize("marker", ["{n}. ", "- "])
def test_ratings_may_be_a_list_too(marker):
    lines = [marker.format(n=n + 1) + ",".join(map(str, pair)) for n, pair in enumerate(PAIRS)]
    assert read(write("r.csv", "\n".join(lines)), "similarity").items == [p[:2] for p in PAIRS]


def workbook(edit=lambda sheet: None, replacements=()):
    book = openpyxl.Workbook()
    for pair in PAIRS:
        book.active.append(pair)
    edit(book.active)
    book.save("clean.xlsx")
    with zipfile.ZipFile("clean.xlsx") as clean, zipfile.ZipFile("r.xlsx", "w") as edited:
        for name in clean.namelist():
            text = clean.read(name).decode()
            for old, new in replacements:
                text = re.sub(old, new, text)
            edited.writestr(name, text)
    return Path("r.xlsx")


STRICT = [
    (
        "schemas.openxmlformats.org/spreadsheetml/2006/main",
        "purl.oclc.org/ooxml/spreadsheetml/main",
    ),
    (
        "schemas.openxmlformats.org/officeDocument/2006/relationships",
        "purl.oclc.org/ooxml/officeDocument/relationships",
    ),
]


@pytest.mark.parametrize("replacements", [[("<fill>.*?</fill>", "<fill/>")], STRICT])
def test_a_sheet_from_another_program_is_read_without_a_warning(replacements):
    with warnings.catch_warnings(action="error"):
        assert read(workbook(replacements=replacements), "similarity").scores == [7, 9.5, 1]


def test_a_far_cell_is_ignored_if_it_is_only_styled_and_refused_if_it_has_a_value():
    def make_bold(sheet):
        sheet["J200000"].font = Font(bold=True)

    assert read(workbook(make_bold), "similarity").scores == [7, 9.5, 1]
    with pytest.raises(CtxoptError, match="reach as far as XFD900000"):
        read(workbook(lambda sheet: sheet.cell(900_000, 16_384, "x")), "similarity")
