"""Names a trial's run in MLflow, whose pages show only the start of a long name.

A name is either a whole configuration, which can be copied, or a label that starts with the
trial's number or its role. No two runs of a study's stages share one.
"""

import re
from statistics import mode

from ctxopt.ingredients.configuration import Configuration
from ctxopt.search_space.blends import Blends
from ctxopt.search_space.space import POOL_ALL
from ctxopt.study.definition import BASELINES, SEARCH, StudyDefinition
from ctxopt.study.storage.trial_result import EndedTrial
from ctxopt.tracking.mlflow_parameters import trial_source

MAX_SHOWN = 30
MAX_RUN_NAME = 120  # some databases take no more than 250 characters
_SHORT_FORMS = {
    r"window:size=": "window ",
    r",(weighting|position)=": " ",
    r",cross=yes": " cross",
    r",stop=remove": " no-stop",
    r" revision=\w+": "",
}


def run_name(definition: StudyDefinition, trial: EndedTrial) -> str:
    """Return a searched configuration's whole text if that is short, and otherwise a label."""
    configuration = trial.configuration
    if trial.stage == SEARCH:
        whole = configuration.completed(definition.settings).text
        if len(whole) <= MAX_SHOWN:
            return whole
        name = f"#{trial.number} {_searched_label(definition.space.blends, configuration)}"
    elif trial.stage != BASELINES:
        name = f"repeat {trial.number + 1}: {configuration.text}"
    elif trial_source(definition, trial) == POOL_ALL:
        name = f"baseline {POOL_ALL}: {configuration.text}"
    else:
        name = f"baseline {configuration.text}"
    for pattern, short in _SHORT_FORMS.items():
        name = re.sub(pattern, short, name)
    return name if len(name) <= MAX_RUN_NAME else name[: MAX_RUN_NAME - 1] + "…"


def is_earlier_name(name: str, trial: EndedTrial) -> bool:
    """Return whether a run has a name that an earlier release gave it, and no user."""
    return name == trial.configuration.text or name.startswith(f"{trial.stage} #{trial.number} ")


def _searched_label(blends: Blends | None, configuration: Configuration) -> str:
    if blends and len(configuration.members) > 1:
        return " ".join([blends.default_name, *_changes(blends, configuration)])
    return configuration.text


def _changes(blends: Blends, blend: Configuration) -> list[str]:
    """Return how a blend differs from the default: `+NAME`, `NAME×2`, `-NAME` and its options."""
    default = blends.default
    before, after = dict(default.members), dict(blend.members)
    ratios = {model: after[model] / before[model] for model in after if model in before}
    unchanged = mode(ratios.values()) if ratios else 1  # only the ratios of weights matter
    added, reweighted, removed = [], [], []
    for name, model in blends.models.items():
        if model in ratios:
            if ratios[model] != unchanged:
                reweighted.append(f"{name}×{ratios[model] / unchanged:g}")
        elif model in after:
            added.append(f"+{name}")
        elif model in before:
            removed.append(f"-{name}")
    changes = [*added, *reweighted, *removed]
    whiten = blend.post_processing.whiten
    if whiten != default.post_processing.whiten:
        changes.append("unwhitened" if whiten is None else f"whiten={whiten:g}")
    if spread := blend.post_processing.spread:
        changes.append(f"spread={spread:g}")
    return changes
