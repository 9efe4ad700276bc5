"""A stored study's model and texts, for the commands that take a study's name in their place."""

from ctxopt.api.examples import Texts
from ctxopt.api.studies import list_studies, load_study
from ctxopt.data.catalogue import locate
from ctxopt.embedder.embedder import Embedder
from ctxopt.errors import CtxoptError
from ctxopt.files import find_files
from ctxopt.progress import Progress
from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import storage_errors, storage_url
from ctxopt.study.stored_files import stored_files

# The rest of a study's reading is about words, and a model has its own rules for those.
_FILE_KEYS = ("encoding", "text_column", "format")


def has_study(name: str, storage: str | None) -> bool:
    """Return whether a study has this name."""
    return name in list_studies(storage=storage)


def study_model(name: str, target: str | None, storage: str | None, progress: Progress) -> Embedder:
    """Return the model of a study's answer."""
    if name not in (studies := list_studies(storage=storage)):
        listed = ", ".join(studies) or "none"
        raise CtxoptError(f"There is no file, model or study {name!r}. The studies are: {listed}.")
    return load_study(name, storage=storage).model(target, progress=progress)


def study_texts(name: str, storage: str | None) -> Texts:
    """Return the files that a study was created with, as they are now."""
    url = storage_url(storage)
    with storage_errors(url):
        definition = open_study(url, name).definition
    settings = definition.settings
    found = find_files(map(locate, settings.corpus), quietly=True)
    if not (files := stored_files(found, definition.corpus_files)):
        raise CtxoptError(f"The files of the study {name!r} are gone. Name them with --corpus.")
    reading = settings.reading.model_dump(include=set(_FILE_KEYS), exclude_defaults=True)
    return Texts(files, reading)
