"""Finds in MLflow what is left of a study that has gone from its storage without a trace.

Several storages can share one MLflow store, so a name alone could lead to a living study's runs.
An experiment therefore has a tag that tells which storage its study was last seen in.
"""

import hashlib
import re
import socket

from ctxopt.study.storage.connection import local_file, redact
from ctxopt.study.storage.ownership import Catalogue
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.mlflow_experiment import STUDY_TAG, StudyIdentity, all_pages, find_experiment
from ctxopt.tracking.mlflow_store import database_file, open_client

_STORAGE_TAG = "ctxopt.storage"


def note_storage(uri: str, stored: StoredStudy, url: str) -> None:
    """Tag a study's own experiment, if it has one, with the storage at `url`."""
    client, uid, digest = open_client(uri), stored.definition.uid, _digest(url)
    found = find_experiment(client, StudyIdentity(stored.name, uid, stored.has_copy))
    if found and found.tags.get(STUDY_TAG) == uid and found.tags.get(_STORAGE_TAG) != digest:
        client.set_experiment_tag(found.experiment_id, _STORAGE_TAG, digest)


def leftover_uids(uri: str, name: str, url: str, catalogue: Catalogue) -> list[str]:
    """Return the uid of each study of this name that MLflow has, and the storage has lost."""
    database = database_file(uri)
    if database and not database.exists():
        return []
    of_storage = f"tags.`{_STORAGE_TAG}` = '{_digest(url)}'"
    living = {catalogue.owner(study).uid for study in catalogue.names()}
    return [
        experiment.tags[STUDY_TAG]
        for experiment in all_pages(open_client(uri).search_experiments, filter_string=of_storage)
        if re.fullmatch(rf"{re.escape(name)}( \(\d+\))?", experiment.name)
        and experiment.tags[STUDY_TAG] not in living
    ]


def _digest(url: str) -> str:
    """Return a hash of a storage's place, with the host, since each has its own `localhost`."""
    file = local_file(url)
    place = f"{socket.gethostname()}:{file.resolve() if file else redact(url, url)}"
    return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]
