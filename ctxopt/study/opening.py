"""Opens a stored study, and first migrates one that an earlier release stored."""

from optuna.storages import BaseStorage

from ctxopt.errors import CtxoptError, unknown
from ctxopt.study.stages import Stages
from ctxopt.study.storage import format_1
from ctxopt.study.storage.connection import (
    WRITE_ERRORS,
    copy_to_memory,
    open_existing_storage,
    redact,
)
from ctxopt.study.storage.ownership import FORMAT, Catalogue
from ctxopt.study.storage.stored_study import StoredStudy


def open_study(url: str, name: str, *, to_run: bool = False) -> StoredStudy:
    """Return the study of this name.

    With `to_run`, an unfinished study gets back any helper study that was deleted. Without it, an
    old study in a read-only storage is migrated in memory.
    """
    storage = open_existing_storage(url)
    catalogue = Catalogue(storage)
    if storage is None or name not in catalogue.names():
        raise unknown("study", name, catalogue.names(), redact(url, url))
    found_format = catalogue.owner(name).format
    if found_format > FORMAT:
        raise CtxoptError(
            f"This study has format {found_format}, and ctxopt reads up to {FORMAT}. Upgrade it."
        )
    if found_format < FORMAT:
        try:
            _migrate(storage, name)
        except WRITE_ERRORS:
            if to_run:
                raise
            storage = copy_to_memory(storage, [name, *catalogue.helpers(name).values()])
            _migrate(storage, name)
    stored = StoredStudy(storage, name)
    if to_run and not stored.has_result():
        format_1.turn_away_old_releases(storage, name)
        stored.restore_helpers()
    return stored


def _migrate(storage: BaseStorage, name: str) -> None:
    """Bring a study to the present format.

    Each step only adds attributes, and can be repeated. The format is raised last, so an
    interrupted migration starts again at the next opening.
    """
    if Catalogue(storage).owner(name).format == 1:
        format_1.convert_definition(storage, name)
        stored = StoredStudy(storage, name)
        stored.restore_helpers()
        # Format 1 did not store what its searches chose, so they are replayed this one time.
        Stages(stored).advance()
    StoredStudy(storage, name).raise_format()
