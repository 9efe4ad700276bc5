"""The tables of a study. An empty cell is a score that is undefined, or not known yet."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from ctxopt.errors import unknown
from ctxopt.evaluation.comparison import SubsetComparison
from ctxopt.reporting.answer_sentences import (
    ALL_ITEMS,
    SAME_ITEMS,
    other_baselines,
    short_name,
    step_name,
)
from ctxopt.reporting.formats import Cell, Table
from ctxopt.reporting.summary import Summary
from ctxopt.study.procedures import verdict
from ctxopt.study.results import BELOW_BASELINE, GAIN_SHOWN, NO_GAIN_SHOWN
from ctxopt.study.storage.trial_result import TrialResult
from ctxopt.study.transfer import TransferResult

_NOT_HELD_OUT = "Scores are on all items, so the best of them is probably a little too high."
_BETTER = {GAIN_SHOWN: "A", NO_GAIN_SHOWN: "unclear", BELOW_BASELINE: "B"}


def _score_header(summary: Summary) -> list[str]:
    return [column.name for column in summary.columns]


def _score_cells(summary: Summary, trial: TrialResult) -> list[Cell]:
    return [trial.score(column) for column in summary.columns]


def answer_table(summary: Summary) -> Table:
    """Return what to use for each target."""
    rows: list[list[Cell]] = []
    for result in summary.result.results:
        if answer := result.answer:
            covered = "" if answer.covered is None else f"{answer.covered} of {result.total}"
            rows.append(
                [
                    result.target,
                    short_name(answer.configuration),
                    answer.source,
                    answer.held_out,
                    covered,
                ]
            )
    note = "Each is the best of the search and the baselines that can be exported."
    if summary.definition.space.blends_models:
        note += " The default blend stays unless another leads by more than chance explains."
    return Table(
        "Answers" if summary.result.finished else "Provisional answers",
        ["target", "use", "from", "held out", "covers"],
        rows,
        note,
    )


def versus_table(summary: Summary) -> Table:
    """Return the answer's gain over each other baseline."""
    rows: list[list[Cell]] = []
    for result in summary.result.results:
        if answer := result.answer:
            for name, versus in other_baselines(answer).items():
                rows.append([result.target, name, versus.gain, *versus.interval, versus.verdict])
    header = ["target", "baseline", "gain", "95% from", "to", "verdict"]
    return Table("The answer against each baseline", header, rows, "Gains are on held-out items.")


def winner_table(summary: Summary) -> Table:
    """Return the best that the search found for each target, which need not be the answer."""
    rows: list[list[Cell]] = [
        [
            result.target,
            short_name(result.search_best or ""),
            "; ".join(map(short_name, result.fold_winners)),
            result.held_out,
            f"{result.scored} of {result.total}" if target.has_words else "",
        ]
        for target, result in zip(summary.definition.targets, summary.result.results, strict=True)
    ]
    caption = (
        "A baseline may beat these. Held out is the mean score of each half's choice on the other "
        "half, and so it is lower than the best trial's score."
    )
    if summary.definition.space.blends_models:
        caption += " A blend near the default is preferred to one that scores only a little more."
    return Table(
        "The search's choice",
        ["target", "chosen by all items", "chosen by each half", "held out", "coverage"],
        rows,
        caption,
    )


def baseline_table(summary: Summary) -> Table:
    """Return the held-out score of each baseline, and of the search."""
    results = summary.result.results
    rows: list[list[Cell]] = []
    if any(result.baselines for result in results):
        for name in summary.definition.baselines:
            rows.append([name, *(result.baselines.get(name) for result in results)])
        rows.append(["the search", *(result.held_out for result in results)])
    header = ["contexts", *(result.target for result in results)]
    return Table("Baselines", header, rows, SAME_ITEMS)


def gain_table(summary: Summary) -> Table:
    """Return the search's gain over the best baseline, with its interval."""
    rows: list[list[Cell]] = []
    for result in summary.result.results:
        rivals = "; ".join(dict.fromkeys(result.fold_baselines))
        if result.interval:
            figures = [result.comparator, result.gain, *result.interval]
            rows.append([result.target, rivals, *figures, result.verdict])
        if fresh := result.reseeded:
            figures = [fresh.held_out - fresh.gain, fresh.gain, *fresh.interval]
            rows.append([f"{result.target}, fresh seeds", rivals, *figures, ""])
    return Table(
        "Gains of the search",
        ["target", "against", "its score", "gain", "95% from", "to", "verdict"],
        rows,
        "Each fold is set against the baseline that is best on its development items.",
    )


