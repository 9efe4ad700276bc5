"""Reads the prose of Markdown, with the extensions of GitHub, MDX, MyST and site generators."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from ctxopt.corpus.prose.decoding import decode
from ctxopt.corpus.prose.html import html_paragraphs, parse_html
from ctxopt.corpus.prose.paragraphs import as_document
from ctxopt.corpus.prose.refusals import MAX_SOURCE_BYTES, check_markup_size, too_deep

_MAX_NESTING = 100
_FRONT_MATTER = re.compile(
    r"""\A\s*(?:---[ \t]*\n(?=\s*["']?[\w -]+["']?:|\#|---)(?:.*\n)*?(?:---|\.\.\.)
    |\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+)[ \t]*$""",
    re.MULTILINE | re.VERBOSE,
)
_MDX_STATEMENT = re.compile(
    r"""^(?:import\s+(?:[\w*, ]*(?:\{[^{}]{0,2000}\})?\s*from\s+)?["'].*
    |export\ (?:const|default|function|let)\ .*(?:\n(?![ \t]*(?:```|~~~)).+)*)$""",
    re.MULTILINE | re.VERBOSE,
)
_COMPONENT = re.compile(
    r"""</?[A-Z][a-z][\w.]*(?:\s(?:[^<>{}"]|"[^"]{0,500}"|\{(?:[^{}]|\{[^{}]*+\})*+\}){0,500}+)?/?>"""
)
_COMPONENT_LINE = re.compile(rf"^[ \t]*{_COMPONENT.pattern}[ \t]*$", re.MULTILINE)
# Lines that only open or close a box, tab or template's block, or name an anchor.
_MARKER_LINE = re.compile(
    r"""^[ \t]*(?::::+.*|===\ ".*"|\{[{%].*[%}]\}|\([\w:.-]+\)=|\[\[?_?TOC_?\]\]?
    |\{:.*\})[ \t]*$""",
    re.MULTILINE | re.VERBOSE,
)
_TEMPLATE_CODE = re.compile(
    r"^[ \t]*\{[{%][<% -]*(?:highlight|codeblock)\b.*\n(?:.*\n){0,500}?"
    r"[ \t]*\{[{%][<% -]*(?:/|end)(?:highlight|codeblock)\b.*",
    re.MULTILINE,
)
# Templates' tags, MDX's comments, attributes, and the marks of alerts and tasks.
_MARKER = re.compile(
    r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|\{/\*[^{}]*\*/\}|\{:? ?[#.][A-Za-z][^{}]*\}"
    r"|^\[(?:![A-Za-z]+|[ xX])\][+-]?|\[\^[^\[\]\s]+\]|!\[\[[^\[\]]*\]\]"
)
_NAME_IN_BRACES = re.compile(r"\{(\w[\w.|\[\]]*)\}")  # a type in JSDoc, or a value in MDX
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]")
# A link whose address is defined in another file, or by the site's generator.
_UNRESOLVED_LINK = re.compile(r"(?<![\w\]])\[([^\[\]]+)\]\[[^\[\]]*\]")
_ROLE_TARGET = re.compile(r"(?<=\S) <[^<>]+>$")
_PROSE_DIRECTIVE = re.compile(
    r"\{(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning)\}"
)
_DIRECTIVE_OPTIONS = re.compile(r"\A(?::[\w-]+:.*\n)+")
# In a sentence, such a tag is being talked about. A parser of HTML would hide all that follows.
_UNCLOSED_TAG = re.compile(
    r"<(?:script|style|title|textarea|iframe|xmp|plaintext|noscript|template|select|object|pre"
    r"|button|dialog|video|audio|canvas|svg|math|map|nav)>",
    re.IGNORECASE,
)


def read(data: bytes, encoding: str) -> list[str]:
    """Return the prose of a Markdown file."""
    return [markdown_prose(decode(data, encoding))]


def markdown_prose(text: str) -> str:
    """Return Markdown's paragraphs, each on a line."""
    check_markup_size(len(text), MAX_SOURCE_BYTES)
    return as_document(html_paragraphs(parse_html(_as_html(_FRONT_MATTER.sub("", text, 1)))))


def _as_html(text: str) -> str:
    text, components = _COMPONENT_LINE.subn("", _MDX_STATEMENT.sub("", text))
    # What is indented under a component or a tab is prose, and no code.
    parser = _parser(has_indented_code=not components and '\n=== "' not in f"\n{text}")
    environment: dict[str, object] = {}
    tokens = parser.parse(_MARKER_LINE.sub("", _TEMPLATE_CODE.sub("", text)), environment)
    for token in tokens:
        if token.level >= _MAX_NESTING - 1:  # The parser drops what is deeper.
            raise too_deep()
        if token.type == "fence" and _PROSE_DIRECTIVE.match(token.info):
            token.type = "html_block"
            token.content = _as_html(_DIRECTIVE_OPTIONS.sub("", token.content))
        elif token.type == "html_block":
            token.content = f"{_MARKER.sub('', token.content)}<p></p>"
        for child in token.children or ():
            _clean(child, token.content)
    return str(parser.renderer.render(tokens, parser.options, environment))


def _clean(token: Token, paragraph: str) -> None:
    """Remove from a piece of a paragraph the syntax that the parser does not know."""
    if token.type == "text":
        text = _MARKER.sub("", _COMPONENT.sub("", token.content))
        text = _NAME_IN_BRACES.sub(lambda name: name[1].replace("|", " ").replace("[]", ""), text)
        token.content = _UNRESOLVED_LINK.sub(r"\1", _WIKI_LINK.sub(r"\1", text))
    elif token.type == "myst_role":
        is_math = token.meta["name"] == "math"
        token.type, token.content = "text", "" if is_math else _ROLE_TARGET.sub("", token.content)
    elif token.type == "html_inline" and _UNCLOSED_TAG.fullmatch(token.content):
        token.type = token.type if f"</{token.content[1:]}" in paragraph else "text"


@cache
def _parser(has_indented_code: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
    parser.enable(["table", "strikethrough"])
    if not has_indented_code:
        parser.disable("code")
    for plugin in (admon_plugin, amsmath_plugin, deflist_plugin, myst_role_plugin):
        parser.use(plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    # These options keep "$5 or $6" from being a formula.
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    for rule in ("footnote_ref", "footnote_reference_open", "footnote_reference_close"):
        parser.add_render_rule(rule, lambda *_: "")
    return parser
