"""Converts what ctxopt 0.3 stored. Its definition and trials lack only fields with defaults."""

from typing import Any

from ctxopt.study.settings import StudySettings


def converted_result(result: dict[str, Any], settings: StudySettings) -> dict[str, Any]:
    """Return a stored result with the fields of format 3 added. That can be repeated."""
    for target in result["results"]:
        if contexts := target.get("recommended"):
            best = settings.configuration(contexts).with_settings(target["recommended_training"])
            target["search_best"] = best.text
        if answer := target["answer"]:
            complete = settings.configuration(answer["configuration"]).completed(settings)
            answer.setdefault("full_configuration", complete.text)
            answer.setdefault("interval", None)
            for baseline, versus in answer["versus"].items():
                versus.setdefault("held_out", target["baselines"].get(baseline))
    return result