def cost_table(summary: Summary) -> Table:
    """Return the pairs, time and scores of the baselines and the winners."""
    labelled = []
    for name, configurations in summary.definition.baselines.items():
        for configuration in configurations:
            contexts = configuration.contexts_text
            label = contexts if contexts.startswith(f"{name}:") else name  # bow:2 for bow
            labelled.append((label, configuration.text))
    for result in summary.result.results:
        target = "" if result.target == ALL_ITEMS else f" for {result.target}"
        labelled.append((f"search's best{target}", result.search_best or ""))

    all_arcs = summary.trial_by_text.get("deps-all")
    header = ["contexts", "pairs", "seconds"]
    caption = "Pairs are the training pairs of one epoch, before subsampling. "
    if summary.definition.settings.pretrained:
        caption += "Seconds are those of training, without running a pretrained model. "
    if all_arcs:
        header += ["pair share", "time share"]
        caption += "Shares are multiples of those of deps-all. "
    rows = []
    for label, text in labelled:
        if trial := summary.trial_by_text.get(text):
            pairs, seconds = trial.measurement.pairs, trial.measurement.seconds
            row: list[Cell] = [label, pairs, seconds]
            if all_arcs:
                row += [pairs / all_arcs.measurement.pairs, seconds / all_arcs.measurement.seconds]
            rows.append(row + _score_cells(summary, trial))
    header += _score_header(summary)
    return Table("Costs and other scores", header, rows, caption + _NOT_HELD_OUT)


def bag_table(summary: Summary) -> Table:
    """Return the scores of each bag alone, as in Table 1 of the bag paper."""
    rows: list[list[Cell]] = []
    if "bags" in summary.definition.space.tables:
        for bag, trial in summary.single_bags.items():
            rows.append([bag, trial.measurement.pairs, *_score_cells(summary, trial)])
    return Table("Each bag alone", ["bag", "pairs", *_score_header(summary)], rows, _NOT_HELD_OUT)


def model_table(summary: Summary) -> Table:
    """Return each model that could be blended, with its share of each target's answer."""
    settings = summary.definition.settings
    answers = {
        _share_header(summary, result.target): settings.configuration(answer.configuration)
        for result in summary.result.results
        if (answer := result.answer)
    }
    rows: list[list[Cell]] = []
    blends = summary.definition.space.blends
    alone = {name: blends.alone(name) for name in blends.models} if blends else {}
    for name, configuration in alone.items():
        model = configuration.ingredient
        for trial in summary.snapshot.trials_of([configuration]):
            shares = [answer.shares.get(model) for answer in answers.values()]
            scores = _score_cells(summary, trial)
            rows.append([name, trial.measurement.seconds, *scores, *shares, model.text])
    header = ["model", "seconds", *_score_header(summary), *answers, "configuration"]
    return Table("Each model alone", header, rows, _NOT_HELD_OUT)


def _share_header(summary: Summary, target: str) -> str:
    return "share of the answer" + (f" for {target}" if len(summary.result.results) > 1 else "")


def step_table(summary: Summary) -> Table:
    """Return the steps from a baseline to each answer."""
    rows: list[list[Cell]] = [
        [result.target, step_name(step.name), step.held_out, step.gain if number else None]
        for result in summary.result.results
        if result.answer
        for number, step in enumerate(result.answer.steps)
    ]
    blends = summary.definition.space.blends
    caption = blends.steps_meaning if blends else ""
    return Table("Where the gain came from", ["target", "step", "held out", "gain"], rows, caption)


def mean_table(summary: Summary) -> Table:
    """Return the mean scores for each value of each parameter of a grid."""
    space = summary.definition.space
    values: list[Callable[[TrialResult], float | None]] = [
        *(partial(TrialResult.score, target=column) for column in summary.columns),
        lambda trial: trial.measurement.seconds,
    ]
    rows: list[list[Cell]] = []
    if "means" in space.tables and summary.cells:
        varied = {axis: choices for axis, choices in space.choices.items() if len(choices) > 1}
        for axis, choices in varied.items():
            for choice in choices:
                means = [summary.cell_mean(value, **{axis: choice}) for value in values]
                rows.append([axis, str(choice), *means])
    return Table(
        "Means by parameter",
        ["parameter", "value", *_score_header(summary), "seconds"],
        rows,
        "Each is the mean over the grid's cells with that value and a score, on all items.",
    )


