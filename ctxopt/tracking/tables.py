"""The tables of a study."""

from collections.abc import Callable

from ctxopt.study.recipe import Recipe
from ctxopt.study.transfer import TransferResult
from ctxopt.tracking.digest import Digest
from ctxopt.tracking.formats import Cell, Table

_ALL_ITEMS = "Scores are on all items, so the best of them are optimistic."


def answer_table(digest: Digest) -> Table:
    rows: list[list[Cell]] = [
        [
            result.target,
            str(result.recipe),
            "; ".join(result.fold_winners),
            result.held_out,
            f"{result.scored} of {result.total}",
        ]
        for result in digest.result.results
    ]
    return Table(
        "Winners",
        ["target", "recommended", "fold winners", "held out", "coverage"],
        rows,
        "Held out is the mean score of each fold's winner on the items that did not choose it.",
    )


def baseline_table(digest: Digest) -> Table:
    results = digest.result.results
    rows: list[list[Cell]] = [
        [name, *(result.baselines.get(name) for result in results)]
        for name in digest.blueprint.baselines
    ]
    if rows:
        rows.append(["the search", *(result.held_out for result in results)])
    header = ["contexts", *(result.target for result in results)]
    shown = rows if any(result.baselines for result in results) else []
    return Table("Baselines", header, shown, "All are scored on the same held-out items.")


def gain_table(digest: Digest) -> Table:
    rows: list[list[Cell]] = []
    for result in digest.result.results:
        rivals = "; ".join(result.fold_baselines)
        if result.interval:
            rows.append([result.target, rivals, result.gain, *result.interval, result.verdict])
        if fresh := result.reseeded:
            rows.append([f"{result.target}, fresh seeds", rivals, fresh.gain, *fresh.interval, ""])
    return Table(
        "Gains",
        ["target", "against", "gain", "95% from", "to", "verdict"],
        rows,
        "Each fold is set against the baseline that is best on its development items.",
    )


def cost_table(digest: Digest) -> Table:
    named = [(n, Recipe(spec)) for n, specs in digest.blueprint.baselines.items() for spec in specs]
    named += [(f"best for {r.target}", r.recipe) for r in digest.result.results]
    all_arcs = digest.trained.get(Recipe("deps-all"))
    rows: list[list[Cell]] = []
    for name, recipe in named:
        if run := digest.trained.get(recipe):
            shares = (
                [run.pairs / all_arcs.pairs, run.seconds / all_arcs.seconds] if all_arcs else []
            )
            label = recipe.contexts if name in ("bow", "posit") else name
            scores = (column(run) for column in digest.columns.values())
            rows.append([label, run.pairs, run.seconds, *shares, *scores])
    shares_header = ["pair share", "time share"] if all_arcs else []
    caption = "Pairs are those of one epoch before subsampling. "
    caption += "Shares are of deps-all. " * bool(all_arcs) + _ALL_ITEMS
    header = ["contexts", "pairs", "seconds", *shares_header, *digest.columns]
    return Table("Costs and other scores", header, rows, caption)


def bag_table(digest: Digest) -> Table:
    rows: list[list[Cell]] = [
        [bag, run.pairs, *(column(run) for column in digest.columns.values())]
        for bag, run in digest.single_bags.items()
    ]
    return Table("Each bag alone", ["bag", "pairs", *digest.columns], rows, _ALL_ITEMS)


def axis_table(digest: Digest) -> Table:
    values = [*digest.columns.values(), lambda run: run.seconds]
    rows: list[list[Cell]] = [
        [axis, str(value), *(digest.cell_mean(column, **{axis: value}) for column in values)]
        for axis, choices in digest.settings.grid.items()
        if len(choices) > 1 and digest.cells
        for value in choices
    ]
    return Table(
        "Means by parameter",
        ["parameter", "value", *digest.columns, "seconds"],
        rows,
        "Each is the mean over the grid's cells with that value, on all items.",
    )


def trial_table(digest: Digest) -> Table:
    searches = [fold.search for fold in digest.folds]
    rows: list[list[Cell]] = [
        [
            run.stage,
            run.trial.number,
            str(run.recipe),
            run.pairs,
            run.seconds,
            *(column(run) for column in digest.columns.values()),
            *(run.trial.user_attrs[search] for search in searches),
        ]
        for run in digest.course.record.runs()
    ]
    header = ["stage", "trial", "contexts", "pairs", "seconds", *digest.columns, *searches]
    return Table("Trials", header, rows, "A fold's score is on its development items.")


def result_table(digest: Digest) -> Table:
    """One row a target, with all that is known of it, for a spreadsheet."""
    baselines = list(digest.blueprint.baselines)
    header = ["study", "target", "recommended", "fold_winners", "held_out", *baselines]
    header += ["gain", "interval_low", "interval_high", "verdict", "scored", "total"]
    rows: list[list[Cell]] = [
        [
            *(digest.result.name, r.target, str(r.recipe), "; ".join(r.fold_winners), r.held_out),
            *map(r.baselines.get, baselines),
            *(r.gain, *(r.interval or (None, None)), r.verdict, r.scored, r.total),
        ]
        for r in digest.result.results
    ]
    return Table("Results", header, rows)


_SUMMARY: dict[str, Callable[[Digest], Table]] = {
    "bags": bag_table,
    "means": axis_table,
    "costs": cost_table,
    "baselines": baseline_table,
    "gains": gain_table,
    "winners": answer_table,
}
TABLES = {**_SUMMARY, "results": result_table, "trials": trial_table}


def summary_tables(digest: Digest) -> list[Table]:
    """Return the tables that have rows, from the details to the answer."""
    return [table for make in _SUMMARY.values() if (table := make(digest)).rows]


def transfer_table(result: TransferResult) -> Table:
    rows: list[list[Cell]] = [
        [name, *scores.values(), "; ".join(dict.fromkeys(result.configurations[name]))]
        for name, scores in result.scores.items()
    ]
    covered = ", ".join(f"{name} {n} of {total}" for name, (n, total) in result.coverage.items())
    header = ["contexts", *result.coverage, "SPEC"]
    return Table(
        "Transfer", header, rows, f"Coverage: {covered}. A blank has too few items to score."
    )
