"""Names a trial's run in MLflow, whose pages show only the start of a long name."""

import re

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


def run_name(trial: EndedTrial) -> str:
    """Return a configuration's text or, if that is long, the trial's number and a short form."""
    configuration = trial.configuration
    if len(configuration.text) <= MAX_SHOWN:
        return configuration.text
    text = configuration.text
    if len(configuration.members) > 1:
        contexts = dict.fromkeys(model.contexts.text for model, _ in configuration.members)
        text = f"blend of {len(configuration.members)}: {' & '.join(contexts)}"
    for pattern, short in _SHORT_FORMS.items():
        text = re.sub(pattern, short, text)
    stage = "" if trial.stage == SEARCH else f"{trial.stage} "
    name = f"{stage}#{trial.number} {text}"
    return name if len(name) <= MAX_RUN_NAME else name[: MAX_RUN_NAME - 1] + "…"
