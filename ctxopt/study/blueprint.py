"""All that is fixed when a study is created. It is stored with it, under a format version."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.yardstick import Fold, Yardstick
from ctxopt.study.settings import StudySettings

FORMAT = 1
POOL_ALL = "pool-all"


class Target(NamedTuple):
    name: str
    yardstick: Yardstick
    subset: str

    @property
    def folds(self) -> dict[str, Fold]:
        """By the name of their search, which also names their score in a trial's attributes."""
        folds = self.yardstick.folds(self.subset)
        return {f"{self.name} fold {number}": fold for number, fold in enumerate(folds, 1)}


@dataclass(frozen=True)
class Blueprint:
    uid: str
    settings: StudySettings
    corpus_files: list[tuple[str, str]]  # name and fingerprint
    benchmark_files: list[tuple[str, str]]
    tokens: int
    words: int
    bag_pairs: dict[str, int]  # the bags that are searched
    baselines: dict[str, list[str]]  # the SPECs that each fold picks among; none for POOL_ALL
    yardsticks: list[Yardstick]
    target_subsets: dict[str, tuple[str, str]]
    notes: list[str]
    tracking_uri: str | None

    @property
    def targets(self) -> list[Target]:
        by_name = {yardstick.name: yardstick for yardstick in self.yardsticks}
        return [
            Target(name, by_name[y], subset) for name, (y, subset) in self.target_subsets.items()
        ]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"format": FORMAT, "settings": self.settings.model_dump(mode="json")}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Blueprint":
        fields = dict(stored)
        if (version := fields.pop("format")) > FORMAT:
            raise CtxoptError(
                f"This study has format {version}, and ctxopt reads up to {FORMAT}. Upgrade it."
            )
        fields["settings"] = StudySettings.parse(fields["settings"], "the stored study")
        fields["yardsticks"] = [Yardstick(**yardstick) for yardstick in fields["yardsticks"]]
        return cls(**fields)
