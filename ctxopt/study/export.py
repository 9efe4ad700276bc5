"""Builds the model of a study's answer, or of another configuration, and scores what is saved."""

import logging
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.folder import in_layout
from ctxopt.errors import CtxoptError, unknown
from ctxopt.evaluation.target import Target, TrialOutcomes
from ctxopt.ingredients.configuration import Configuration
from ctxopt.limits import check_limits
from ctxopt.progress import Progress
from ctxopt.search_space.default_blends import DEFAULT_BLENDS
from ctxopt.study.analysis import result_of
from ctxopt.study.baselines import fold_candidates
from ctxopt.study.card_scores import held_out_rows, own_rows
from ctxopt.study.definition import SEARCH
from ctxopt.study.estimate import default_workers
from ctxopt.study.inputs import Inputs
from ctxopt.study.model_amounts import configuration_amounts
from ctxopt.study.procedures import best_trial
from ctxopt.study.results import Answer
from ctxopt.study.storage.snapshot import Snapshot

_log = logging.getLogger("ctxopt")


@dataclass(frozen=True)
class ExportRequest:
    """What to export. With neither `configuration` nor `trial`, it is the target's answer."""

    target: str | None = None
    configuration: str | None = None
    trial: int | None = None  # its number in the main Optuna study
    dim: int | None = None  # to which the vectors are cut


@dataclass(frozen=True)
class ScoredView:
    """A model, or what a file keeps of it, with its own scores on a target."""

    model: Embedder
    outcomes: TrialOutcomes
    score: float | None  # on all the target's items but those of a test file
    covered: int
    # On a test file. Or else the answer's, if it does what the study's trial did on every item.
    held_out: float | None


@dataclass(frozen=True)
class Export:
    """A model that a study has built again. Each way to save it is scored by itself."""

    snapshot: Snapshot
    inputs: Inputs
    target: Target
    answer: Answer | None  # None if the user chose the configuration
    uncut: Embedder
    model: Embedder  # with any cut that the request asked for
    configuration: str  # of that, complete

    @cached_property
    def as_studied(self) -> ScoredView:
        """What the study's trial scored."""
        view = self._scored(self.inputs.scored(self.uncut))
        if self.answer and self._has_folds_score:
            return replace(view, held_out=self.answer.held_out)
        return view

    def word_file(self, *, by_form: bool) -> ScoredView:
        """Return what a file of word vectors holds."""
        is_same = self.model is self.uncut and self.inputs.scoring == "entries" and not by_form
        return self.as_studied if is_same else self._view(self.model.word_file(by_form=by_form))

    def folder(self, layout: str = "ctxopt", *, vectors_only: bool = False) -> ScoredView:
        """Return what a model folder holds, with its scores on its card."""
        model = in_layout(self.model, layout)
        if vectors_only and model.bm25:
            model = Embedder(model.analyser, model.rows, model.provenance)
        is_same = model is self.uncut and self.inputs.scoring == "model"
        view = self.as_studied if is_same else self._view(model)
        if self.answer and self._has_folds_score and view.held_out is not None:
            rows = held_out_rows(self.snapshot, self.target, self.answer)
        else:
            rows = own_rows(self.snapshot, self.target, view.outcomes, view.score)
        provenance = replace(model.provenance, scores=rows)
        scored = Embedder(model.analyser, model.rows, provenance, None, model.bm25, model.noise)
        return replace(view, model=scored)

    @property
    def _has_folds_score(self) -> bool:
        """Whether this is an answer, whose held-out score is that of the folds' choices."""
        return self.answer is not None and self.target.split_method == "drawn"

    def _view(self, model: Embedder) -> ScoredView:
        view = self._scored(model)
        if self._has_folds_score and _agree(view.outcomes, self.as_studied.outcomes, self.target):
            return replace(view, held_out=self.as_studied.held_out)
        return view

    def _scored(self, model: Embedder) -> ScoredView:
        target = self.target
        splits = [split for split, _ in target.parts]
        outcomes = self.inputs.outcomes(model, splits)
        score = target.score(
            {each.name: each.subset_scores(outcomes[each.name]) for each in splits}
        )
        covered = self.inputs.covered_items(model, [target])[target.name]
        on_test = target.held_out_score(outcomes, 0) if target.split_method == "given" else None
        return ScoredView(model, outcomes, score, covered, on_test)


