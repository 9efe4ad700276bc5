"""A study's result in words."""

from ctxopt.study.results import GAIN_SHOWN, StudyResult, TargetResult


def result_sentences(result: StudyResult) -> list[str]:
    """Return a few sentences for each target."""
    return [_sentences(target, result.finished) for target in result.results]


def _sentences(result: TargetResult, finished: bool) -> str:
    if result.recommended is None:
        state = "found no winner" if finished else "has no winner yet"
        return f"For {result.target}, the search {state}."
    advice = "use" if result.verdict == GAIN_SHOWN else "the search's best is"
    text = f"For {result.target}, {advice} {result.recommended_text}"
    if result.held_out is None:
        return f"{text}. Its score of {result.recommended_score:.3f} is not held out."
    text += f". The fold winners score {result.held_out:.3f} on held-out items"
    if result.interval is None:
        return f"{text}."
    rivals = " / ".join(dict.fromkeys(result.fold_baselines))
    low, high = result.interval
    return (
        f"{text}, {result.gain:+.3f} against {rivals} "
        f"(95% interval {low:+.3f} to {high:+.3f}): {result.verdict}."
    )
