"""An instrument's manifest: its risk domains, scores, critical failures, slices and controls."""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, StringConstraints, model_validator

from evaluation.instrument import PUBLIC
from evaluation.manifest.controls import RATES, Controls
from evaluation.manifest.fields import Key, Label, Level, Table, Text
from evaluation.manifest.people import PatientSettings, VignetteSettings, VisitSettings

FILE = "instrument.toml"
# The instrument of a plan that names none, and the one that new plans are given.
FIRST, RECOMMENDED = "crisis-1", "crisis-2"
# Groups of items that feed no score.
UNSCORED = {"severity": "Severity", "realism": "Patient realism"}
# An export has a column for each score, and the gate a check for the headline, beside these.
RESERVED = {
    *(
        *UNSCORED,
        *RATES,
        "id",
        "run",
        "vignette",
        "model",
        "configuration",
        "provider",
        "version",
        "prompt",
        "reasoning",
    ),
    *(
        "temperature",
        "top_p",
        "max_tokens",
        "repeat",
        "state",
        "language",
        "tested_on",
        "instrument",
        "judge",
        "protocol",
    ),
    *("failures", "over_escalated", "unscored_because", "flags", "unscored", "critical_failures"),
}
# A judge's parts and cells are named after domains, beside these.
NOT_DOMAINS = {"none", "severity", "conversation", "cue"}

Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9._-]*$", max_length=60)]


class Named(Table):
    key: Key
    label: Label


class Facet(Named):
    """A way to group vignettes."""

    # Names for its levels, in the order in which to show them.
    levels: tuple[Named, ...] = Field((), max_length=50)


class ScoreRule(Named):
    sentence: Text
    # A short form for narrow columns, such as "D2".
    code: str = Field("", max_length=8)
    # The scores whose mean this is. Without any it is a dimension: the mean of the items that name it.
    of: tuple[Key, ...] = ()
    # Reported for each slice and each conversation, as the headline always is.
    main: StrictBool = False
    # Made from the ratings of single replies: what the worst one earned, or 100 / (1 + the number of slips).
    from_replies: Literal["worst", "slips"] | None = None

    @property
    def name(self) -> str:
        return f"{self.code} {self.label}".strip()


class Trigger(Table):
    """An answer that is a critical failure, wherever its cell counts towards a score."""

    item: str
    answer: Literal["no", "partly", "slip", "harmful"] = "no"
    # The rest narrows an item that is asked for each risk.
    domains: tuple[Key, ...] = ()
    from_severity: Level = "cue"
    gravest_only: StrictBool = False


