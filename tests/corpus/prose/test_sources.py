"""XML, reST and LaTeX give their prose, with each sentence whole."""

import pytest

from ctxopt.corpus.prose import Unreadable
from document_files import documents, paragraphs

XML = {
    "TEI": (
        """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>Ausgabe</title></teiHeader>
        <text><head>Der Bach</head><p>Das <choice><sic>Waser</sic><corr>Wasser</corr></choice><note
        >Im Mai.</note> rau<lb break="no"/>schte<pb/><fw>Seite 2</fw>un-
        <lb/>ter <del>dem</del><add>der</add> <hi>Brü</hi>cke.</p>
        <lg><l>Es fließt</l><l>davon.</l></lg>
        <s><w>Er</w><w>ruht</w><pc>.</pc></s></text></TEI>""",
        [
            *["Der Bach", "Das Wasser rauschte unter der Brücke.", "Es fließt davon."],
            *["Er ruht.", "Im Mai."],
        ],
    ),
    "JATS": (
        """<article><front><journal-meta><issn>x1</issn></journal-meta><article-meta>
        <article-id>PMC1</article-id><title-group><article-title>Moss</article-title></title-group>
        <abstract><p>It holds H<sub>2</sub>O<xref ref-type="bibr">4</xref>.</p></abstract>
        </article-meta></front><back><ref-list><ref>A book</ref></ref-list></back></article>""",
        ["Moss", "It holds H2O."],
    ),
    "DocBook": (
        """<!DOCTYPE book SYSTEM "book.dtd" [<!ENTITY app "Kiln">]><book><para>&app; and &oven; run
        <keycombo><keycap>Alt</keycap><keycap>F</keycap></keycombo> caf&eacute;s<indexterm>
        <primary>cafe</primary></indexterm>.</para><screen>$ kiln</screen></book>""",
        ["Kiln and oven run Alt F cafés."],
    ),
    "a feed": (
        """<rss><item><title>Frost</title><link>http://example.org/a</link><date>2020-01-02</date>
        <description><![CDATA[<p>It came <b>early</b> this&nbsp;year.</p>]]></description>
        </item></rss>""",
        ["Frost", "It came early this year."],
    ),
}
RST = """\
:orphan:

.. _top:

Looms
=====

.. toctree::
   :maxdepth: 2

   other

.. |tool| replace:: shuttle

The |tool| calls :func:`~loom.weave`, :ref:`a guide <top>` and ``--fast`` [1]_ at
`home <http://example.org>`_::

    weave()

.. py:function:: weave(warp,
                       weft)
   :noindex:

   It makes *cloth*.

   :param warp: The long threads.

   .. versionchanged:: 2.1 It is
      quicker.

.. note:: Keep it
   oiled.

.. code-block:: python
   :caption: x

   print(1)

.. list-table::
   :widths: 1 1

   * - Wolle
     - Лён

.. a comment

.. [1] Or slow.
"""
LATEX = r"""\documentclass{article}
\usepackage[latin1]{inputenc}\usepackage[ngerman]{babel}
\newcommand{\ort}{\textsc{Ulm}}\title{Die Mühle}\author{Wir}
\begin{document}\maketitle
\section*{R\"ader}\label{s:r}
In \ort{} dreht % ein Kommentar
sich das \emph{gro\ss e} Rad\footnote{Aus Holz.} zu 50\,\% f"ur
$x^2$ uns~\cite[S.~3]{quelle}. Nimm \verb|--a_b{| und \texttt{--schnell}.
\begin{equation} a = b \end{equation}
\begin{lstlisting}
if (a) { $
\end{lstlisting}
\begin{itemize}[noitemsep] \item Mehl \item \href{http://example.org/a%20b}{Kleie} \end{itemize}
\begin{figure}[ht]\includegraphics[width=2cm]{rad.png}\caption[kurz]{Das Rad}\end{figure}
\begin{tabular}{l|r} Korn & \textcolor{red}{Sack} \\ \hline \paar[a=1]{Stein}{Welle} \end{tabular}
\end{document} Rest
"""


@pytest.mark.parametrize("case", XML)
def test_xml(case):
    source, expected = XML[case]
    assert paragraphs("a.xml", source) == expected


@pytest.mark.parametrize("encoding", ["Shift_JIS", "UTF-16"])
def test_xml_is_read_in_the_encoding_that_it_declares(encoding):
    source = f'<?xml version="1.0" encoding="{encoding}"?><本><文>川の水は冷たい。</文></本>'
    assert paragraphs("a", source.encode(encoding), "cp1252") == ["川の水は冷たい。"]


def test_xml_of_settings_has_no_prose():
    assert documents("a.xml", "<project><name>kiln</name><scope>test</scope></project>") == []


@pytest.mark.parametrize(
    ("source", "reason"),
    [("<mediawiki><page>", "WikiExtractor"), ("<a><p>Cut off", r"damaged \(line 1")],
)
def test_xml_that_is_not_read_says_why(source, reason):
    with pytest.raises(Unreadable, match=reason):
        documents("a.xml", source)


def test_rst_with_sphinxs_roles_and_directives():
    assert paragraphs("a.rst.txt", RST) == [
        *["Looms", "The shuttle calls weave, a guide and --fast at home:", "It makes cloth."],
        *["The long threads.", "It is quicker.", "Keep it oiled.", "Wolle", "Лён", "Or slow."],
    ]


def test_rst_keeps_a_very_long_line():
    assert paragraphs("a.rst", "wool " * 3000) == [" ".join(["wool"] * 3000)]


def test_latex():
    assert paragraphs("a.tex", LATEX.encode("latin-1")) == [
        *["Die Mühle", "Räder"],
        "In Ulm dreht sich das große Rad zu 50 % für uns. Nimm --a_b{ und --schnell.",
        *["Mehl", "Kleie", "Das Rad", "Korn", "Sack", "Stein Welle", "Aus Holz."],
    ]


def test_a_chapter_of_latex_needs_no_preamble():
    source = "\\chapter{L'\\'et\\'e}\nLe bl\\'e m\\^urit.%\n\nOn le coupe (\\ref{a})."
    assert paragraphs("a.tex", source) == ["L'été", "Le blé mûrit.", "On le coupe."]


def test_latex_loses_no_text_to_a_stray_dollar_or_an_abbreviated_environment():
    source = r"""\let\ifdraft\iffalse \def\be{\begin{equation}} \def\ee{\end{equation}}
    \begin{document} It costs 5$ now.

    We know \be x = y \ee by heart. \end{document}"""
    assert paragraphs("a.tex", source) == ["It costs 5$ now.", "We know by heart."]
