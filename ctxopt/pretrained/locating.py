"""Finds a source on disk or on the hub, with its revision and its licence."""

import hashlib
import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ctxopt.embedder.folder import MANIFEST
from ctxopt.errors import CtxoptError, os_error_text
from ctxopt.files import fingerprint
from ctxopt.library_logs import levels_restored

_HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/[A-Za-z0-9][\w.-]*", re.ASCII)
_FILE_ENDINGS = (".bin", ".vec", ".txt", ".gz", ".bz2", ".xz", ".zip", ".model", ".kv", ".npy")
_COMMIT_DIGITS, _DIGEST_DIGITS = 40, 16
# Neither code nor pickles are fetched, and nor are copies of the weights for other programs.
_FETCHED = ["*.json", "*.txt", "*.model", "*.safetensors", "README.md"]
_NOT_FETCHED = ["onnx/*", "openvino/*", "coreml/*"]
_LICENCE = re.compile(r"""\A---\s.*?^license:[\s-]*["']?([^\n"']+)""", re.DOTALL | re.MULTILINE)
_OFFLINE = "it is not on this machine, and the hub cannot be reached. Try again, or name a folder."

_log = logging.getLogger("ctxopt")


@dataclass(frozen=True)
class Location:
    """A source's file or folder on this machine."""

    name: str  # as the user gave it
    path: Path
    revision: str  # the hub's commit, or a digest of the files

    def licences(self, name: str) -> dict[str, str]:
        """Return its licence under a name, and those of any sources that it was made from."""
        card, manifest = self.path / "README.md", self.path / MANIFEST
        stated = _LICENCE.search(card.read_text("utf-8", "replace")) if card.is_file() else None
        found = {f"{name}, revision {self.revision}": stated[1].strip() if stated else "not stated"}
        if manifest.is_file():
            found |= json.loads(manifest.read_bytes())["provenance"]["licences"]
        return found


def is_hub_name(name: str, revision: str | None = None) -> bool:
    """Return whether a name is the hub's. What may be a mistyped path is never sent there."""
    if not _HUB_NAME.fullmatch(name):
        return False
    if revision:
        return len(revision) == _COMMIT_DIGITS
    return not (Path(name).parent.exists() or name.lower().endswith(_FILE_ENDINGS))


def locate(name: str, revision: str | None = None) -> Location:
    """Return a source, at this revision if one is given. The hub is asked only if it must be."""
    if is_hub_name(name, revision):
        folder = _snapshot(name, revision)
        return Location(name, folder, folder.name)
    path = Path(name).expanduser()
    if not (name and (path.is_file() or path.is_dir())):
        raise CtxoptError(
            f"There is no file or folder {name!r}. A model of the hub is named OWNER/MODEL, such "
            "as sentence-transformers/all-MiniLM-L6-v2, where no folder OWNER is here."
        )
    location = Location(name, path, _digest(path))
    if revision not in (None, location.revision):
        raise CtxoptError(
            f"{name} has changed: its revision was {revision}, and is {location.revision}. "
            "Restore it, or start afresh with the new one."
        )
    return location


def optional_package(package: str, name: str) -> ModuleType:
    """Import a package of the extra `pretrained`, which the source `name` needs."""
    try:
        return import_module(package)
    except ImportError:
        raise CtxoptError(
            f"{name} needs {package.replace('_', '-')}. Install ctxopt with its `pretrained` extra."
        ) from None


def _digest(path: Path) -> str:
    if path.is_file():
        return fingerprint(path)[:_DIGEST_DIGITS]
    if not any((path / name).is_file() for name in (MANIFEST, "config.json", "modules.json")):
        raise CtxoptError(f"{path} is no folder of sentence-transformers, model2vec or ctxopt.")
    files = [file for file in sorted([*path.glob("*"), *path.glob("*/*")]) if file.is_file()]
    named = {file.relative_to(path).as_posix(): file for file in files if file.suffix != ".md"}
    digests = {name: fingerprint(named[name]) for name in named if not re.search(r"(^|/)\.", name)}
    return hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:_DIGEST_DIGITS]


def _snapshot(name: str, revision: str | None) -> Path:
    """Return a model's folder in the hub's cache, which is named after its commit."""
    hub = optional_package("huggingface_hub", name)

    def snapshot(*, is_local: bool) -> Path:
        patterns = {"allow_patterns": _FETCHED, "ignore_patterns": _NOT_FETCHED}
        return Path(
            hub.snapshot_download(name, revision=revision, local_files_only=is_local, **patterns)
        )

    with _hub_errors(name):
        try:
            if _has_weights(folder := snapshot(is_local=True)):
                return folder
        except hub.errors.LocalEntryNotFoundError:
            pass
        _log.info("Downloading %s.", name)
        folder = snapshot(is_local=False)
    if not _has_weights(folder):
        raise CtxoptError(f"{name} has no weights in the format safetensors, so it is not loaded.")
    return folder


def _has_weights(folder: Path) -> bool:
    return any(folder.rglob("*.safetensors"))


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    """Keep the hub's client quiet and without telemetry, and word its errors."""
    from huggingface_hub import constants, errors
    from huggingface_hub.utils.tqdm import disable_progress_bars

    had_telemetry = not constants.HF_HUB_DISABLE_TELEMETRY
    logger = logging.getLogger("huggingface_hub")
    try:
        constants.HF_HUB_DISABLE_TELEMETRY = True
        with levels_restored([logger]), disable_progress_bars():
            logger.setLevel(logging.CRITICAL)
            yield
        return
    except errors.GatedRepoError:
        reason = "it is gated. Accept its terms on its page, and log in with `hf auth login`."
    except errors.RepositoryNotFoundError:
        reason = "the hub has no public model of that name. Check its spelling."
    except errors.RevisionNotFoundError:
        reason = "the hub no longer has that revision."
    except errors.HfHubHTTPError as error:
        reason = f"the hub answered with status {error.response.status_code}."
    except errors.LocalEntryNotFoundError as error:
        status = getattr(getattr(error.__cause__, "response", None), "status_code", None)
        reason = f"the hub answered with status {status}." if status else _OFFLINE
    except errors.HFValidationError:
        reason = "the hub allows no such name."
    except OSError as error:
        reason = f"{os_error_text(error)} HF_HOME can name another folder than {constants.HF_HOME}."
    except Exception as error:  # of its HTTP library, when a transfer breaks off
        reason = f"the download broke off ({type(error).__name__}). Try again."
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = not had_telemetry
    raise CtxoptError(f"Cannot get {name}: {reason}")
