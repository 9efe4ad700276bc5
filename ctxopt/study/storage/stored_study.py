"""One ctxopt study in a storage: its main Optuna study, its helper studies and their attributes."""

import math
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any

import optuna
from optuna.exceptions import DuplicatedStudyError
from optuna.storages import BaseStorage

from ctxopt.errors import CtxoptError
from ctxopt.study.budget import Budget
from ctxopt.study.definition import SEARCH, StudyDefinition
from ctxopt.study.results import StudyResult
from ctxopt.study.storage import format_2
from ctxopt.study.storage.attributes import from_json, read_attribute, to_json, write_attribute
from ctxopt.study.storage.ownership import (
    DEFINITION,
    FORMAT,
    OWNER,
    Catalogue,
    Owner,
    create_helper,
    create_part,
    set_owner,
)
from ctxopt.study.storage.presence import RunWatch, announced
from ctxopt.study.storage.search_record import SearchRecord, from_ranges
from ctxopt.study.storage.snapshot import FoldSearch, Snapshot
from ctxopt.study.storage.trial_result import EndedTrial, TrialFailure, TrialResult, read_trial

# Workers overwrite the searches so far, and a slow one can put back an older state. So the ended
# searches have a key of their own, to which every worker would write the same.
SEARCHES_SO_FAR = "ctxopt:searches-so-far"
SEARCHES = "ctxopt:searches"
RESULT = "ctxopt:result"
SPENT = "ctxopt:spent"
RESERVED = "ctxopt:reserved"

_NOT_STARTED = SearchRecord(proposed=[], kept=[], pool=None, winner=None, waiting_for=1)


