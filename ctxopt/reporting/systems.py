"""A study's table for a paper: each baseline and the search, on each target."""

from collections.abc import Mapping, Sequence

from ctxopt.errors import CtxoptError, unknown
from ctxopt.evaluation.target import Target
from ctxopt.ingredients.pretrained import Pretrained, WholeSource
from ctxopt.reporting.answer_sentences import lacks_words, short_name
from ctxopt.reporting.formats import listed
from ctxopt.reporting.score_table import (
    Entry,
    Row,
    ScoreTable,
    mark_of,
    marks_sentences,
    measures_of,
)
from ctxopt.reporting.sentences import caveats
from ctxopt.reporting.summary import Summary
from ctxopt.search_space.candidates import CORPUS_ONLY
from ctxopt.search_space.space import POOL_ALL
from ctxopt.study.answer import baseline_choices
from ctxopt.study.procedures import HeldOutScorer, one_each
from ctxopt.study.results import SEARCH_SOURCE

_HELD_OUT = {
    "drawn": "The items are split in halves: each half chooses a configuration, the other scores "
    "it, and the two scores are averaged.",
    "given": "Configurations are chosen on the development file and scored on the test file.",
}


def system_table(
    summary: Summary, against: str | None = None, names: Mapping[str, str] | None = None
) -> ScoreTable:
    """Return the table. Marks are against one system, by default each target's answer."""
    targets, names = summary.definition.targets, names or {}
    labels = {name: _label(summary, name) for name in summary.definition.baselines}
    labels[SEARCH_SOURCE] = "search"
    # A system goes by its baseline's name, and by its label.
    systems = {label: name for name, label in labels.items()} | {name: name for name in labels}
    known = [*systems, *(name for target in targets for name in (target.name, _heading(target)))]
    for name in names.keys() - known:
        raise unknown("system or target", name, dict.fromkeys(known), "names")
    if against is not None and against not in systems:
        raise unknown("system", against, labels.values(), f"the study {summary.result.name!r}")
    reference = systems[against] if against else None
    labels |= {systems[old]: new for old, new in names.items() if old in systems}

    if not has_scores(summary):
        raise CtxoptError(f"The study {summary.result.name!r} has no scores yet. Run it first.")
    columns = [_entries(summary, target, reference) for target in targets]
    if reference and not any(reference in column for column in columns):
        raise CtxoptError(f"{against} has no score in this study, so nothing is set against it.")
    rows = [
        Row(label, [column.get(name) for column in columns])
        for name, label in labels.items()
        if any(name in column for column in columns)
    ]
    headings = [
        names.get(each.name) or names.get(_heading(each), _heading(each)) for each in targets
    ]
    caption = _caption(summary, headings, rows, labels, reference)
    return ScoreTable(summary.result.name, headings, rows, caption)


def has_scores(summary: Summary) -> bool:
    """Return whether the search or any baseline has a score for the table."""
    return any(
        result.search_best
        or any(score is not None for score in result.baselines.values())
        or (result.answer and result.answer.source != SEARCH_SOURCE)
        for result in summary.result.results
    )


def _entries(summary: Summary, target: Target, reference: str | None) -> dict[str, Entry]:
    """Return a target's column, by system."""
    result, snapshot = summary.result_for(target), summary.snapshot
    answer = result.answer.source if result.answer else None
    chosen = baseline_choices(snapshot, target)
    if not target.holds_out:
        if result.search_best:
            chosen[SEARCH_SOURCE] = [summary.trial_by_text[result.search_best]]
        return {
            name: Entry(score, is_bold=name == answer)
            for name, trials in chosen.items()
            if (score := trials[0].score(target)) is not None
        }

    winners = [search.winner for search in snapshot.searches_of(target)]
    if all(winners):
        chosen[SEARCH_SOURCE] = list(filter(None, winners))
    scorer = HeldOutScorer(target, summary.definition.settings.seed)
    rival = chosen.get(reference or answer or "")
    entries = {}
    for name, score in (result.baselines | {SEARCH_SOURCE: result.held_out}).items():
        if score is None:
            continue
        ours = one_each(chosen.get(name, ()))  # none, if its trials were deleted from Optuna
        versus = scorer.compare(ours, one_each(rival)) if rival else None
        mark = mark_of(versus.interval if versus else None)
        entries[name] = Entry(score, scorer.interval(ours), mark, name == answer)
    return entries


