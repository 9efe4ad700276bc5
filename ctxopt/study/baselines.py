"""Which baselines a study trains, which of them each fold chooses, and what is reseeded."""

from ctxopt.errors import CtxoptError
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.pretrained import WholeSource
from ctxopt.search_space.default_blends import DEFAULT_BLENDS
from ctxopt.search_space.sources import named_sources
from ctxopt.search_space.space import POOL_ALL
from ctxopt.search_space.spaces import space_type
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.settings import StudySettings
from ctxopt.study.storage.snapshot import FoldSearch, Snapshot
from ctxopt.study.storage.trial_result import TrialResult

# These are the bag paper's, with one configuration for each of evaluation.baseline_sizes.
_SIZED_BASELINES = ("bow", "posit")


def named_baselines(settings: StudySettings) -> dict[str, list[Configuration]]:
    """Return a new study's baselines, each with the configurations that a fold chooses among."""
    names = settings.evaluation.baselines
    if names is None:
        names = space_type(settings).default_baselines(settings)
    default = space_type(settings).default_blend_name()
    if default and default not in names:
        names = [default, *names]  # the search starts from it, so its gain is measured from there
    sizes = settings.evaluation.baseline_sizes
    baselines = {}
    for name in names:
        if name in (POOL_ALL, *DEFAULT_BLENDS):
            texts = []  # they depend on the search, and on the corpus
        elif name in _SIZED_BASELINES:
            texts = [f"{name}:{size} subsample=pairs" for size in sizes]
        else:
            texts = [name]
        baselines[name] = [
            settings.configuration(text).changed(lambda each: each.suited_to(settings))
            for text in texts
        ]
        if not all(each.can_be_exported or each.is_plain for each in baselines[name]):
            raise CtxoptError(f"A whole source cannot be blended or whitened, as in {name!r}.")
    for source in named_sources(settings).values():
        whole = WholeSource(source.source_name)
        baselines[whole.without_paths().name] = [Configuration.blend({whole: 1})]
    return baselines


def fold_candidates(snapshot: Snapshot, search: FoldSearch) -> dict[str, list[Configuration]]:
    """Return, by baseline, the configurations that one fold chooses among."""
    candidates = dict(snapshot.definition.baselines)
    if POOL_ALL in candidates:
        bags = snapshot.definition.space.pool
        candidates[POOL_ALL] = [search.pool or bags.full] if bags else []
    return candidates


def fold_choices(snapshot: Snapshot, search: FoldSearch) -> dict[str, TrialResult]:
    """Return each baseline's best trial on a fold's development half, the best baseline first.

    A baseline that has no trial with a defined score there is left out.
    """
    scores: dict[str, float] = {}
    choices: dict[str, TrialResult] = {}
    for name, configurations in fold_candidates(snapshot, search).items():
        for trial in snapshot.trials_of(configurations):
            score = trial.development_score(search.name)
            if score is not None and (name not in scores or score > scores[name]):
                scores[name], choices[name] = score, trial
    ranked = sorted(choices, key=lambda name: -scores[name])
    return {name: choices[name] for name in ranked}


def fixed_baselines(definition: StudyDefinition) -> list[Configuration]:
    """Return the baselines' configurations that do not depend on the search."""
    configurations = [each for group in definition.baselines.values() for each in group]
    return list(dict.fromkeys(configurations))


def separate_baselines(definition: StudyDefinition) -> list[Configuration]:
    """Return the fixed baselines that the search does not train itself."""
    searched = definition.searched_baselines.values()
    return [each for each in fixed_baselines(definition) if each not in searched]


def baselines_to_train(snapshot: Snapshot) -> list[Configuration]:
    """Return the separate baselines, and the pool of every fold with a winner."""
    configurations = separate_baselines(snapshot.definition)
    for search in snapshot.searches:
        if search.winner:
            configurations += fold_candidates(snapshot, search).get(POOL_ALL, [])
    return list(dict.fromkeys(configurations))


def reseeds_to_train(snapshot: Snapshot) -> list[Configuration]:
    """Return each fold's winner and its best baseline, under each fresh seed."""
    settings = snapshot.definition.settings
    configurations = []
    for search in snapshot.searches:
        if search.winner:
            choices = fold_choices(snapshot, search).values()
            best_baseline = [each for each in choices if each.configuration.can_be_exported][:1]
            for trial in (search.winner, *best_baseline):
                configurations += reseeded(trial.configuration, settings)
    return list(dict.fromkeys(configurations))


def reseeded(configuration: Configuration, settings: StudySettings) -> list[Configuration]:
    """Return a configuration under each of the `evaluation.reseeds` seeds after the study's."""
    first = settings.training.seed + 1
    seeds = range(first, first + settings.evaluation.reseeds)
    return [configuration.with_settings({"seed": seed}) for seed in seeds]
