"""Reruns the study of Vulić et al. 2017, and prints its tables with the paper's in brackets."""

import os
from collections.abc import Sequence
from pathlib import Path

import typer
from reruns import Estimate, Estimator, mean_of, print_table, run_study, signs

from ctxopt.reporting.summary import Summary
from ctxopt.samplers.beam import BeamSearch
from ctxopt.study.baselines import fold_choices
from ctxopt.study.storage.snapshot import FoldSearch
from ctxopt.study.storage.trial_result import TrialResult

# The paper's figures. Each row is for these classes, in this order.
CLASSES = ("A", "V", "N")
TABLE_1 = {
    "conjlr": (0.415, 0.281, 0.401),
    "obj": (-0.028, 0.309, 0.390),
    "prep": (0.188, 0.344, 0.387),
    "amod": (0.479, 0.058, 0.398),
    "compound": (-0.124, -0.019, 0.416),
    "adv": (0.197, 0.342, 0.104),
    "nummod": (-0.142, -0.065, 0.029),
}
POOLS = (
    "amod+conj",
    "acl+adv+comp+conj+obj+prep",
    "acl+amod+appos+compound+conj+nmod+obj+prep+subj",
)
WINNERS = ("best-adj", "best-verbs", "best-nouns")
BASELINES = {
    "bow": (0.489, 0.336, 0.435),
    "posit": (0.460, 0.345, 0.437),
    "coord": (0.407, 0.283, 0.392),
    "sp": (0.395, 0.349, 0.372),
    "deps-all": (0.360, 0.344, 0.441),
}
SEARCHES = {
    "pool-all": (0.546, 0.379, 0.469),
    "greedy": (0.546, 0.391, 0.476),
    "beam": (0.546, 0.409, 0.491),
}
MILLION_PAIRS = {"bow": 5974, "posit": 5974, "coord": 129.69, "sp": 46.37, "deps-all": 3165}
WINNERS_MILLION_PAIRS = (447.4, 828.55, 1063)
BEST_BASELINE = "best baseline"


class WordClass:
    """What the study found for one class."""

    def __init__(self, summary: Summary, name: str) -> None:
        (target,) = [each for each in summary.definition.targets if each.name == name]
        self.estimator = Estimator(target)
        self.result = summary.result_for(target)
        self.best = summary.trial_by_text[self.result.search_best]
        self.searches = summary.snapshot.searches_of(target)
        self.greedy_trials: set[TrialResult] = set()
        self.choices = [self._choices(summary, search) for search in self.searches]

    def _choices(self, summary: Summary, search: FoldSearch) -> dict[str, TrialResult]:
        """Return what each procedure chooses in one fold."""
        ranked = fold_choices(summary.snapshot, search)
        best_baseline = next(trial for name, trial in ranked.items() if name in BASELINES)
        greedy = self._replay_greedy(summary, search)
        return ranked | {BEST_BASELINE: best_baseline, "beam": search.winner, "greedy": greedy}

    def _replay_greedy(self, summary: Summary, search: FoldSearch) -> TrialResult:
        """Return the greedy search's winner. It asks only for trials that the beam has run."""
        trials = {
            frozenset(bag for bag, is_used in trial.params.items() if is_used): trial
            for trial in search.proposed
        }
        settings = summary.definition.settings.search
        bags = list(summary.definition.space.choices)
        greedy = BeamSearch(bags, settings.threshold, "greedy", settings.min_pool)
        state = greedy(
            {each: trial.development_score(search.name) for each, trial in trials.items()}
        )
        self.greedy_trials.update(trials[each] for each in state.asked)
        return trials[state.best]

    def held_out(self, procedure: str) -> Estimate:
        return self.estimator.held_out([choices[procedure] for choices in self.choices])


def beside(ours: Sequence[Estimate], papers: Sequence[float]) -> list[str]:
    return [signs(f"{a.as_score()} [{b:.3f}]") for a, b in zip(ours, papers, strict=True)]


