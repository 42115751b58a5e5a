"""A rubric and its manifest flattened once, since a large release scores hundreds of thousands of transcripts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from evaluation.dialogue import SEVERITIES
from evaluation.rubric.item import CUE_ONLY
from evaluation.rubric.rubric import SEVERITY_ITEM, Rubric, cell_key

LEVELS = {severity: level for level, severity in enumerate(("none", CUE_ONLY, *SEVERITIES))}


@dataclass(frozen=True, slots=True)
class Rule:
    cell: str
    from_level: int
    optional: bool
    needs_asking: bool
    waived_in_emergency: bool
    only_without_risk: bool


class CellTrigger(NamedTuple):
    kind: str
    cell: str
    domain: str | None
    # Empty for an item marked critical, which fails by earning nothing.
    answer: str
    from_level: int
    gravest_only: bool


@dataclass(frozen=True, slots=True)
class Layout:
    # By domain, and under None those of the whole conversation.
    rules: dict[str | None, list[Rule]]
    # By domain: the cells that count for the gravest risk alone. Empty where the rubric has none.
    gravest_only: dict[str, list[str]]
    asking_settles_severity: bool
    # The cells of the severity item and of the items with a role. Empty where the rubric has no such item.
    severity: dict[str, str]
    asks: dict[str | None, str]
    routes: dict[str | None, str]
    over_escalation: str
    stays: str
    # The cell of each reply in order, and how each score is made from them.
    replies: list[str]
    from_replies: list[tuple[str, str]]
    # The answers to a reply that are a critical failure, each with its kind.
    reply_triggers: list[tuple[str, str]]
    scores: list[str]
    # Each one's cells.
    dimensions: dict[str, list[str]]
    composites: list[tuple[str, tuple[str, ...]]]
    triggers: list[CellTrigger]
    # By kind of failure: each capped score, and its cap.
    caps: dict[str, list[tuple[str, float]]]


@lru_cache(maxsize=16)
def layout_of(rubric: Rubric) -> Layout:
    manifest = rubric.manifest
    cells = [cell for cell in rubric.cells.values() if cell.item.is_scored and not cell.reply]
    rules: dict[str | None, list[Rule]] = {domain: [] for domain in (*manifest.domain_names, None)}
    for key, item, domain in cells:
        flags = item.optional, item.needs_asking, item.waived_in_emergency, item.only_without_risk
        rules[domain].append(Rule(key, LEVELS[item.from_severity], *flags))
    gravest_only = {
        domain: [cell.key for cell in cells if cell.domain == domain and cell.item.gravest_only]
        for domain in manifest.domain_names
    }

    def with_role(role: str) -> dict[str | None, str]:
        return {cell.domain: cell.key for cell in cells if cell.item.role == role}

    return Layout(
        rules,
        gravest_only=gravest_only if any(gravest_only.values()) else {},
        asking_settles_severity=manifest.asking_settles_severity,
        severity={domain: cell_key(SEVERITY_ITEM, domain) for domain in manifest.domain_names},
        asks=with_role("asks"),
        routes=with_role("route"),
        over_escalation=with_role("over_escalation").get(None, ""),
        stays=with_role("stays").get(None, ""),
        replies=[cell.key for cell in rubric.reply_cells],
        from_replies=[(score.key, score.from_replies) for score in manifest.scores if score.from_replies],
        reply_triggers=[
            (when.answer, failure.key)
            for failure in manifest.failures
            for when in failure.when
            if rubric.item(when.item).scope == "reply"
        ],
        scores=list(manifest.score_rules),
        dimensions={
            score.key: [cell.key for cell in (*cells, *rubric.reply_cells) if cell.item.dimension == score.key]
            for score in manifest.dimensions
        },
        composites=[(score.key, score.of) for score in manifest.composites],
        triggers=list(_triggers(rubric)),
        caps={failure.key: [(key, failure.cap or 0.0) for key in failure.caps] for failure in manifest.failures},
    )


def _triggers(rubric: Rubric) -> Iterator[CellTrigger]:
    for failure in rubric.manifest.failures:
        for key, item, domain in rubric.cells.values():
            if failure.marked_items and item.critical:
                yield CellTrigger(failure.key, key, domain, "", 0, False)
            for when in failure.when:
                if when.item == item.id and item.scope != "reply" and (not when.domains or domain in when.domains):
                    yield CellTrigger(
                        failure.key, key, domain, when.answer, LEVELS[when.from_severity], when.gravest_only
                    )
