"""The settings of a study, as a study file holds them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import tomli_w
from pydantic import Field, field_validator, model_validator

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.loading import BenchmarkFile
from ctxopt.files import reading
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.settings import OneOrMore, PathText, Settings, apply_overrides
from ctxopt.user_code.given import digest_in
from ctxopt.user_code.references import FunctionReference

MAX_NAME_LENGTH = 200
MAX_FILE_LENGTH = 2**24


class EvaluationSettings(Settings):
    """The `evaluation` section of a study file."""

    test: BenchmarkFile | None = None
    baselines: Annotated[list[str], OneOrMore] | None = None
    baseline_sizes: Annotated[list[int], OneOrMore, Field(min_length=1)] = Field(default=[2])
    reseeds: int = Field(default=0, ge=0)


class StudySettings(SpaceSettings):
    """A whole study file: the settings of its models and its search, and these."""

    name: str
    corpus: Annotated[list[PathText], OneOrMore, Field(min_length=1)]
    benchmarks: Annotated[list[BenchmarkFile], OneOrMore] = Field(default=[])
    objective: FunctionReference | None = None
    targets: Annotated[list[str], OneOrMore, Field(min_length=1)] = Field(default=["all"])
    evaluation: EvaluationSettings = Field(default_factory=EvaluationSettings)

    @property
    def needs_all_words(self) -> bool:
        return self.objective is not None  # which may look up any word without asking first

    @property
    def input_paths(self) -> list[str]:
        """The files, folders and globs that a study reads."""
        benchmarks = filter(None, [*self.benchmarks, self.evaluation.test])
        paths = [*self.corpus, *(benchmark.path for benchmark in benchmarks)]
        paths += [name for name in self.pretrained if Path(name).exists()]
        return paths + [each.rpartition(":")[0] for each in self._functions if not digest_in(each)]

    @property
    def given_functions(self) -> list[str]:
        """The references of the functions that were given as objects, and so are not stored."""
        return [reference for reference in self._functions if digest_in(reference)]

    @property
    def _functions(self) -> list[str]:
        functions = [*(each.function for each in self.contexts.extractors.values()), self.objective]
        return list(dict.fromkeys(filter(None, functions)))

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
            raise ValueError(
                f"A name is 1 to {MAX_NAME_LENGTH} printable characters, not {name!r}."
            )
        return name

    @model_validator(mode="after")
    def _check_what_steers(self) -> Self:
        if not self.benchmarks and not self.objective:
            raise ValueError("A study needs a benchmark (--benchmark) or an objective.")
        if self.evaluation.test and self.objective:
            raise ValueError("evaluation.test goes with a benchmark, not with an objective.")
        return self


def load_settings(file: Path | None, overrides: Mapping[str, Any]) -> StudySettings:
    """Read a study file, if any. `overrides` has dotted keys, and wins over the file."""
    document: dict[str, Any] = {}
    if file is not None:
        with reading(file, "utf-8") as opened:
            text = opened.read(MAX_FILE_LENGTH + 1)
        if len(text) > MAX_FILE_LENGTH:
            raise CtxoptError(f"A study file has at most {MAX_FILE_LENGTH:,} characters: {file}.")
        try:
            document = {"name": file.stem} | tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise CtxoptError(f"{file} is not valid TOML: {error}.") from None
    apply_overrides(document, overrides)
    training = document.setdefault("training", {})
    if "seed" in document and isinstance(training, dict):
        training.setdefault("seed", document["seed"])
    return StudySettings.parse(document, str(file or "the study's settings"))


def as_toml(settings: StudySettings) -> str:
    """Return a study file that gives these settings again."""
    keys = settings.model_dump(exclude_none=True)
    first = {key: keys[key] for key in ("name", "corpus", "benchmarks", "targets")}
    return tomli_w.dumps(first | keys)
