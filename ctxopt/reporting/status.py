"""Says whether an unfinished study is running or paused, and how far it is."""

from typing import NamedTuple

from ctxopt.progress import duration_text
from ctxopt.reporting.sentences import study_command
from ctxopt.study.estimate import trainings_left
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.user_code.given import load_call


class Status(NamedTuple):
    """An unfinished study's state, in few words and in full."""

    is_running: bool
    short: str
    sentence: str


def study_status(snapshot: Snapshot, is_running: bool | None = None) -> Status | None:
    """Return the status, or None for a finished study. By default its running trials decide."""
    if snapshot.result is not None:
        return None
    if is_running is None:
        is_running = snapshot.running_trials > 0
    state, done = "running" if is_running else "paused", len(snapshot.trainings)
    if budget := snapshot.definition.settings.budget:
        share = snapshot.spent / budget
        how_far = f"{duration_text(snapshot.spent)} of its {duration_text(budget)} spent"
        how_far += f", and {done:,} trainings done"
    else:
        total = done + max(trainings_left(snapshot), 1)
        share, how_far = done / total, f"{done:,} of about {total:,} trainings done"
    sentence = f"This study is {state}, with {how_far}. All of its figures may change."
    if not is_running and (functions := snapshot.definition.settings.given_functions):
        sentence += f" To resume it, in Python: {load_call(snapshot.name, functions)}.run()"
    elif not is_running:
        sentence += f" To resume it: {study_command('run', snapshot.name, [])}"
    return Status(is_running, f"{state}, {min(share, 0.99):.0%} done", sentence)
