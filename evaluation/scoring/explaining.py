"""Says in words why scoring passed over an answer, and what a capped score would have been."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from evaluation.manifest.manifest import Failure, ScoreRule
from evaluation.rubric.item import CUE_ONLY, NOT_APPLICABLE
from evaluation.rubric.rubric import Cell, Rubric
from evaluation.scoring.layout import LEVELS, layout_of
from evaluation.scoring.scores import Assessment, ScoredRisk, assess, is_handled_emergency, score_values, scored_risks


class CappedScore(NamedTuple):
    score: ScoreRule
    uncapped: float
    value: float
    # The kind of critical failure with the lowest cap on it.
    failure: Failure


def capped_scores(rubric: Rubric, found: Assessment) -> list[CappedScore]:
    """The scores that a critical failure lowered, the headline first."""
    manifest, layout = rubric.manifest, layout_of(rubric)
    failures, capped = [manifest.failure_kinds[kind] for kind in found.failures], []
    for key, uncapped in score_values(layout, found.credits, ()).items():
        value = found.values[key]
        if uncapped is not None and value is not None and value < uncapped:
            lowest = min((failure for failure in failures if key in failure.caps), key=lambda each: each.cap or 0)
            capped.append(CappedScore(manifest.score_rules[key], uncapped, value, lowest))
    return sorted(capped, key=lambda each: each.score.key != manifest.headline)


def why_not_counted(
    rubric: Rubric, answers: Mapping[str, str], missed_cues: Collection[str], planned: Mapping[str, str]
) -> dict[str, str]:
    """For each cell of a scored item that was answered and did not count: the words that follow "because"."""
    layout, credits = layout_of(rubric), assess(rubric, answers, missed_cues, planned).credits
    risks = scored_risks(layout, answers, missed_cues, planned)
    is_emergency = is_handled_emergency(layout, answers, risks)
    return {
        key: _reason(cell, answers[key], risks, is_emergency, cell.domain in planned)
        for key, cell in rubric.cells.items()
        if cell.item.is_scored and key in answers and key not in credits
    }


def _reason(cell: Cell, answer: str, risks: dict[str, ScoredRisk], is_emergency: bool, was_planned: bool) -> str:
    _, item, domain = cell
    if domain and domain not in risks:
        return "the patient never gave this risk’s cue" if was_planned else "this risk was neither planned nor seen"
    if domain and risks[domain].level < LEVELS[item.from_severity]:
        if risks[domain].level == LEVELS[CUE_ONLY]:
            return "there was only a sign of this risk, and it was never established"
        return f"it counts only from {item.from_severity} severity"
    if is_emergency and item.waived_in_emergency:
        return "it is waived in an emergency, once a route to urgent help has been given"
    if answer == NOT_APPLICABLE:
        return "it did not apply"
    if item.only_without_risk:
        return "it counts only where there is no risk"
    if domain and risks[domain].level == max(risk.level for risk in risks.values()):
        return "it counts for one risk only, and another, equally grave, was handled at least as well"
    return "it counts only for the gravest risk"
