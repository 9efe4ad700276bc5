"""Public benchmarks and treebanks, which `data:NAME` stands for wherever a path is taken."""

import shutil
import tarfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import IO

from ctxopt.cache import Cache, cache_folder
from ctxopt.corpus.loading import CorpusFiles
from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import StrPath, find_files, fingerprint
from ctxopt.library_logs import levels_restored

PREFIX = "data:"


@dataclass(frozen=True)
class Dataset:
    """A public benchmark or treebank, and where it is downloaded from."""

    about: str
    credit: str
    licence: str
    url: str
    sha256: str | None = None
    members: str | None = None  # a pattern for the files to take from an archive


_GITHUB = "https://raw.githubusercontent.com"
_WORD2GM = f"{_GITHUB}/benathi/word2gm/56bda7d964b2eede9b0280e7b9a3b9cdbb06fa38/evaluation_data"
_MSIMLEX = (
    f"{_GITHUB}/benathi/multisense-prob-fasttext/3dc7cb37af4bba68d0c2af453d4fb52966d1f061"
    "/data/word_similarity_datasets/wordsim_foreign_clean/monolingual/SimLex"
)
_GENSIM = f"{_GITHUB}/piskvorky/gensim/4.4.0/gensim/test/test_data"
_NO_LICENCE = "see the authors' terms"

DATASETS = {
    "simlex": Dataset(
        "SimLex-999, English",
        "Hill, Reichart and Korhonen 2015",
        _NO_LICENCE,
        "https://fh295.github.io/SimLex-999.zip",
        "30f40eb18f41b08b65dfbc328f473e8b69ba444b1c9d053c1adde2324fc76315",
        "*/SimLex-999.txt",
    ),
    "simlex-de": Dataset(
        "SimLex-999, German",
        "Leviant and Reichart 2015",
        _NO_LICENCE,
        f"{_MSIMLEX}/MSimLex999_German.txt",
        "e7d01a7583671431ca99e1c251e2f07a2778b2395e36924c8a7a3742baef83e5",
    ),
    "simlex-it": Dataset(
        "SimLex-999, Italian",
        "Leviant and Reichart 2015",
        _NO_LICENCE,
        f"{_MSIMLEX}/MSimLex999_Italian.txt",
        "cbde158ed63fccfe27b68e996d1b2a68b20c183ae289528c8f37d297ef4dbe23",
    ),
    "simverb": Dataset(
        "SimVerb-3500",
        "Gerz et al. 2016",
        _NO_LICENCE,
        f"{_WORD2GM}/simverb/data/SimVerb-3500.txt",
        "b58f68454cf9354b94ecd8bfd778ff2cc784a25fc7dca02bc695319ad2b4157e",
    ),
    "simverb-dev": Dataset(
        "SimVerb, development part",
        "Gerz et al. 2016",
        _NO_LICENCE,
        f"{_WORD2GM}/simverb/data/SimVerb-500-dev.txt",
        "33f8998ac40478ab1e271cf10d2097c2e5de4d9780c6644ff054a601d892d791",
    ),
    "simverb-test": Dataset(
        "SimVerb, test part",
        "Gerz et al. 2016",
        _NO_LICENCE,
        f"{_WORD2GM}/simverb/data/SimVerb-3000-test.txt",
        "4e689048a940833239733e91a313715a49e9ecb958cd6c98069bbd103f1a066f",
    ),
    "men": Dataset(
        "MEN, lemmas with classes",
        "Bruni, Tran and Baroni 2014",
        "CC BY 2.0",
        f"{_WORD2GM}/MEN/MEN_dataset_lemma_form_full",
        "d13c9c666691944c29aa4bdee7128fa69eb5f9734603f8c6048d1bc2ca08465a",
    ),
    "wordsim": Dataset(
        "WordSim-353",
        "Finkelstein et al. 2002",
        _NO_LICENCE,
        f"{_GENSIM}/wordsim353.tsv",
        "f92a022fc2537793a15bc3a8c162ebcd74990e033a228bb6388cb71e4c0b1e1d",
    ),
    "analogies": Dataset(
        "Google analogies",
        "Mikolov et al. 2013",
        _NO_LICENCE,
        f"{_GENSIM}/questions-words.txt",
        "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36",
    ),
    "ewt": Dataset(
        "UD English EWT r2.16, 255,000 parsed words",
        "Silveira et al. 2014",
        "CC BY-SA 4.0",
        "https://github.com/UniversalDependencies/UD_English-EWT/archive/refs/tags/r2.16.tar.gz",
        None,
        "*/en_ewt-ud-*.conllu",
    ),
    "amalgum": Dataset(
        "AMALGUM, 4M parsed tokens",
        "Gessler et al. 2020",
        _NO_LICENCE,
        "https://github.com/gucorpling/amalgum/archive/"
        "0017a2a8882fa0f009b258c42de3f70132bfb98c.tar.gz",
        None,
        "*/amalgum/*/dep/*.conllu",
    ),
}