def trial_table(summary: Summary) -> Table:
    """Return a row for every trial."""
    searches = summary.definition.search_names
    rows: list[list[Cell]] = [
        [
            trial.stage,
            trial.number,
            trial.configuration.text,
            trial.measurement.pairs,
            trial.measurement.seconds,
            *_score_cells(summary, trial),
            *(trial.development_score(search) for search in searches),
        ]
        for trial in summary.snapshot.trials
    ]
    header = ["stage", "trial", "contexts", "pairs", "seconds", *_score_header(summary), *searches]
    return Table("Trials", header, rows, "A fold's score is on its development items.")


def result_table(summary: Summary) -> Table:
    """Return one row a target, with all that is known of it, for a spreadsheet."""
    baselines = list(summary.definition.baselines)
    header = ["study", "target", "search_best", "fold_winners", "held_out", *baselines]
    header += ["gain", "interval_low", "interval_high", "verdict", "scored", "total"]
    header += ["comparator", "answer", "answer_source", "answer_held_out", "answer_covered"]
    rows = []
    for result in summary.result.results:
        low, high = result.interval or (None, None)
        row: list[Cell] = [summary.result.name, result.target, result.search_best or ""]
        row += ["; ".join(result.fold_winners), result.held_out]
        row += [result.baselines.get(name) for name in baselines]
        row += [result.gain, low, high, result.verdict, result.scored, result.total]
        row.append(result.comparator)
        if answer := result.answer:
            row += [answer.configuration, answer.source, answer.held_out, answer.covered]
        rows.append(row + [None] * (len(header) - len(row)))
    return Table("Results", header, rows)


_SUMMARY_TABLES: dict[str, Callable[[Summary], Table]] = {
    "bags": bag_table,
    "means": mean_table,
    "models": model_table,
    "costs": cost_table,
    "baselines": baseline_table,
    "gains": gain_table,
    "winners": winner_table,
    "steps": step_table,
    "versus": versus_table,
    "answers": answer_table,
}
TABLES = {**_SUMMARY_TABLES, "results": result_table, "trials": trial_table}


def named_table(summary: Summary, name: str) -> Table:
    """Return one of TABLES."""
    if name not in TABLES:
        raise unknown("table", name, TABLES)
    return TABLES[name](summary)


def summary_tables(summary: Summary, leave_out: Collection[str] = ()) -> list[Table]:
    """Return the tables and columns that are filled, from the details to the answers."""
    tables = [make(summary) for name, make in _SUMMARY_TABLES.items() if name not in leave_out]
    return [table.without_empty_columns() for table in tables if table.rows]


def transfer_table(result: TransferResult) -> Table:
    """Return the scores of a transfer."""
    rows: list[list[Cell]] = [
        [
            name,
            *scores.values(),
            "; ".join(map(short_name, dict.fromkeys(result.configurations[name]))),
        ]
        for name, scores in result.scores.items()
    ]
    covered = ", ".join(f"{name} {n} of {total}" for name, (n, total) in result.coverage.items())
    header = ["contexts", *result.coverage, "configuration"]
    caption = f"Coverage: {covered}. A blank has too few items to score."
    return Table("Transfer", header, rows, caption)


def comparison_table(a: str, b: str, comparisons: Sequence[SubsetComparison]) -> Table:
    """Return two sets of vectors side by side."""
    rows: list[list[Cell]] = []
    for each in comparisons:
        low, high = each.interval or (None, None)
        better = _BETTER[verdict([each.interval])] if each.interval else ""
        row: list[Cell] = [each.benchmark, each.subset, *each.scores, each.difference, low, high]
        rows.append([*row, better, each.items, *each.covered, each.total])
    header = ["benchmark", "subset", "A", "B", "A − B", "95% from", "to", "better"]
    header += ["items", "A covers", "B covers", "of"]
    return Table(
        f"A is {a}, and B is {b}",
        header,
        rows,
        "Scores are on the items that both have vectors for.",
    )
