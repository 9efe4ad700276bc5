"""Has a storage wait for a database server that has gone away, as in a restart."""

import time
from collections.abc import Callable
from typing import Any

from optuna.exceptions import StorageInternalError
from optuna.storages import BaseStorage
from sqlalchemy.exc import OperationalError, PendingRollbackError, SQLAlchemyError

# Leases are not renewed during an outage, so the wait is shorter than the default lease.
OUTAGE_SECONDS = 20
_PAUSE_SECONDS = 0.5
_CONNECTION_ERRORS = (OperationalError, PendingRollbackError)


def outwait_outages(storage: BaseStorage) -> None:
    """Have each method of a storage try again, for a while, when its connection fails.

    Each is one transaction. If that was committed just before the failure, a write stores the same
    value again, and a surplus new trial is failed once its lease has run out.
    """
    for name in vars(BaseStorage):
        if name.startswith(("get_", "set_", "create_", "delete_")):
            setattr(storage, name, _with_retries(getattr(storage, name)))


def _with_retries(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            try:
                return method(*arguments, **options)
            except (SQLAlchemyError, StorageInternalError) as error:
                cause = error if isinstance(error, SQLAlchemyError) else error.__cause__
                if not isinstance(cause, _CONNECTION_ERRORS) or time.monotonic() > deadline:
                    raise
                time.sleep(_PAUSE_SECONDS)

    return call