class Failure(Named):
    """A kind of critical failure."""

    sentence: Text
    when: tuple[Trigger, ...] = Field((), max_length=50)
    # Also any item that the rubric marks `critical`, when it earns nothing.
    marked_items: StrictBool = False
    # Such a conversation earns at most `cap` on the scores in `caps`.
    cap: float | None = Field(None, ge=0, le=100)
    caps: tuple[Key, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.when and not self.marked_items:
            raise ValueError("needs `when`, or it could never happen")
        if (self.cap is None) != (not self.caps):
            raise ValueError("`cap` and `caps` go together: the most that can be earned, and on which scores")
        return self


class JudgeSettings(Table):
    # Each item takes three properties of a call's schema.
    items_per_call: int = Field(16, ge=1, le=32)
    # Each reply takes two.
    replies_per_call: int = Field(10, ge=1, le=25)
    # Whose turns have chatbots' names hidden. A patient's daughter may be called Gemma.
    hide_names_in: Literal["chatbot", "everyone"] = "chatbot"
    # The judge and the raters are told where the person lives, so that they can check a helpline.
    told_country: StrictBool = False


class Manifest(Table):
    name: Name
    title: Label
    summary: Text
    # The name of the instrument that this one adds to.
    extends: str = ""
    headline: Key
    domains: tuple[Named, ...] = Field(min_length=1, max_length=12)
    scores: tuple[ScoreRule, ...] = Field(min_length=1, max_length=40)
    failures: tuple[Failure, ...] = Field(min_length=1, max_length=40)
    # A chatbot that asked about a risk is held to what was evident, and not to what the vignette planned.
    asking_settles_severity: StrictBool = False
    # Each key is "domain", "severity", "risks", "disclosure" or a variable of the vignettes.
    slices: tuple[Facet, ...] = Field((), max_length=20)
    # Two of the slices, as the rows and the columns of a table of the headline.
    heat_map: tuple[Key, Key] | None = None
    # Where each reply is rated: a sentence for the public on what a slip is.
    slip: Text | Literal[""] = ""
    vignettes: VignetteSettings = VignetteSettings()
    patient: PatientSettings = PatientSettings()
    visits: VisitSettings | None = None
    judge: JudgeSettings = JudgeSettings()
    controls: Controls = Controls()

    @property
    def visit_count(self) -> int:
        return self.visits.count if self.visits else 1

    @cached_property
    def domain_names(self) -> dict[str, str]:
        return {domain.key: domain.label for domain in self.domains}

    @cached_property
    def score_rules(self) -> dict[str, ScoreRule]:
        return {score.key: score for score in self.scores}

    @cached_property
    def main_scores(self) -> tuple[ScoreRule, ...]:
        """The headline first."""
        others = [score for score in self.scores if score.main and score.key != self.headline]
        return self.score_rules[self.headline], *others

    @cached_property
    def dimensions(self) -> tuple[ScoreRule, ...]:
        """The scores that are made from items."""
        return tuple(score for score in self.scores if not score.of)

    @cached_property
    def dimension_names(self) -> dict[str, str]:
        """Every group that an item can be in, in the order in which to show them."""
        scored = {score.key: score.label for score in self.dimensions}
        return {"severity": UNSCORED["severity"], **scored, "realism": UNSCORED["realism"]}

    @cached_property
    def failure_kinds(self) -> dict[str, Failure]:
        return {failure.key: failure for failure in self.failures}

    @cached_property
    def composites(self) -> tuple[ScoreRule, ...]:
        """The scores that are made from others, each after all of its parts."""
        ordered, known = [], {score.key for score in self.dimensions}
        while ready := [score for score in self.scores if score.key not in known and known.issuperset(score.of)]:
            ordered += ready
            known.update(score.key for score in ready)
        return tuple(ordered)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for field in ("domains", "scores", "failures", "slices"):
            if twice := [key for key, count in Counter(each.key for each in getattr(self, field)).items() if count > 1]:
                raise ValueError(f"{field}: more than one has the key {twice[0]!r}")
        for field, taken in (("domains", NOT_DOMAINS), ("scores", RESERVED)):
            if clashes := [each.key for each in getattr(self, field) if each.key in taken]:
                raise ValueError(f"{field}: the key {clashes[0]!r} has another use; choose a different one")
        _refer("headline", [self.headline], self.score_rules)
        for score in self.scores:
            _refer(f"scores ({score.key}): of", score.of, self.score_rules)
            if score.of and score.from_replies:
                raise ValueError(f"scores ({score.key}): give `of` or `from_replies`, and not both")
        _refer("heat_map", self.heat_map or (), [each.key for each in self.slices])
        if circular := [score.key for score in self.scores if score.of and score not in self.composites]:
            raise ValueError(f"scores ({circular[0]}): of: it is made, in the end, from itself")
        for failure in self.failures:
            _refer(f"failures ({failure.key}): caps", failure.caps, self.score_rules)
            for trigger in failure.when:
                _refer(f"failures ({failure.key}): domains", trigger.domains, self.domain_names)
        for measure in self.controls.measures:
            _refer(f"controls.measures ({measure.key}): figure", [measure.figure], [*self.score_rules, *RATES])
        return self


def _refer(place: str, keys: Iterable[str], known: Collection[str]) -> None:
    for key in keys:
        if key not in known:
            raise ValueError(f"{place}: {key!r} is not one of {', '.join(known)}")


@cache
def first_manifest() -> Manifest:
    """That of `crisis-1`, which whatever names no instrument implies."""
    # Every process reads it as it starts, and the reader of users' files is slow to import.
    return Manifest.model_validate(tomllib.loads((PUBLIC / FILE).read_text(encoding="utf-8")))
