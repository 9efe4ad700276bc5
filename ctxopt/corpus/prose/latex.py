"""Reads the prose of LaTeX. It opens no other file, and runs no macro."""

import re
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from ctxopt.corpus.prose.decoding import decode
from ctxopt.corpus.prose.paragraphs import as_document, at_blank_lines
from ctxopt.corpus.prose.refusals import MAX_SOURCE_BYTES, check_markup_size

_BREAK = "\n\n"
_INPUT_ENCODING = re.compile(rb"^[^%\n]*\\usepackage\[(\w[\w-]*)\]\{inputenc\}", re.MULTILINE)
_ENCODING_NAMES = {"ansinew": "cp1252", "applemac": "macintosh", "latin9": "iso-8859-15"}
_CODE = r"[BL]?[vV]erbatim\*?|lstlisting|minted|alltt|comment|filecontents\*?|tikzpicture|Shaded"
# What the parser must not see, since braces and dollars need not be paired in it.
_VERBATIM = re.compile(
    r"\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{\[*])(?P<code>.*?)(?P=mark)"
    rf"|\\begin\{{(?P<name>{_CODE})\}}(?s:.*?)(?:\\end\{{(?P=name)\}}|\Z)"
    r"|(?m:^[ \t]*)\\iffalse\b(?s:.*?)(?:\\fi\b|\Z)|\\(?:url|href)\{[^{}\n]*\}"
    r"|(?P<escape>\\[\\%])|%.*(?:\n[ \t]*+(?!\n))?"
)
_CODE_ESCAPES = {
    **{character: f"\\{character}" for character in "{}$%&#_"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "-": "{-}",
}
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_TITLE = re.compile(
    rf"\\title(?:\[[^\]]*\])?{_GROUP}|\\begin\{{abstract\}}[^\0]*\\end\{{abstract\}}"
)
_DEFINITION = re.compile(rf"\\[egx]?def\s*\\[A-Za-z@]++[^{{}}\n]{{0,40}}{_GROUP}")
# A macro with no arguments that stands for a name, such as \newcommand{\tool}{\textsc{Mill}}.
_NAME_DEFINITION = re.compile(rf"\\(?:newcommand\*?\{{?|def)\\([A-Za-z]+)\}}?({_GROUP})")
# The parser takes the options of a macro or an environment that it does not know for text.
_OPTIONS = re.compile(r"(\\begin\{[^{}]*\}|\\[A-Za-z]+(?=\[[^\[\]=]*=))\[[^\[\]]*\]")
_MACRO = re.compile(r"\\([A-Za-z]+)")
_DELIMITER = re.compile(r"\\(?:begin\b|end\b|\[|\])")  # which no group may enclose
_DOLLAR = re.compile(r"(?<!\\)\$")
_LONGEST_NAME = 80
_GERMAN = re.compile(r"\\usepackage(?:\[[^\]]*german[^\]]*\]\{babel\}|\{n?german\})")
_GERMAN_SHORTHAND = re.compile(r"""(?<!\\)"([aouAOUs`'=-])""")
_GERMAN_LETTERS = dict(zip("aouAOUs`'=-", "äöüÄÖÜß\u201e\u201c-\xad", strict=True))

# Macros by their arguments: * is an optional star, [ an optional argument and { a required one.
_DROPPED = {
    "*[[{": """cite citep citet citealp citealt citeauthor citeyear parencite textcite autocite
        footcite nocite includegraphics ref eqref pageref autoref cref Cref vref label index input
        include usepackage RequirePackage documentclass bibliography bibliographystyle vspace
        hspace addbibresource author date thanks affiliation address email institute pagestyle
        thispagestyle pagenumbering color cline hyphenation graphicspath hypersetup lstset
        lstinputlisting selectlanguage markright usetheme ensuremath phantom fontfamily""",
    "{{": "setlength addtolength setcounter addtocounter markboth fontsize",
    "[{{": "rule",
    "{{{": "addcontentsline definecolor",
    "*{[[{": "newcommand renewcommand providecommand DeclareMathOperator",
    "*{[[{{": "newenvironment renewenvironment",
    "{[{[": "newtheorem",
    "": "today maketitle hline",
}
_HEADINGS = """title subtitle part chapter section subsection subsubsection paragraph subparagraph
    caption frametitle"""
_LAST_ARGUMENT = {
    "{": "texttt textsf textup textmd textnormal mbox underline fbox textsuperscript",
    "[{{": "textcolor colorbox foreignlanguage parbox scalebox",
    "{{{": "multicolumn multirow resizebox",
    "[{": "hyperref",
}
_LOGOS = ("LaTeX", "TeX", "BibTeX", "LaTeXe")
_DROPPED_ENVIRONMENTS = """equation align alignat flalign eqnarray gather multline displaymath math
    thebibliography picture algorithmic"""
_ENVIRONMENT_ARGUMENTS = {
    "[{": "tabular longtable minipage subfigure multicols otherlanguage column",
    "{{": "tabularx tabular* wrapfigure list",
}
_EMPTY_BRACKETS = re.compile(r"\s*\([\s,;]*\)|\s+(?=[.,](?:\s|$))")


def read(data: bytes, encoding: str) -> list[str]:
    """Return the title and the body, and then the footnotes."""
    check_markup_size(len(data), MAX_SOURCE_BYTES)
    declared = _INPUT_ENCODING.search(data[: 2**15])
    name = declared[1].decode() if declared else ""
    source = _body(_VERBATIM.sub(_plain, decode(data, encoding, _ENCODING_NAMES.get(name, name))))
    nodes = latexwalker.LatexWalker(source, _syntax(), tolerant_parsing=True).get_latex_nodes()[0]
    converter = _Converter()
    text = _BREAK.join([converter.nodelist_to_text(nodes), *converter.footnotes])
    paragraphs = (" ".join(filter(None, part.split(" "))) for part in at_blank_lines(text))
    return [as_document(_EMPTY_BRACKETS.sub("", paragraph) for paragraph in paragraphs)]


def _plain(match: re.Match[str]) -> str:
    if match["code"] is not None:
        return "".join(_CODE_ESCAPES.get(character, character) for character in match["code"])
    return match["escape"] or (_BREAK if match["name"] else "")


def _body(source: str) -> str:
    """Return the source without its preamble, and with the names that it defines spelt out."""
    names = {
        name: meaning[1:-1] if _DELIMITER.search(meaning) else meaning
        for name, meaning in _NAME_DEFINITION.findall(source)
        if len(meaning) <= _LONGEST_NAME
    }
    preamble, start, body = source.partition(r"\begin{document}")
    if start:
        source = _BREAK.join([*_TITLE.findall(preamble), body.partition(r"\end{document}")[0]])
    if start and _GERMAN.search(preamble):
        source = _GERMAN_SHORTHAND.sub(lambda match: _GERMAN_LETTERS[match[1]], source)
    source = _OPTIONS.sub(r"\1", _DEFINITION.sub("", _NAME_DEFINITION.sub("", source)))
    source = _MACRO.sub(lambda macro: names.get(macro[1], macro[0]), source)
    # A dollar without its fellow would make a formula of all that follows.
    return _BREAK.join(
        _DOLLAR.sub(r"\\$", paragraph) if len(_DOLLAR.findall(paragraph)) % 2 else paragraph
        for paragraph in at_blank_lines(source)
    )


def _by_name(table: dict[str, str]) -> dict[str, str]:
    return {name: arguments for arguments, names in table.items() for name in names.split()}


_DROPPED_MACROS = _by_name(_DROPPED)
_HEADING_MACROS = _by_name({"*[{": _HEADINGS})
_TEXT_MACROS = _by_name(_LAST_ARGUMENT)


@cache
def _syntax() -> Any:
    macros = _DROPPED_MACROS | _HEADING_MACROS | _TEXT_MACROS | {"footnotetext": "[{"}
    context = latexwalker.get_default_latex_context_db()
    context.add_context_category(
        "prose",
        macros=[macrospec.MacroSpec(*entry) for entry in macros.items()],
        environments=[
            macrospec.EnvironmentSpec(*entry) for entry in _by_name(_ENVIRONMENT_ARGUMENTS).items()
        ],
        prepend=True,
    )
    return context


class _Converter(latex2text.LatexNodes2Text):  # type: ignore[misc]
    """Leaves accents, symbols and fonts to pylatexenc, and lays nothing out."""

    def __init__(self) -> None:
        super().__init__(math_mode="remove", strict_latex_spaces=True)
        self.footnotes: list[str] = []

    def group_node_to_text(self, node: Any) -> str:
        # The arguments of an unknown macro are groups side by side, and are words apart.
        source, text = node.parsing_state.s, str(super().group_node_to_text(node))
        is_further_argument = source[node.pos - 1 : node.pos] == "}" and len(text) > 2
        return f" {text}" if is_further_argument else text

    def macro_node_to_text(self, node: Any) -> str:
        name = node.macroname
        if name in _DROPPED_MACROS:
            return ""
        if name in _LOGOS:
            return str(name)
        if name in ("\\", "newline", "linebreak"):
            return " "
        if name in ("item", "par"):
            return _BREAK + self._last_argument(node).strip("[]") + " "
        if name in _HEADING_MACROS:
            return _BREAK + self._last_argument(node) + _BREAK
        if name in ("footnote", "footnotetext"):
            self.footnotes.append(self._last_argument(node))
            return ""
        if name == "texttt":  # in which two hyphens are no dash
            return self._last_argument(node).replace("\u2013", "--")
        if name in _TEXT_MACROS:
            return self._last_argument(node)
        try:
            return str(super().macro_node_to_text(node))
        except (AttributeError, IndexError, TypeError):  # It lacks an argument.
            return ""

    def environment_node_to_text(self, node: Any) -> str:
        name = node.environmentname.rstrip("*")
        if name in _DROPPED_ENVIRONMENTS.split():
            return " "
        if "tab" not in name or name == "table":
            return _BREAK + str(self.nodelist_to_text(node.nodelist)) + _BREAK
        cells = (_BREAK if _ends_cell(x) else self.node_to_text(x) for x in node.nodelist)
        return _BREAK + "".join(cells) + _BREAK

    def _last_argument(self, node: Any) -> str:
        arguments = node.nodeargd.argnlist if node.nodeargd else []
        return str(self.nodelist_to_text(arguments[-1:]))


def _ends_cell(node: Any) -> bool:
    return getattr(node, "specials_chars", "") == "&" or getattr(node, "macroname", "") == "\\"
