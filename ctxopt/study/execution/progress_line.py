"""The line that shows how far a running study is."""

import math
from statistics import mean

from ctxopt.progress import duration_text
from ctxopt.search_space.candidates import REFERENCE
from ctxopt.study.estimate import trainings_left
from ctxopt.study.procedures import HeldOutScorer, one_each
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.trial_result import TrialResult

_RECENT_TRIALS = 10  # whose times predict the rest


def trainings_line(snapshot: Snapshot, workers: int) -> tuple[str, float]:
    """Return a line with the time left, and the share of the study that is done."""
    done, left = snapshot.trainings, trainings_left(snapshot)
    line = f"{len(done)} trainings done"
    if done:
        recent = sorted(done, key=lambda trial: trial.ended)[-_RECENT_TRIALS:]
        seconds = math.ceil(left / workers) * mean(trial.measurement.seconds for trial in recent)
        line += f", about {left} to go in {duration_text(seconds)}"
    return line, len(done) / max(len(done) + left, 1)


def scores_line(snapshot: Snapshot) -> str:
    """Return a line with the first target's best score so far, beside a baseline's."""
    blends = snapshot.definition.space.blends
    line = f"{len(snapshot.trainings)} trainings done"
    if blends:
        made = {each for trial in snapshot.trainings for each in trial.configuration.ingredients}
        models = set(blends.models.values())
        line = f"{len(made & models)} of {len(models)} models trained"
    target = snapshot.definition.targets[0]
    scorer = HeldOutScorer(target, snapshot.definition.settings.seed)

    def score(by_fold: list[TrialResult]) -> float | None:
        return scorer.score(one_each(by_fold)) if target.holds_out else by_fold[0].score(target)

    searches = snapshot.searches_of(target)
    baseline = blends.single_baselines[0] if blends else REFERENCE
    reference = snapshot.trials_of(snapshot.definition.baselines.get(baseline, []))
    rows = {
        "best so far": [search.winner for search in searches if search.winner],
        baseline: reference * len(searches),
    }
    for name, by_fold in rows.items():
        if len(by_fold) == len(searches) and (found := score(by_fold)) is not None:
            line += f", {name} {found:.3f}"
    return line