def _label(summary: Summary, baseline: str) -> str:
    """Return a baseline's name for a reader who does not know ctxopt."""
    definition = summary.definition
    plain = {POOL_ALL: "all pooled bags", CORPUS_ONLY: "default blend, corpus only"}
    if baseline == definition.space.default_blend_name():
        return "default blend"
    if baseline in plain or len(definition.baselines[baseline]) != 1:
        return plain.get(baseline, baseline)
    (configuration,) = definition.baselines[baseline]
    source = configuration.ingredients[0]
    if len(configuration.ingredients) == 1 and isinstance(source, Pretrained):
        name = source.source_name.rstrip("/").rpartition("/")[2]
        own = "".join(f" {part}" for part in baseline.split() if "=" in part)  # such as layers=last
        return name + own if isinstance(source, WholeSource) else f"{name} word table{own}"
    contexts = configuration.contexts_text
    return contexts if contexts.startswith(f"{baseline}:") else baseline  # bow:2 for bow


def _heading(target: Target) -> str:
    return target.benchmark if target.name == "all" else target.name


def _caption(
    summary: Summary,
    headings: Sequence[str],
    rows: Sequence[Row],
    labels: Mapping[str, str],
    reference: str | None,
) -> str:
    definition, result = summary.definition, summary.result
    targets = dict(zip(headings, definition.targets, strict=True))
    splits = {split.name: split for target in targets.values() for split, _ in target.parts}
    measures = measures_of(split.kind for split in splits.values())
    sizes = ", ".join(_size(heading, target) for heading, target in targets.items())
    if [target.name for target in targets.values()] != ["all"]:
        sizes = f"{listed(list(splits))}: {sizes}"
    sentences = [
        "" if result.finished else "Provisional: the study has not finished.",
        f"{measures} on {sizes}.",
        f"The corpus has {definition.tokens:,} tokens.",
        *dict.fromkeys(_HELD_OUT.get(target.split_method, "") for target in targets.values()),
    ]
    if seen := [heading for heading, target in targets.items() if not target.holds_out]:
        sentences.append(f"Nothing was held out for {listed(seen)}, which inflates scores.")
    if choices := [
        short_name(each.search_best) + (f" for {heading}" if len(headings) > 1 else "")
        for heading, each in zip(headings, result.results, strict=True)
        if each.search_best
    ]:
        sentences.append(f"On all items, the search chooses {listed(choices)}.")
    entries = [entry for row in rows for entry in row.entries]
    if any(entry and entry.is_bold for entry in entries):
        bias = ", whose score is biased slightly upwards by that choice" if caveats(result) else ""
        sentences.append(f"Bold marks the recommended system{bias}.")
        sentences += _exceptions_to_bold(summary, labels)
    if any(entry and entry.interval for entry in entries):
        rival = labels[reference] if reference else "the system in bold"
        sentences += ["Brackets give 95% intervals.", marks_sentences(rival)]
    if unscored := [label for label in labels.values() if all(row.name != label for row in rows)]:
        sentences.append(f"There is no score for {listed(unscored)}.")
    if None in entries:
        sentences.append("A dash is a score that is missing or undefined.")
    return " ".join(filter(None, sentences))


def _exceptions_to_bold(summary: Summary, labels: Mapping[str, str]) -> list[str]:
    """Return why a system that is not in bold can have the highest score."""
    answers = [result.answer for result in summary.result.results if result.answer]
    sparse = dict.fromkeys(
        labels[name]
        for answer in answers
        for name, versus in answer.versus.items()
        if lacks_words(versus, answer) and all(name != each.source for each in answers)
    )
    sentences = []
    if sparse:
        sentences.append(
            f"Items without a vector get a neutral score, and a system with many of them "
            f"({listed(list(sparse))}) is passed over."
        )
    if summary.definition.space.blends_models:
        sentences.append("The default blend is preferred when scores are close.")
    if any(name.startswith(WholeSource.prefix) for name in labels):
        sentences.append("Only systems with static word vectors can be in bold.")
    return sentences


def _size(heading: str, target: Target) -> str:
    scored, total = target.scored_items, target.total_items
    items = f"{total:,}" if scored == total else f"{scored:,} of {total:,}"
    return heading if total == 1 else f"{heading} ({items} items)"
