"""Names a trial's run in MLflow, whose pages show only the start of a long name."""

import re
from statistics import mode

from ctxopt.ingredients.configuration import Configuration
from ctxopt.search_space.blends import Blends
from ctxopt.search_space.space import SearchSpace
from ctxopt.study.definition import SEARCH
from ctxopt.study.storage.trial_result import EndedTrial

MAX_SHOWN = 30
MAX_RUN_NAME = 120  # some databases take no more than 250 characters
_SHORT_FORMS = {
    r"window:size=": "window ",
    r",(weighting|position)=": " ",
    r",cross=yes": " cross",
    r",stop=remove": " no-stop",
}


def run_name(space: SearchSpace, trial: EndedTrial) -> str:
    """Return a configuration's text or, if that is long, the trial's number and a short form."""
    configuration = trial.configuration
    if len(configuration.text) <= MAX_SHOWN:
        return configuration.text
    text = configuration.text
    if len(configuration.members) > 1 and space.blends and trial.stage == SEARCH:
        text = " ".join([space.blends.default_name, *_changes(space.blends, configuration)])
    elif len(configuration.members) > 1:
        contexts = dict.fromkeys(model.name for model in configuration.ingredients)
        text = f"blend of {len(configuration.members)}: {' & '.join(contexts)}"
    for pattern, short in _SHORT_FORMS.items():
        text = re.sub(pattern, short, text)
    stage = "" if trial.stage == SEARCH else f"{trial.stage} "
    name = f"{stage}#{trial.number} {text}"
    return name if len(name) <= MAX_RUN_NAME else name[: MAX_RUN_NAME - 1] + "…"


def _changes(blends: Blends, blend: Configuration) -> list[str]:
    """Return how a blend differs from the default: `+NAME`, `NAME×2`, `-NAME` and its whitening."""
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
    return changes
