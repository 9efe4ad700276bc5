"""Fits the candidates of `auto` to a budget: first with fewer epochs, then with fewer models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ctxopt.contexts import custom
from ctxopt.errors import CtxoptError
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.timing import build_seconds
from ctxopt.progress import duration_text
from ctxopt.search_space.candidates import REFERENCE, FittedModel
from ctxopt.search_space.space import Allowance

# Few steps, so that studies under like budgets share their models in the cache.
_EPOCH_SHARES = (1, 0.7, 0.5, 0.35, 0.25, 0.15, 0)
# The default blend and word2vec get this much of the time. The rest is the search's.
_DEFAULT_SHARE = 0.6
_TIMED_SECONDS = 1.0


@dataclass(frozen=True)
class Schedule:
    """The candidates of a study, and what the budget has cost them."""

    candidates: list[FittedModel]
    seconds_per_work: float
    notes: list[str]


def schedule(
    models: ModelFactory,
    fit: Callable[[float], list[FittedModel]],
    count: int | None,
    allowance: Allowance,
) -> Schedule:
    """Return the first `count` candidates, such that their default blend fits the allowance.

    `fit` gives all of them, with some share of their usual epochs.
    """
    candidates = usual = _first(count, fit(1))
    first = models.settings.configuration(candidates[0].text).ingredient
    speed = build_seconds(first, models, _TIMED_SECONDS, allowance.workers) / candidates[0].work
    work_of_a_worker = _DEFAULT_SHARE * allowance.seconds / speed

    notes = []
    for share in _EPOCH_SHARES:
        candidates = _first(count, fit(share))
        left_out = _what_does_not_fit(candidates, work_of_a_worker, allowance.workers)
        # The reference keeps its epochs, so fewer cannot make it fit.
        if left_out <= {REFERENCE}:
            break
    if candidates[0].name in left_out:
        needed = candidates[0].work * speed / _DEFAULT_SHARE
        raise CtxoptError(
            f"The corpus is too large for the budget: {duration_text(allowance.seconds)} of it is "
            f"left, and the quickest model needs {duration_text(needed)}. Raise --budget, use "
            "less text, or give each training more cores with training.threads."
        )
    if candidates != usual:
        epochs = f"{share:.0%} of their usual epochs" if share else "one epoch each"
        notes.append(f"To fit the budget, the models get {epochs}. A larger one gains more.")
    if left_out:
        notes.append(f"The budget has no room for {', '.join(sorted(left_out))}.")
    kept = [each for each in candidates if each.name not in left_out]
    return Schedule(kept, speed, notes)


def _first(count: int | None, candidates: Sequence[FittedModel]) -> list[FittedModel]:
    """Return the first of our candidates, and all of the user's own."""
    own = [each for each in candidates if each.name.startswith(custom.PREFIX)]
    return [each for each in candidates if each not in own][:count] + own


def _what_does_not_fit(
    candidates: Sequence[FittedModel], work_of_a_worker: float, workers: int
) -> set[str]:
    """Hand the default's models and the reference to the workers in turn, and name the rest."""
    loads, left_out = [0.0] * workers, set()
    for each in candidates:
        if each.default_weight or each.name == REFERENCE:
            loads.sort()
            if loads[0] + each.work <= work_of_a_worker:
                loads[0] += each.work
            else:
                left_out.add(each.name)
    return left_out
