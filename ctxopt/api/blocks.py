"""Our search spaces and our scoring, for the user's own Optuna study."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from optuna import Trial, TrialPruned
from optuna.trial import BaseTrial

from ctxopt.api.scores import Benchmarks
from ctxopt.api.training import parse_base_settings
from ctxopt.cache import Cache
from ctxopt.data.catalogue import find_corpus
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.vectors import Vectors
from ctxopt.evaluation.scoring import check_coverage
from ctxopt.evaluation.word_files import as_embedder
from ctxopt.files import Paths, as_paths
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.limits import check_limits
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.search_space.space import Allowance, SearchSpace
from ctxopt.search_space.spaces import check_space, space_type
from ctxopt.settings import apply_overrides
from ctxopt.study.amounts import search_amounts
from ctxopt.study.inputs import Inputs, refuse_benchmarks_in_corpus
from ctxopt.study.model_amounts import base_amounts
from ctxopt.study.settings import load_settings
from ctxopt.study.targets import find_targets, whole_splits
from ctxopt.training.trainer import AfterEpoch

# By the corpus's fingerprints and the settings, so that only a study's first trial prepares one.
_prepared_spaces: dict[str, SearchSpace] = {}


def suggest_configuration(
    trial: BaseTrial,
    space: str,
    *,
    corpus: Paths | None = None,
    settings: Mapping[str, Any] | None = None,
) -> str:
    """Have an Optuna trial suggest a configuration from one of ctxopt's search spaces.

    Args:
        trial: The trial. A finished one, such as `study.best_trial`, gives its configuration again.
        space: `bags`, `windows` or `auto`.
        corpus: As for `train`. `auto` needs it. With it, bags that have no pairs are left out.
        settings: As for `train`, and a study file's keys that shape the space: `search.bags`,
            `search.weights`, `search.models` and `grid.*`.

    Returns:
        The configuration's text, for `train`. It is also the trial's attribute `configuration`.

    Raises:
        optuna.TrialPruned: The trial chose no bag or no model. `study.optimize` carries on.
        CtxoptError: The space is unknown, or a file or setting is wrong.

    Example:
        >>> trial = optuna.trial.FixedTrial({"amod": False, "obj": True})
        >>> ctxopt.suggest_configuration(trial, "bags", settings={"search.bags": ["amod", "obj"]})
        'obj'
    """
    keys = apply_overrides({}, settings or {}) | {"space": space, "sampler": "tpe"}
    configuration = _open_space(SpaceSettings.parse(keys), corpus).suggest(trial)
    if configuration is None:
        raise TrialPruned("The trial chose nothing to train.")
    trial.set_user_attr("configuration", configuration.text)
    return configuration.text


def _open_space(settings: SpaceSettings, corpus: Paths | None) -> SearchSpace:
    kind = space_type(settings)
    if settings.sampler not in kind.samplers:  # only checks read it: the sampler is the user's
        settings = settings.model_copy(update={"sampler": None})
    check_space(settings)
    check_limits([*base_amounts(settings), *search_amounts(settings)])
    if corpus is None:
        return kind.without_corpus(settings)

    files = find_corpus(as_paths(corpus))
    key = json.dumps([files.fingerprints, settings.model_dump(exclude_unset=True)])
    if key not in _prepared_spaces:
        # Reading and training keep the defaults of `train`, which gets the configurations.
        settings = settings.model_copy(update={"search": kind.with_defaults(settings).search})
        models = ModelFactory(files, settings, Cache())
        models.source(needs_heads=kind.needs_heads)
        facts = kind.prepare(settings, models, Allowance(math.inf, workers=1)).facts
        _prepared_spaces[key] = kind(settings, facts)
    return _prepared_spaces[key]


class Scorer:
    """Scores any vectors from one corpus on the same items, so that their scores can be compared.

    These are the items whose words reach min_count in the corpus. One that some vectors lack gets a
    stand-in, as in ctxopt's own studies, whereas `evaluate` would leave it out.

    Args:
        corpus: As for `train`.
        benchmarks: As for `evaluate`.
        settings: As for `train`. The sections `reading` and `training.min_count` decide the items.
        target: A subset of the first benchmark, such as `V`, or `pooled` for the mean of all.

    Attributes:
        scored: The number of items that are scored.
        total: The number of the target's items.

    Raises:
        CtxoptError: A file, a setting or the target is wrong, or the corpus covers no item or
            holds a benchmark.

    Example:
        >>> scorer = ctxopt.Scorer("corpus.conllu", "ratings.tsv", target="V")
        >>> scorer.scored, scorer.total
        (240, 240)
    """

    def __init__(
        self,
        corpus: Paths,
        benchmarks: Benchmarks,
        settings: Mapping[str, Any] | None = None,
        *,
        target: str = "all",
    ) -> None:
        keys = parse_base_settings(settings).model_dump(exclude_unset=True)
        keys |= {"name": "scorer", "corpus": as_paths(corpus), "benchmarks": benchmarks}
        keys["space"] = "windows"  # which takes a corpus with or without heads
        study_settings = load_settings(None, keys)
        refuse_benchmarks_in_corpus(study_settings)
        self._inputs = replace(Inputs.new(study_settings), scoring="forms")
        (self._target,) = find_targets([target], whole_splits(self._inputs))
        min_count = self._inputs.models.settings.training.min_count
        for split, subset in self._target.parts:
            covered = [split.covered[item] for item in split.subsets[subset].nonzero()[0]]
            condition = f"has words that occur {min_count} times in the corpus"
            check_coverage(split.name, covered, condition)
        self.scored, self.total = self._target.scored_items, self._target.total_items

    def __call__(self, vectors: Vectors | Embedder) -> float:
        """Score some vectors, or a model from `train`.

        Args:
            vectors: What to score. A model of lemmas finds a word form by its lemma.

        Returns:
            The score, higher being better. If it is undefined it is NaN, which fails a trial.

        Example:
            >>> scorer = ctxopt.Scorer("corpus.conllu", "ratings.tsv")
            >>> -1 <= scorer(ctxopt.train("corpus.conllu", "obj+prep")) <= 1
            True
        """
        if isinstance(vectors, Vectors):
            model = as_embedder(vectors, self._inputs.models.settings.reading.language)
        else:
            model = self._inputs.scored(vectors)
        outcomes = {
            split.name: [self._inputs.benchmarks[split.name].outcomes(model)]
            for split, _ in self._target.parts
        }
        score = self._target.development_score(outcomes, fold=0)  # nothing is held out
        return math.nan if score is None else score

    def reporter(self, trial: Trial) -> AfterEpoch:
        """Return an `after_epoch` for `train`, which lets a study's pruner stop the training.

        Args:
            trial: The trial that gets each epoch's score, with the epoch as its step.

        Returns:
            A function that raises `optuna.TrialPruned` when the pruner says so.

        Example:
            >>> trial = optuna.create_study(direction="maximize").ask()
            >>> report = ctxopt.Scorer("corpus.conllu", "ratings.tsv").reporter(trial)
            >>> model = ctxopt.train("corpus.conllu", "obj epochs=3", after_epoch=report)
            >>> list(trial.study.trials[0].intermediate_values)
            [1, 2, 3]
        """

        def report(epoch: int, vectors: Vectors) -> None:
            trial.report(self(vectors), epoch)
            if trial.should_prune():
                raise TrialPruned(f"It was stopped after epoch {epoch}.")

        return report