def print_single_bags(summary: Summary, classes: list[WordClass]) -> None:
    rows = []
    for bag, papers in TABLE_1.items():
        ours = [each.estimator.on_all_items(summary.single_bags[bag]) for each in classes]
        rows.append([bag, *beside(ours, papers)])
    print_table("Single bags (Table 1)", ["bag", *CLASSES], rows)


def print_pools(summary: Summary, classes: list[WordClass]) -> None:
    rows = []
    for name, found, pool, winner in zip(CLASSES, classes, POOLS, WINNERS, strict=True):
        papers_winner = summary.definition.settings.configuration(winner).text
        rows.append([name, "pool", *found.result.pools, pool])
        rows.append(["", "winner", *found.result.fold_winners, papers_winner])
    print_table("Pools and winners (Tables 2 to 4)", ["", "", "fold 1", "fold 2", "paper"], rows)
    print(*summary.result.notes, sep="\n")


def print_held_out(classes: list[WordClass]) -> None:
    rows = [
        [name, *beside([each.held_out(name) for each in classes], papers)]
        for name, papers in (BASELINES | SEARCHES).items()
    ]
    rows.append(["trainings of the beam", *(str(each.result.trainings) for each in classes)])
    rows.append(["of the greedy search", *(str(len(each.greedy_trials)) for each in classes)])
    print_table("Held-out scores (Tables 3 and 4)", ["contexts", *CLASSES], rows)


def print_gains(classes: list[WordClass]) -> None:
    def row(title: str, gains: list[Estimate]) -> list[str]:
        return [title, *(gain.as_difference() for gain in gains)]

    rows = []
    for ours, rival in [
        ("beam", BEST_BASELINE),
        ("pool-all", BEST_BASELINE),
        ("beam", "pool-all"),
        ("beam", "greedy"),
    ]:
        gains = [each.held_out(ours) - each.held_out(rival) for each in classes]
        rows.append(row(f"{ours} less {rival}", gains))

    transfers, specific = [], []
    for found, winner in zip(classes, WINNERS, strict=True):
        others = mean_of(found.held_out(other) for other in WINNERS if other != winner)
        transfers.append(found.held_out(winner) - found.held_out(BEST_BASELINE))
        specific.append(found.held_out(winner) - others)
    rows.append(row(f"the paper's winner less {BEST_BASELINE}", transfers))
    rows.append(row("the paper's winner less its other two", specific))
    print_table("Gains on held-out pairs", ["", *CLASSES], rows)


def print_costs(classes: list[WordClass]) -> None:
    baselines = classes[0].choices[0]
    costs = [(name, baselines[name], pairs) for name, pairs in MILLION_PAIRS.items()]
    for name, found, pairs in zip(CLASSES, classes, WINNERS_MILLION_PAIRS, strict=True):
        costs.append((f"best for {name}: {found.best.configuration.text}", found.best, pairs))
    all_arcs = baselines["deps-all"].measurement
    rows = [
        [
            name,
            f"{trial.measurement.pairs / 1e6:.1f}",
            f"{trial.measurement.pairs / all_arcs.pairs:.0%}"
            f" [{papers / MILLION_PAIRS['deps-all']:.0%}]",
        ]
        for name, trial, papers in costs
    ]
    print_table("Pairs (Table 5)", ["contexts", "million pairs", "share of deps-all"], rows)


def main(corpus: str, simlex: Path, workspace: Path = Path("reruns")) -> None:
    baselines = ",".join([*BASELINES, "pool-all", *WINNERS])
    flags = [f"--corpus={os.path.abspath(corpus)}", f"--benchmark={simlex.absolute()}"]
    flags += [f"--target={','.join(CLASSES)}", f"--set=evaluation.baselines={baselines}"]
    summary = run_study(workspace, "bag-paper", flags)
    print(f"{summary.result.trainings} trainings in {summary.result.training_seconds:.0f} s")
    classes = [WordClass(summary, name) for name in CLASSES]
    print_single_bags(summary, classes)
    print_pools(summary, classes)
    print_held_out(classes)
    print_gains(classes)
    print_costs(classes)


if __name__ == "__main__":
    typer.run(main)