class StoredStudy:
    """Reads and writes one study. Get it from `create` or from `open_study`."""

    def __init__(self, storage: BaseStorage, name: str) -> None:
        self.storage = storage
        self.name = name
        self.study_id = storage.get_study_id_from_name(name)
        try:
            stored = read_attribute(storage.get_study_user_attrs(self.study_id), DEFINITION)
            self.definition = from_json(StudyDefinition, stored)
        except (KeyError, ValueError):
            raise CtxoptError(
                f"The study {name!r} was not created whole, or its settings were overwritten. "
                "Remove it with `ctxopt study delete`."
            ) from None
        self._runs = RunWatch(name)
        self._load_studies()

    @classmethod
    def create(cls, storage: BaseStorage, definition: StudyDefinition) -> "StoredStudy":
        """Store a new study, in place of any helpers that a deleted one of its name has left."""
        name, catalogue = definition.settings.name, Catalogue(storage)
        catalogue.check_name_is_free(name)
        for orphan in catalogue.orphans(name):
            optuna.delete_study(study_name=orphan, storage=storage)
        owner = Owner(definition.uid, SEARCH, name)
        try:
            main = create_part(storage, name, owner, list(definition.target_subsets))
        except DuplicatedStudyError:
            raise CtxoptError(f"Someone else has just created a study named {name!r}.") from None
        write_attribute(main.set_user_attr, DEFINITION, to_json(definition))
        stored = cls(storage, name)
        stored.restore_helpers()
        return stored

    def _load_studies(self) -> None:
        catalogue = Catalogue(self.storage)
        self.has_copy = catalogue.has_copy(self.name)
        names = {SEARCH: self.name, **catalogue.helpers(self.name)}
        self.studies = {
            stage: optuna.load_study(study_name=name, storage=self.storage)
            for stage, name in names.items()
        }
        self._ids = {name: self.storage.get_study_id_from_name(name) for name in names.values()}
        self._ended_trials: dict[tuple[str, int], EndedTrial | None] = {}

    def restore_helpers(self) -> None:
        """Create each helper study that the study needs and lacks."""
        missing = self._deleted_stages()
        for stage in missing:
            owner = Owner(self.definition.uid, stage, self.name)
            create_helper(self.storage, owner, list(self.definition.target_subsets))
        if missing:
            self._load_studies()

    def raise_format(self) -> None:
        """Convert any result of format 2, and then mark the study as one of the present format."""
        if self.has_result():
            stored = deepcopy(read_attribute(self._attributes(), RESULT))
            self._write(RESULT, format_2.converted_result(stored, self.definition.settings))
        set_owner(self.studies[SEARCH], Owner(self.definition.uid, SEARCH, self.name, FORMAT))

    def check_still_there(self) -> None:
        """Refuse to go on if a part of the study has been deleted or renamed since it was opened.

        The uid is compared because SQLite gives a deleted study's id to the next one.
        """
        for name, study_id in self._ids.items():
            try:  # `Study.user_attrs` would copy the whole definition
                uid = self.storage.get_study_user_attrs(study_id)[OWNER]["uid"]
            except KeyError:
                uid = None
            if uid != self.definition.uid:
                raise CtxoptError(
                    f"The Optuna study {name!r} was deleted or renamed during the run."
                )

    @contextmanager
    def deletion_as_error(self) -> Iterator[None]:
        """Explain the KeyError that Optuna raises for a study that has been deleted."""
        try:
            yield
        except KeyError:
            self.check_still_there()
            raise

    def running(self, runner_id: str) -> AbstractContextManager[None]:
        """Return a block during which every reader of the storage finds the study running."""

        def write(key: str, value: Any) -> None:
            # SQLite gives a deleted study's id to the next one.
            if self._attributes()[OWNER]["uid"] == self.definition.uid:
                self._write(key, value)

        return announced(write, self.name, runner_id)

    def write_searches(self, records: Mapping[str, SearchRecord]) -> None:
        """Store the state of every search."""
        have_ended = not any(record.waiting_for for record in records.values())
        value = {name: to_json(record) for name, record in records.items()}
        self._write(SEARCHES if have_ended else SEARCHES_SO_FAR, value)

    def write_result(self, result: StudyResult) -> None:
        """Store the result, which makes the study a finished one."""
        self._write(RESULT, to_json(result))

    def write_spent(self, seconds: float, reserved: float = 0.0) -> None:
        """Store how much of the budget has been spent, and how much is reserved for the end."""
        # Rounded down, so that no worker's clock is ahead of its parent's.
        self._write(SPENT, math.floor(10 * seconds) / 10)
        if reserved:
            self._write(RESERVED, math.floor(10 * reserved) / 10)

    def budget(self) -> Budget:
        """Return the budget, counting on from what has been spent."""
        seconds = self.definition.settings.budget
        attributes = self._attributes() if seconds else {}
        return Budget(seconds, attributes.get(SPENT, 0.0), attributes.get(RESERVED, 0.0))

    def searches_have_ended(self) -> bool:
        """Return whether every fold has made its final choice."""
        return SEARCHES in self._attributes()

    def has_result(self) -> bool:
        """Return whether the study has finished."""
        return RESULT in self._attributes()

    def snapshot(self) -> Snapshot:
        """Read the study as it is now."""
        attributes = self._attributes()  # before the trials, so that it names none that they lack
        run_state = self._runs.state(attributes)
        ended = self._read_trials()
        if ended and run_state == "not started":  # by a release whose runs left no record
            run_state = "paused"
        trials = [trial for trial in ended if isinstance(trial, TrialResult)]
        result = None
        if RESULT in attributes:
            result = from_json(StudyResult, read_attribute(attributes, RESULT))
            result = replace(result, name=self.name)
        return Snapshot(
            name=self.name,
            definition=self.definition,
            searches=self._read_searches(attributes, trials),
            trials=trials,
            failures=[trial for trial in ended if isinstance(trial, TrialFailure)],
            result=result,
            deleted_stages=self._deleted_stages(),
            run_state=run_state,
            spent=attributes.get(SPENT, 0.0),
        )

    def _attributes(self) -> dict[str, Any]:
        return self.storage.get_study_user_attrs(self.study_id)

    def _write(self, key: str, value: Any) -> None:
        write_attribute(self.studies[SEARCH].set_user_attr, key, value)

    def _deleted_stages(self) -> list[str]:
        return [stage for stage in self.definition.helper_stages if stage not in self.studies]

    def _read_trials(self) -> list[EndedTrial | None]:
        """Return what each finished trial holds. That never changes, so it is parsed once."""
        found = []
        for stage, study in self.studies.items():
            for trial in study.get_trials(deepcopy=False):
                if trial.state.is_finished():
                    key = stage, trial.number
                    if key not in self._ended_trials:
                        self._ended_trials[key] = read_trial(stage, trial, self.definition)
                    found.append(self._ended_trials[key])
        return found

    def _read_searches(
        self, attributes: Mapping[str, Any], trials: list[TrialResult]
    ) -> list[FoldSearch]:
        key = SEARCHES if SEARCHES in attributes else SEARCHES_SO_FAR
        records = read_attribute(attributes, key) if key in attributes else {}
        by_number = {trial.number: trial for trial in trials if trial.stage == SEARCH}
        searches = []
        for name in self.definition.search_names:
            record = from_json(SearchRecord, records[name]) if records else _NOT_STARTED
            winner = None if record.winner is None else by_number[record.winner]
            if winner and winner.development_score(name) is None:
                winner = None  # format 1 let an undefined score win
            search = FoldSearch(
                name=name,
                proposed=[by_number[number] for number in from_ranges(record.proposed)],
                kept=[by_number[number] for number in from_ranges(record.kept)],
                pool=self.definition.settings.configuration(record.pool) if record.pool else None,
                winner=winner,
                waiting_for=record.waiting_for,
            )
            searches.append(search)
        return searches