def build_export(snapshot: Snapshot, request: ExportRequest, progress: Progress) -> Export:
    """Build what a request names, with the study's settings on the study's corpus."""
    definition = snapshot.definition
    settings = definition.settings
    wants_answer = request.configuration is None and request.trial is None
    target = _choose_target(snapshot, request.target, is_needed=wants_answer)
    open_inputs = cache(partial(Inputs.of_study, definition, progress=progress, to_run=False))
    name = request.configuration
    if name in DEFAULT_BLENDS and name not in definition.baselines:
        configuration = definition.searched_baselines.get(name)
        configuration = configuration or DEFAULT_BLENDS[name](open_inputs().models, progress)
    else:
        configuration = _named_configuration(snapshot, request, target)
    answer = None
    if configuration is None:
        answer = _answer(snapshot, target)
        configuration = settings.configuration(answer.configuration)

    earlier = snapshot.trained.get(configuration)
    if request.configuration and not earlier:
        check_limits(configuration_amounts(configuration))
    if earlier and earlier.measurement.trainer_version != configuration.version:
        release = earlier.measurement.versions["ctxopt"]
        _log.warning("ctxopt %s ran this trial, so the new vectors may score otherwise.", release)
    complete = configuration.completed(settings)
    _check_cut(complete.post_processing.max_dim or complete.width(settings), request.dim)

    inputs = open_inputs()
    cut = complete.cut(request.dim, settings)
    # A table that is used twice is kept, so that it is trained once.
    keep, workers = (
        definition.space.blends_models or cut != complete,
        default_workers(settings.training),
    )
    uncut = inputs.models.build(complete, progress, keep=keep, workers=workers)
    _check_cut(uncut.dim, request.dim)
    model = uncut if cut == complete else inputs.models.build(cut, progress, keep=True)
    return Export(snapshot, inputs, target, answer, uncut, model, cut.text)


def _check_cut(present: int | None, wanted: int | None) -> None:
    if present and wanted is not None and not 1 <= wanted <= present:
        raise CtxoptError(f"The vectors have {present} dimensions, and cannot be cut to {wanted}.")


def _agree(ours: TrialOutcomes, theirs: TrialOutcomes, target: Target) -> bool:
    """Return whether two models have the same outcome on each scored item, but for rounding."""
    return all(
        np.allclose(a[split.items(subset)], b[split.items(subset)], atol=1e-5, equal_nan=True)
        for split, subset in target.parts
        for a, b in zip(ours[split.name], theirs[split.name], strict=True)
    )


def _named_configuration(
    snapshot: Snapshot, request: ExportRequest, target: Target
) -> Configuration | None:
    if request.configuration is not None and request.trial is not None:
        raise CtxoptError("Give either a configuration or a trial, not both.")
    if request.trial is not None:
        by_number = {trial.number: trial for trial in snapshot.trials_in(SEARCH)}
        if request.trial not in by_number:
            raise CtxoptError(
                f"The search of {snapshot.name!r} has no finished trial {request.trial}. "
                "`ctxopt study show --table trials` lists them."
            )
        return by_number[request.trial].configuration
    if request.configuration is None:
        return None
    if request.configuration in snapshot.definition.baselines:
        return _baseline_choice(snapshot, request.configuration, target)
    return snapshot.definition.settings.configuration(request.configuration)


def _baseline_choice(snapshot: Snapshot, name: str, target: Target) -> Configuration:
    """Return the best, on all of a target's items, of what a baseline's name stands for."""
    searches = snapshot.searches_of(target)
    candidates = [each for search in searches for each in fold_candidates(snapshot, search)[name]]
    best = best_trial(snapshot.trials_of(candidates), lambda trial: trial.score(target))
    return best.configuration if best else candidates[0]


def _choose_target(snapshot: Snapshot, name: str | None, is_needed: bool) -> Target:
    targets = {target.name: target for target in snapshot.definition.targets}
    if name is None and is_needed and len(targets) > 1:
        raise CtxoptError(f"Name one of the study's targets with --target: {', '.join(targets)}.")
    if name is None:
        return snapshot.definition.targets[0]
    if name not in targets:
        raise unknown("target", name, targets, f"the study {snapshot.name!r}")
    return targets[name]


def _answer(snapshot: Snapshot, target: Target) -> Answer:
    result = next(each for each in result_of(snapshot).results if each.target == target.name)
    if result.answer is None:
        raise CtxoptError(
            f"The study {snapshot.name!r} has no answer for {target.name}, since no trial has a "
            "score on it. `ctxopt study run` starts it, and `ctxopt study show` says more."
        )
    if result.answer.provisional:
        _log.warning("The study has not finished, so this answer is provisional.")
    return result.answer