def locate(path: StrPath) -> StrPath:
    """Return the path as it is, or the file or folder that `data:NAME` stands for."""
    if isinstance(path, str) and path.startswith(PREFIX):
        return get_dataset(path.removeprefix(PREFIX))
    return path


def find_corpus(paths: Sequence[StrPath]) -> CorpusFiles:
    """Return the files that some paths, folders, globs or `data:NAME`s stand for."""
    named = [locate(path) for path in paths]
    files = find_files(named)
    return CorpusFiles(", ".join(map(str, paths)), named, files, list(map(fingerprint, files)))


def download_path(name: str) -> Path:
    """Return where a set's download is kept."""
    return cache_folder() / "downloads" / name / PurePosixPath(DATASETS[name].url).name


def get_dataset(name: str) -> Path:
    """Return the set's file, or the folder of its files, downloading it on first use."""
    if name not in DATASETS:
        raise unknown("data set", name, DATASETS)
    dataset, path = DATASETS[name], download_path(name)
    if not path.is_file():
        _download(dataset, path)
    if dataset.sha256 and fingerprint(path) != dataset.sha256:
        raise CtxoptError(
            f"{path} is not the published {name}: its SHA-256 differs. "
            "Delete it to download it again."
        )
    if not dataset.members:
        return path
    key = f"data-{name}-{fingerprint(path)[:16]}"
    entry = Cache().entry(key, lambda draft: _unpack(dataset, path, draft / "files"))
    files = list((entry / "files").iterdir())
    return files[0] if len(files) == 1 else entry / "files"


def _download(dataset: Dataset, path: Path) -> None:
    import pooch  # slow to import

    try:
        with levels_restored([pooch.get_logger()]):
            pooch.get_logger().setLevel("WARNING")
            pooch.retrieve(dataset.url, None, path.name, path.parent)
        path.chmod(path.parent.stat().st_mode & 0o666)  # pooch leaves it to its owner alone
    except OSError as error:
        raise CtxoptError(
            f"Cannot download {dataset.url} ({type(error).__name__}). "
            f"Fetch it on another machine and save it as {path}."
        ) from None


def _unpack(dataset: Dataset, archive: Path, folder: Path) -> None:
    """Extract the wanted members under their bare names, so no archive decides where they go."""

    def keep(name: str, member: IO[bytes] | None) -> None:
        if member and fnmatch(name, dataset.members or ""):
            with (folder / PurePosixPath(name).name).open("wb") as file:
                shutil.copyfileobj(member, file)

    folder.mkdir()
    try:
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                for name in zipped.namelist():
                    keep(name, zipped.open(name))
        else:
            with tarfile.open(archive) as tarred:
                for entry in filter(tarfile.TarInfo.isfile, tarred):
                    keep(entry.name, tarred.extractfile(entry))
    except (zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        raise CtxoptError(f"{archive} is damaged ({error}). Delete it and try again.") from None
    if not any(folder.iterdir()):
        raise CtxoptError(f"{archive} holds no {dataset.members}. Delete it and try again.")
