"""Warns of a corpus or a target that is too small for a study's scores to mean much."""

from collections.abc import Sequence

from ctxopt.evaluation.target import Target
from ctxopt.study.targets import LOW_COVERAGE_SHARE, POOLED

SMALL_CORPUS = 1_000_000  # tokens
SMALL_TARGET_ITEMS = 500


def small_corpus_warnings(tokens: int) -> list[str]:
    """Return the warning for a corpus with too few tokens to learn words from, if it is one."""
    if tokens >= SMALL_CORPUS:
        return []
    return [
        f"The corpus has only {tokens:,} tokens. On natural text that is too small "
        f"for meaningful scores. Use at least {SMALL_CORPUS:,}, and better ten times that."
    ]


def small_target_warnings(targets: Sequence[Target]) -> list[str]:
    """Return a warning for each target with too few items to show a small gain."""
    warnings = []
    for target in targets:
        scored, total = target.scored_items, target.total_items
        if target.holds_out and scored < SMALL_TARGET_ITEMS:
            advice = (
                f"{SMALL_TARGET_ITEMS} or more are better. Several benchmarks count as one with "
                f"--target {POOLED}."
            )
            if scored < LOW_COVERAGE_SHARE * total:
                advice += (
                    f" More text or a lower training.min_count would use more of its {total} items."
                )
            subject = "The benchmark" if target.name == "all" else f"The target {target.name}"
            warnings.append(
                f"{subject} has only {scored} usable items, so a small gain may not show. {advice}"
            )
    return warnings
