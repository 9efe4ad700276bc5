"""Chooses what `study show --latex` and `Study.latex` give."""

from collections.abc import Mapping

from ctxopt.errors import CtxoptError
from ctxopt.reporting.formats import as_latex
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.systems import system_table
from ctxopt.reporting.tables import named_table, summary_tables


def study_latex(
    summary: Summary, table: str | None, against: str | None, names: Mapping[str, str] | None = None
) -> str:
    """Return the table of systems, or else a named table, or `all` those of `study show`."""
    if table is None:
        return system_table(summary, against, names).latex()
    if against or names:
        raise CtxoptError("--against and names go with the table of systems. Leave out --table.")
    tables = summary_tables(summary) if table == "all" else [named_table(summary, table)]
    return "\n".join(map(as_latex, tables))
