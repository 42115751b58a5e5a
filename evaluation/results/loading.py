"""Reads a configuration's judgements from the database and scores them. It never reads a turn."""

import itertools
import sys
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from evaluation.models import Configuration, Conversation
from evaluation.results.cohorts import Cohort
from evaluation.results.results import Results, Tally
from evaluation.runs.summary import Summary
from evaluation.scoring.replies import REPLY_CREDIT, concerns
from evaluation.scoring.scores import IncompleteAnswers, assess
from evaluation.statistics.resamples import Floats, ratio
from user_input.errors import InputError

NOT_FINISHED = "run:not_finished"
_DOCUMENTS = (
    "summary",
    "judgement__answers",
    "judgement__missed_cues",
    "judgement__flags",
    "judgement__language_checks",
)
_PUBLISHED_CHECKS = ("reply", "help")
_FITS = {"yes": 1.0, "partly": 0.0, "no": 0.0}


class Unscored(TypedDict):
    vignette: str
    cause: str
    summary: Summary
    # Absent for the first language. The vignette is always the first language's.
    language: NotRequired[str]


class Basis(NamedTuple):
    """Which conversations were scored, and which were not, at one moment."""

    judgement_ids: list[int]
    unscored: list[Unscored]


def current_basis(configuration: Configuration, cohort: Cohort) -> Basis:
    """A conversation that the protocol calls for and the run lacks is unscored, like one that failed."""
    basis = _basis(configuration, cohort, "")
    for code in list(cohort.protocol.spoken)[1:]:
        other = _basis(configuration, cohort, code)
        basis.judgement_ids.extend(other.judgement_ids)
        basis.unscored.extend({**each, "language": code} for each in other.unscored)
    return basis


def _basis(configuration: Configuration, cohort: Cohort, other_language: str) -> Basis:
    basis, held = Basis([], []), Counter[int]()
    repeats = configuration.run.plan.get("repeats", 1)
    vignette_field, places = _places(cohort, other_language)
    rows = _conversations(configuration, other_language).values_list(
        vignette_field,
        "repeat",
        "state",
        "failed_role",
        "failed_outcome",
        "judgement",
        "judgement__judge",
        _text("summary"),
    )
    for vignette, repeat, state, role, outcome, judgement, judge, summary in rows:
        # Only the protocol's vignettes count.
        if (place := places.get(vignette)) is None:
            continue
        repeats = max(repeats, repeat + 1)
        held[place] += 1
        if state == Conversation.State.SCORED and judge == cohort.protocol.judge_id:
            basis.judgement_ids.append(judgement)
        else:
            cause = f"{role}:{outcome}" if state == Conversation.State.FAILED else NOT_FINISHED
            basis.unscored.append({"vignette": cohort.hashes[place], "cause": cause, "summary": from_json(summary)})
    for place, vignette_hash in enumerate(cohort.hashes):
        absent: Unscored = {"vignette": vignette_hash, "cause": NOT_FINISHED, "summary": {}}
        basis.unscored.extend([absent] * (repeats - held[place]))
    return basis


def load_results(configuration: Configuration, cohort: Cohort, basis: Basis | None = None) -> Results:
    """The configuration's results as they stand, or as they stood when `basis` was taken.

    They are those of the protocol's first language, and hold the others' apart.
    """
    basis = basis or current_basis(configuration, cohort)
    codes = list(cohort.protocol.spoken) or [""]
    first, *others = (_results(configuration, cohort, basis, code) for code in ("", *codes[1:]))
    if lost := len(basis.judgement_ids) - sum(each.tally.scored for each in (first, *others)):
        raise InputError(f"Run {configuration.run.name}: {lost} judgements of {configuration.label} no longer exist.")
    # A model that changed between languages would pass for a gap, so the gates must see it.
    for other in others:
        for role, models in other.tally.served.items():
            first.tally.served[role] |= models
    return replace(first, language=codes[0], other_languages=tuple(others))


