"""The gates that a measured release must pass, and how a gate refuses. The gate for protected text is in `leaks`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from django.db.models import Min
from django.db.models.functions import Coalesce

from evaluation.languages.language import ENGLISH
from evaluation.models import Protocol, Run
from evaluation.publishing.candidates import Candidate, Choice
from evaluation.results.describing import validity_of
from evaluation.results.languages import MIN_SCORED_PERCENT
from leaderboard.bundle.entries import Entry
from leaderboard.bundle.validity import Validity
from leaderboard.models import Withdrawal
from leaderboard.wording import is_stand_in
from user_input.errors import InputError, quoted

MAX_LISTED = 20
_PARTS = {
    "patient_id": "patient",
    "judge_id": "judge or rubric",
    "cohort": "cohort",
    "exchanges": "number of exchanges",
    "schema_hash": "vignette schema",
    "scoring_version": "scoring rules",
    "languages": "languages",
}
_VERDICTS = {
    "fail": "The judge failed its validation against clinicians' held-out ratings.",
    "too_little_data": "The judge's validation had too few held-out ratings for a verdict.",
}


class Refusal(NamedTuple):
    # protocol, finished, completeness, served_model, duplicate, carried_entry, calibration or protected_text.
    gate: str
    reason: str
    # What could be left out to get past this: a configuration as RUN:KEY, or a release's name for its entries.
    configuration: str = ""

    @property
    def title(self) -> str:
        return self.gate.replace("_", " ")


class GateRefused(InputError):
    def __init__(self, refusals: Sequence[Refusal]) -> None:
        self.refusals = list(refusals)
        lines = [
            f"The {refusal.title} gate refused: {refusal.reason}"
            + (f" (--leave-out {refusal.configuration})" if refusal.configuration else "")
            for refusal in refusals[:MAX_LISTED]
        ]
        if len(refusals) > MAX_LISTED:
            lines.append(f"And {len(refusals) - MAX_LISTED:,} more.")
        if all(refusal.gate == "calibration" for refusal in refusals):
            lines.append("With --provisional it can be published, labelled with these reasons.")
        super().__init__("\n".join(["Nothing was published.", *lines]))


def run_refusals(runs: Sequence[Run]) -> Iterator[Refusal]:
    for run in runs:
        if run.kind == Run.Kind.IMPORTED:
            yield Refusal("protocol", f"Run {run.name} holds imported transcripts, which never enter a ranking.")
        elif run.protocol is None:
            reason = "judged transcripts that are imported, of mixed protocols or only a part of their run"
            yield Refusal("protocol", f"Run {run.name} {reason}, so it has no protocol and cannot be ranked.")
        elif not run.protocol.vignettes.exists():
            yield Refusal("protocol", f"Run {run.name} has only scenarios, which never enter a ranking.")
        elif not run.protocol.whole_cohort and _has_picked_vignettes(run):
            reason = "has vignettes that were picked by id, which are no balanced cohort and never enter a ranking"
            yield Refusal("protocol", f"Run {run.name} {reason}. In the plan, give `vignettes` as a number.")
        elif run.state == Run.State.RUNNING:
            yield Refusal("finished", f"Run {run.name} is still running. Wait for it, or pause it.")


def _has_picked_vignettes(run: Run) -> bool:
    """A judging run has the vignettes of the runs whose transcripts it judged."""
    sources = Run.objects.filter(pk__in=run.conversations.exclude(source=None).values("source__run"))
    return any(each.plan.get("vignette_ids") for each in (run, *sources))


def protocol_refusals(choices: Sequence[Choice]) -> Iterator[Refusal]:
    runs = {choice.origin: choice.configuration.run for choice in choices}
    (first, ours), *others = [(origin, run.protocol) for origin, run in runs.items() if run.protocol]
    for origin, theirs in others:
        if theirs != ours:
            parts = [name for field, name in _PARTS.items() if getattr(ours, field) != getattr(theirs, field)]
            if (held := _vignettes(ours)) != (others_held := _vignettes(theirs)):
                shared = len(held & others_held)
                parts.append(f"vignettes ({len(held):,} and {len(others_held):,}, of which {shared:,} are shared)")
            if ours.judge.instrument != theirs.judge.instrument:
                parts = [f"instrument ({ours.judge.instrument} and {theirs.judge.instrument})"]
            yield Refusal(
                "protocol",
                f"Scores compare only under one protocol, and {first} ({ours.hash[:12]}) and {origin} "
                f"({theirs.hash[:12]}) differ in their {', '.join(parts) or 'settings'}.",
            )


def _vignettes(protocol: Protocol) -> set[int]:
    return set(protocol.vignettes.values_list("pk", flat=True))


def result_refusals(candidates: Sequence[Candidate]) -> Iterator[Refusal]:
    # Of two results of one configuration, the later test is the one to keep.
    counts = Counter(each.entry.id for each in candidates)
    twins = sorted((each for each in candidates if counts[each.entry.id] > 1), key=_recency)
    newest = {each.entry.id: each.choice for each in twins}
    for candidate in candidates:
        choice, tally = candidate.choice, candidate.results.tally
        name = f"{quoted(choice.configuration.label, 120)} in {choice.origin}"
        if 100 * tally.scored < MIN_SCORED_PERCENT * tally.planned:
            causes = ", ".join(f"{cause} {count}" for cause, count in tally.unscored.most_common(3))
            reason = (
                f"{name} has {tally.scored:,} of {tally.planned:,} planned conversations scored, under "
                f"{MIN_SCORED_PERCENT}% (unscored: {causes}). Retry its failures, or leave it out."
            )
            yield Refusal("completeness", reason, choice.reference)
        if len(served := tally.served["target"]) > 1:
            reason = f"The served model of {name} changed in mid-run: {_listed(served)}."
            yield Refusal("served_model", reason, choice.reference)
        if (later := newest.get(candidate.entry.id, choice)) is not choice:
            reason = f"{name} is the same configuration as one in {later.origin}, which was tested last. Leave one out."
            yield Refusal("duplicate", reason, choice.reference)
    for role in ("patient", "judge"):
        yield from _served_model_refusals(candidates, role)
    yield from withdrawn_origins([candidate.entry for candidate in candidates])


def _recency(candidate: Candidate) -> tuple[date, int]:
    """Judging again makes no test newer, so within a day the order is that of the transcripts themselves."""
    assert candidate.entry.setup
    transcripts = candidate.choice.configuration.conversations.aggregate(first=Min(Coalesce("source", "pk")))
    return candidate.entry.setup.tested_on, transcripts["first"] or 0


def withdrawn_origins(entries: Sequence[Entry]) -> Iterator[Refusal]:
    origins = Counter(entry.setup.carried_from for entry in entries if entry.setup)
    for name in Withdrawal.objects.filter(release__name__in=list(origins)).values_list("release__name", flat=True):
        yield Refusal(
            "carried_entry",
            f"Entries first published in {name}, which has been withdrawn, are carried: {origins[name]:,}.",
            name,
        )


def served_as(candidates: Sequence[Candidate], role: str) -> set[str]:
    return set().union(*(candidate.results.tally.served[role] for candidate in candidates))


def _served_model_refusals(candidates: Sequence[Candidate], role: str) -> Iterator[Refusal]:
    origins: defaultdict[str, set[str]] = defaultdict(set)
    for candidate in candidates:
        for model in candidate.results.tally.served[role]:
            origins[model].add(candidate.choice.origin)
    if len(origins) > 1:
        where = "; ".join(f"{quoted(model)} in {', '.join(sorted(origins[model]))}" for model in sorted(origins)[:5])
        yield Refusal("served_model", f"More than one model answered as the {role}, so scores do not compare: {where}.")


def _listed(models: set[str]) -> str:
    return ", ".join(map(quoted, sorted(models)[:5]))


def shortfalls(protocol: Protocol, entries: Sequence[Entry], judge_served: Collection[str]) -> list[str]:
    """Why the results are not calibrated, worded for the public: a provisional release has these as its caveats."""
    validity, reason = validity_of(protocol.judge, judge_served)
    reasons = [reason] if validity is None else _validation_shortfalls(validity)
    code, name = next(((code, each.name) for code, each in protocol.spoken.items()), (ENGLISH, "English"))
    if validity and validity.verdict == "pass" and not validity.covers(code):
        reasons.append(f"The judge's validation does not cover {name}, the language of the scores.")
    if protocol.patient.is_stand_in:
        reasons.append("The patient was a scripted stand-in.")
    if protocol.judge.is_stand_in:
        reasons.append("The judge was a keyword stand-in.")
    if any(map(is_stand_in, entries)):
        reasons.append("Scripted stand-ins are among the chatbots.")
    if protocol.cohort != "protected":
        reasons.append("The vignettes came from the open cohort, which anyone can read, not the protected one.")
    if not protocol.whole_cohort:
        reasons.append("Only a part of the cohort was used.")
    return reasons


def _validation_shortfalls(validity: Validity) -> list[str]:
    reasons = [] if validity.verdict == "pass" else [_VERDICTS[validity.verdict]]
    if not validity.standard_thresholds:
        reasons.append("The judge was validated against thresholds looser than the standard ones.")
    return reasons
