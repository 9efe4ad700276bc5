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
    """Return one warning for all the targets with too few items to show a small gain, if any."""
    small = [each for each in targets if each.holds_out and each.scored_items < SMALL_TARGET_ITEMS]
    if not small:
        return []
    if len(small) > 1:
        counts = ", ".join(f"{each.name}: {each.scored_items}" for each in small)
        finding = f"{len(small)} targets have few usable items ({counts})"
    else:
        subject = "The benchmark" if small[0].name == "all" else f"The target {small[0].name}"
        finding = f"{subject} has only {small[0].scored_items} usable items"
    warning = (
        f"{finding}, so a small gain may not show. {SMALL_TARGET_ITEMS} or more are better. "
        f"Several benchmarks count as one with --target {POOLED}."
    )
    if any(each.scored_items < LOW_COVERAGE_SHARE * each.total_items for each in small):
        warning += " More text or a lower training.min_count would make more items usable."
    return [warning]