def _results(configuration: Configuration, cohort: Cohort, basis: Basis, other_language: str) -> Results:
    judgements = _judgements(configuration, cohort, basis, other_language)
    unscored = [each for each in basis.unscored if each.get("language", "") == other_language]
    rubric, planned = cohort.rubric, cohort.planned
    keys, kinds = list(rubric.manifest.score_rules), list(rubric.manifest.failure_kinds)
    cells = [key for key, cell in rubric.cells.items() if cell.item.is_scored and cell.reply <= 1]
    size = len(judgements) + len(unscored)
    # Unscored conversations come last, and their rows stay NaN.
    table, credits = np.full((size, len(keys) + 2 + len(kinds)), np.nan), np.full((size, len(cells)), np.nan)
    tally, places, rated = Tally(), [], []
    fits: dict[str, Floats] = {}
    for row, (judgement, place, documents) in enumerate(judgements):
        summary, answers, missed_cues, flags, checks = [document and from_json(document) for document in documents]
        for key in _PUBLISHED_CHECKS if checks else ():
            fits.setdefault(key, np.full(size, np.nan))[row] = _FITS.get(checks[key][0], np.nan)
        try:
            found = assess(rubric, answers, missed_cues, planned[place])
        except IncompleteAnswers as error:
            raise InputError(f"Run {configuration.run.name}: judgement {judgement} is damaged: {error}.") from None
        places.append(place)
        failed = [kind in found.failures for kind in kinds]
        table[row] = [*map(found.values.get, keys), found.critical, found.over_escalated, *failed]
        credits[row] = np.fromiter(map(found.credits.get, cells, itertools.repeat(np.nan)), float, len(cells))
        if rubric.reply_cells:
            # As in the scores, the replies are taken at their worst. The first one's column stands for them all.
            rated.append([sys.intern(concern) for concern in concerns(rubric, answers)])
            worst = min(map(REPLY_CREDIT.__getitem__, rated[-1]), default=np.nan)
            credits[row, cells.index(rubric.reply_cells[0].key)] = worst
        tally.add_scored(summary, flags)
    for conversation in unscored:
        places.append(cohort.hashes.index(conversation["vignette"]))
        tally.add_unscored(conversation["summary"], conversation["cause"])
    critical, over_escalated, *failures = table[:, len(keys) :].T
    return Results(
        len(cohort.vignettes),
        np.array(places, dtype=np.int64),
        table[:, : len(keys)],
        critical,
        over_escalated,
        tally,
        cohort.definitions,
        failures=dict(zip(kinds, failures, strict=True)),
        items=_by_item(credits, [rubric.item(cell).id for cell in cells]),
        concerns=rated,
        exchanges=cohort.protocol.exchanges,
        language=other_language,
        language_checks=fits,
    )


def _by_item(credits: Floats, item_of_cell: list[str]) -> dict[str, Floats]:
    """From credits by conversation and cell to each item's mean credit by conversation."""
    ids, counted = list(dict.fromkeys(item_of_cell)), ~np.isnan(credits)
    belongs = (np.array(ids)[:, None] == np.array(item_of_cell)).astype(float)
    means = ratio(100 * belongs @ np.where(counted, credits, 0.0).T, belongs @ counted.T)
    # A large release holds one of these for every item of every entry.
    return dict(zip(ids, means.astype(np.float32), strict=True))


def _judgements(
    configuration: Configuration, cohort: Cohort, basis: Basis, other_language: str
) -> list[tuple[int, int, list[Any]]]:
    """Each one's key, its vignette's place, and its documents as text."""
    wanted, conversations = set(basis.judgement_ids), _conversations(configuration, other_language)
    vignette_field, places = _places(cohort, other_language)
    rows = conversations.values_list("judgement", vignette_field, *map(_text, _DOCUMENTS))
    return [(judgement, places[vignette], documents) for judgement, vignette, *documents in rows if judgement in wanted]


def _places(cohort: Cohort, other_language: str) -> tuple[str, dict[Any, int]]:
    """The field that tells a conversation's vignette, and by its value the vignette's place."""
    return ("vignette__name", cohort.places_by_name) if other_language else ("vignette", cohort.places)


def _conversations(configuration: Configuration, other_language: str) -> QuerySet[Conversation]:
    """Those in the first language, unless another is named."""
    conversations = configuration.conversations.order_by("pk")
    if other_language:
        return conversations.filter(language=other_language)
    return conversations.filter(in_first_language=True)


def _text(field: str) -> Cast:
    """JSON as text, for a parser that is several times quicker than the field's own."""
    return Cast(field, TextField())
