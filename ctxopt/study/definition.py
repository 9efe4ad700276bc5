"""A study's definition: all that is fixed when it is created, and stored with it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ctxopt.corpus.settings import Unit
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target, TargetPart
from ctxopt.ingredients.configuration import Configuration
from ctxopt.search_space.space import SearchSpace
from ctxopt.search_space.spaces import space_type
from ctxopt.study.settings import StudySettings

# A study runs in stages. Each has an Optuna study of its own: the search has the main one, which
# bears the user's name, and the other two have a helper study each.
SEARCH, BASELINES, RESEEDS = "search", "baselines", "reseeds"
HELPER_STAGES = (BASELINES, RESEEDS)

Fingerprints = list[tuple[str, str]]
"""The name and the SHA-256 of some files."""


@dataclass(frozen=True)
class StudyDefinition:
    """What a study searches and how it scores. With it, reading a study needs none of its files."""

    uid: str  # identifies the study, whatever it is renamed to
    settings: StudySettings  # with what was inferred written out
    corpus_files: Fingerprints
    benchmark_files: Fingerprints
    tokens: int
    words: int  # that reach min_count
    space_facts: dict[str, Any]  # what the search space found in the corpus
    # By baseline, the configurations that each fold chooses among; none for pool-all.
    baseline_texts: dict[str, list[str]]
    splits: list[BenchmarkSplit]  # the first is that of the benchmark which steers by default
    target_subsets: dict[str, list[tuple[str, str]]]  # by target, each part's benchmark and subset
    notes: list[str]
    tracking_uri: str | None
    objective_file: str | None = None  # its SHA-256
    # From format 3 on: by unit, a digest of the corpus's words, and the versions that made them.
    vocabularies: dict[Unit, str] = field(default_factory=dict)
    word_libraries: dict[str, str] = field(default_factory=dict)

    @property
    def may_have_old_lemmas(self) -> bool:
        """Whether it can train on the dictionary lemmas of ctxopt 0.3: "do" for "don't"."""
        reading = self.settings.reading
        uses_lemmas = reading.unit == "lemma" or self.space.blends_models
        return reading.version == 2 and uses_lemmas and reading.lemmas != "corpus"

    @cached_property
    def space(self) -> SearchSpace:
        """The search space."""
        return space_type(self.settings)(self.settings, self.space_facts)

    @cached_property
    def targets(self) -> list[Target]:
        """The targets, in the order of a trial's values."""
        splits = {split.name: split for split in self.splits}
        targets = []
        for name, subsets in self.target_subsets.items():
            parts = [TargetPart(splits[benchmark], subset) for benchmark, subset in subsets]
            targets.append(Target(name, tuple(parts)))
        return targets

    @cached_property
    def baselines(self) -> dict[str, list[Configuration]]:
        """By baseline, the configurations that each fold chooses among; none for pool-all."""
        return {
            name: [self.settings.configuration(text) for text in texts]
            for name, texts in self.baseline_texts.items()
        }

    @property
    def searched_baselines(self) -> dict[str, Configuration | None]:
        """By name, the baselines that the search trains anyway. None is one that was left out."""
        return self.space.blends.baselines if self.space.blends else {}

    @property
    def search_names(self) -> list[str]:
        """The names of the searches: one for each target and fold."""
        return [name for target in self.targets for name in target.search_names]

    @property
    def helper_stages(self) -> list[str]:
        """The stages that this study has beside its search."""
        separate = self.baseline_texts.keys() - self.searched_baselines.keys()
        is_needed = {BASELINES: separate, RESEEDS: self.settings.evaluation.reseeds}
        return [stage for stage in HELPER_STAGES if is_needed[stage]]
