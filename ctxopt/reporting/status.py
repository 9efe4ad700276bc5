"""Says whether an unfinished study is running or paused, and how far it is."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxopt.progress import duration_text
from ctxopt.reporting.sentences import study_command
from ctxopt.study.estimate import trainings_left
from ctxopt.study.storage.presence import RunState
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.user_code.given import load_call


class Status(NamedTuple):
    """An unfinished study's state, in few words and in full."""

    name: str
    state: RunState
    share: float  # that is done
    how_far: str
    python_call: str | None  # that runs it, if it needs functions that no command can give it

    @property
    def is_running(self) -> bool:
        """Whether a run on any host is at work on it."""
        return self.state == "running"

    @property
    def short(self) -> str:
        """The state and the share that is done, for a name or a list."""
        if self.state == "not started":
            return self.state
        return f"{self.state}, {min(self.share, 0.99):.0%} done"

    def text(self, flags: Sequence[str] = ()) -> str:
        """Return the state in full, and how to go on. `flags` go into the command to copy."""
        return " ".join(filter(None, [self.lead, self.command(flags)]))

    @property
    def lead(self) -> str:
        """The part of the `text` before its command."""
        state = f"This study is {self.state}, with {self.how_far}."
        if self.is_running:
            return f"{state} All of its figures may change."
        where = ", in Python" if self.python_call else ""
        if self.state == "not started":
            return f"{state} To start it{where}:"
        return f"{state} All of its figures may change. To resume it{where}:"

    def command(self, flags: Sequence[str] = ()) -> str | None:
        """Return what runs the study, or None if it is running."""
        if self.is_running:
            return None
        return self.python_call or study_command("run", self.name, flags)


def study_status(snapshot: Snapshot, is_running: bool | None = None) -> Status | None:
    """Return the status, or None for a finished study. By default the storage says if it runs."""
    if snapshot.result is not None:
        return None
    state = snapshot.run_state
    if is_running is not None:
        state = "running" if is_running else "paused"
    done = len(snapshot.trainings)
    if budget := snapshot.definition.settings.budget:
        share = snapshot.spent / budget
        how_far = f"{duration_text(snapshot.spent)} of its {duration_text(budget)} spent"
        how_far += f", and {done:,} trainings done"
    else:
        total = done + max(trainings_left(snapshot), 1)
        share, how_far = done / total, f"{done:,} of about {total:,} trainings done"
    functions = snapshot.definition.settings.given_functions
    call = f"{load_call(snapshot.name, functions)}.run()" if functions else None
    return Status(snapshot.name, state, share, how_far, call)
