"""The plan that is printed when a study is created."""

from ctxopt.evaluation.kinds import KINDS
from ctxopt.evaluation.loading import OBJECTIVE
from ctxopt.progress import bytes_text, duration_text
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.estimate import Estimate


def plan_lines(definition: StudyDefinition, estimate: Estimate) -> list[str]:
    """Return what a study will search, and what that is expected to take."""
    space = definition.space
    corpus = f"{definition.tokens:,} tokens, {definition.words:,} different words"
    if (least := definition.settings.training.min_count) > 1:
        corpus += f" that occur {least} times or more"
    if space.needs_heads:
        corpus += f", dependency labels of the scheme {definition.settings.contexts.scheme}"
    targets = [
        f"{target.name} ({target.scored_items:,} of {target.total_items:,} items are scored)"
        if target.benchmark != OBJECTIVE
        else f"{target.name} ({target.total_items} scores from your function)"
        for target in definition.targets
    ]
    kinds = dict.fromkeys(part.split.kind for target in definition.targets for part in target.parts)
    workers = "1 worker" if estimate.workers == 1 else f"{estimate.workers} workers"
    work = f"about {estimate.trials:,} trainings"
    search = f"{space.sampler_name} search over {', '.join(space.choices)}"
    if space.blends:
        search = "for the best blend, or combination, of several kinds of model"
        work = f"{len(space.blends.models)} models and their blends"
    expected = (
        f"{work} in {duration_text(estimate.seconds)} on {workers}, "
        f"and {bytes_text(estimate.disk_bytes)} more on disk"
    )
    budget = definition.settings.budget
    if budget and estimate.seconds > budget:
        expected += f". The budget of {duration_text(budget)} ends it sooner"
    elif budget:
        expected += f". The budget is {duration_text(budget)}"
    memory = (
        f"up to {bytes_text(estimate.peak_bytes)} in one process, some of it shared. Each worker "
        f"process needs {bytes_text(estimate.worker_bytes)} of its own"
    )
    return [
        f"Study      {definition.settings.name}",
        f"Corpus     {corpus}",
        f"Search     {search}",
        f"Targets    {', '.join(targets)}",
        *(f"Item       {KINDS[kind].item_meaning}" for kind in kinds),
        *(f"Score      {KINDS[kind].score_meaning}" for kind in kinds),
        f"Baselines  {', '.join(definition.baselines) or 'none'}",
        f"Expect     {expected}",
        f"Memory     {memory}",
        *(f"Note       {note}" for note in definition.notes),
    ]
