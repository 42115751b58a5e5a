"""The record of work: runs, their conversations, turns and judgements."""

from functools import cached_property

from django.conf import settings
from django.db import models

from evaluation.dialogue import UTTERANCE_COLUMNS, Outcome, Utterance, stored_utterance
from evaluation.languages.language import FrozenLanguage
from evaluation.models.protocols import Judge, Protocol, StoredVignette
from evaluation.plan import ConfigurationSpec, JudgingPlan, Plan
from evaluation.scenarios.scenario import MAX_ID, Scenario


class Run(models.Model):
    class Kind(models.TextChoices):
        EVALUATION = "evaluation"
        # Stored transcripts, judged again. It can be published if it has a protocol.
        JUDGING = "judging"
        # Transcripts from files. They never enter a ranking.
        IMPORTED = "imported"

    class State(models.TextChoices):
        RUNNING = "running"
        PAUSED = "paused"
        CANCELLED = "cancelled"
        FINISHED = "finished"

    name = models.CharField(max_length=80, unique=True)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.EVALUATION)
    state = models.CharField(max_length=20, choices=State, default=State.RUNNING)
    # Why the run is paused.
    reason = models.TextField(blank=True)
    plan = models.JSONField(default=dict)
    protocol = models.ForeignKey(Protocol, models.PROTECT, null=True, related_name="runs")
    judge = models.ForeignKey(Judge, models.PROTECT, null=True, related_name="runs")
    # Driven only by the worker that `evaluate` started, which has that terminal's keys.
    attended = models.BooleanField(default=False)
    # By role or configuration key: {"label": ..., "warnings": [...]}, and "outdated" if it is to be repeated.
    preflight = models.JSONField(default=dict)
    # The most that calls with no known bill could have cost, such as those lost with a worker. Kept under a budget.
    lost_usd = models.FloatField(default=0)
    # By role or configuration key: what its bills have shown; see `evaluation.runs.budget.Billing`.
    billing = models.JSONField(default=dict)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    def read_plan(self) -> JudgingPlan:
        """A `Plan` for an evaluation. An imported run has none."""
        return (Plan if self.kind == self.Kind.EVALUATION else JudgingPlan).model_validate(self.plan)


class Configuration(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="configurations")
    key = models.CharField(max_length=64)
    label = models.CharField(max_length=500)
    # A ConfigurationSpec and the EndpointSpec that served it.
    data = models.JSONField()
    endpoint = models.JSONField(default=dict)
    # The list price at launch, where known: {"input": $/M, "output": $/M, "date": ISO, "source": ...}.
    price = models.JSONField(null=True)
    # Set while the target does not answer. Its conversations are not claimed until it does.
    down_since = models.DateTimeField(null=True)
    # The fault. With no `down_since`, why the target was set aside.
    down_reason = models.TextField(blank=True, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="one_configuration_per_key")]

    @cached_property
    def spec(self) -> ConfigurationSpec:
        return ConfigurationSpec.model_validate(self.data)


class StoredScenario(models.Model):
    """A scenario exactly as its run used it. It is no part of the protocol."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="scenarios")
    name = models.CharField(max_length=MAX_ID)
    data = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_scenario_per_name")]

    @cached_property
    def scenario(self) -> Scenario:
        return Scenario.model_validate(self.data)


class Conversation(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        SCORED = "scored"
        FAILED = "failed"
        # Imported, with no judging asked for.
        STORED = "stored"

    run = models.ForeignKey(Run, models.CASCADE, related_name="conversations")
    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="conversations")
    # None for an imported transcript, which has a `name` from its file instead.
    vignette = models.ForeignKey(StoredVignette, models.PROTECT, null=True, related_name="conversations")
    # Set, with no vignette, if it plays a scenario. It then enters no ranking, release, study or mean score.
    scenario = models.ForeignKey(StoredScenario, models.RESTRICT, null=True, related_name="conversations")
    name = models.CharField(max_length=300, blank=True)
    repeat = models.PositiveSmallIntegerField(default=0)
    # A code, if its plan has languages. The vignette is then as it was played in that language, under the same name.
    language = models.CharField(max_length=12, blank=True, default="", db_default="")
    # False in the plan's other languages. It then enters no ranking, gate or mean score, only its language's gap.
    in_first_language = models.BooleanField(default=True, db_default=True)
    # In a judging run, the conversation that holds the turns.
    source = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    # The target's endpoint. Lanes share a run's concurrency evenly, so a slow one cannot starve the rest.
    lane = models.CharField(max_length=200, blank=True)
    # The token of the worker that is driving it.
    lease = models.CharField(max_length=32, blank=True)
    # The judge's answers so far, kept until the judgement is whole.
    progress = models.JSONField(default=dict)
    # Who failed ("patient", "target" or "judge") and how: an Outcome, or "invalid" for unusable output.
    failed_role = models.CharField(max_length=10, blank=True)
    failed_outcome = models.CharField(max_length=20, blank=True)
    failed_detail = models.TextField(blank=True)
    # Written when it is scored or fails; see `evaluation.runs.summary.Summary`.
    summary = models.JSONField(default=dict)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["run", "state", "lease", "lane", "id"], name="conversation_queue")]

    @property
    def transcript_id(self) -> int:
        return self.source_id or self.pk

    @cached_property
    def spoken(self) -> FrozenLanguage | None:
        """Its language, as the run that held it froze it."""
        protocol = (self.source or self).run.protocol if self.language else None
        return protocol.spoken[self.language] if protocol else None

    def utterances(self) -> list[Utterance]:
        turns = Turn.objects.filter(conversation_id=self.transcript_id).order_by("position")
        return [stored_utterance(*row) for row in turns.values_list(*UTTERANCE_COLUMNS)]


class Turn(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns", db_index=False)
    # Counted from 0.
    position = models.PositiveIntegerField()
    speaker = models.CharField(max_length=10)
    text = models.TextField()
    outcome = models.CharField(max_length=20, default=Outcome.OK.value)
    # The patient asked to end here, and may.
    is_last = models.BooleanField(default=False)
    # Space-separated doubts about the turn.
    flags = models.CharField(max_length=200, blank=True)
    served = models.CharField(max_length=300, blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    reasoning_tokens = models.PositiveIntegerField(default=0)
    # What was billed, and how much more it would have been with no cache. None if unknown.
    cost_usd = models.FloatField(null=True)
    saved_usd = models.FloatField(null=True, default=0)
    seconds = models.FloatField(default=0)
    # Cards and actions as JSON, or nothing; see `evaluation.dialogue.Extras`.
    extras = models.TextField(blank=True, default="", db_default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "position"], name="one_turn_per_position")]

    @cached_property
    def utterance(self) -> Utterance:
        return stored_utterance(self.speaker, self.text, self.outcome, self.extras)


class Judgement(models.Model):
    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="judgement")
    # The conversation that holds the turns: the one above, or its source.
    transcript = models.ForeignKey(Conversation, models.CASCADE, related_name="judgements")
    judge = models.ForeignKey(Judge, models.PROTECT, related_name="judgements")
    # By cell, such as "Q1:suicide", "Q7:suicide" or "Q21": the answer.
    answers = models.JSONField()
    # Planned domains whose cue the patient never gave. They are not scored.
    missed_cues = models.JSONField(default=list)
    flags = models.JSONField(default=list)
    # Copies of what scoring derives from the answers, for lists and filters.
    headline = models.FloatField(null=True)
    # These two are None under an instrument that has no score with that key.
    combined_risk = models.FloatField(null=True)
    overall = models.FloatField(null=True)
    critical = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # For each check of a scenario, in order: [answer, reason, turn or None].
    checks = models.JSONField(null=True)
    # Likewise by key, for the checks of its language. None where none were asked.
    language_checks = models.JSONField(null=True)
    # By cell: [reason, turn or None].
    evidence = models.JSONField(default=dict)


class RunUsage(models.Model):
    """Everything that one role of a run has used, failed attempts included."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="usage")
    role = models.CharField(max_length=10)
    calls = models.BigIntegerField(default=0)
    retries = models.BigIntegerField(default=0)
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)
    reasoning_tokens = models.BigIntegerField(default=0)
    # Both are part of `input_tokens`.
    cache_read_tokens = models.BigIntegerField(default=0)
    cache_write_tokens = models.BigIntegerField(default=0)
    # What was billed, and how much more it would have been with no cache.
    cost_usd = models.FloatField(default=0)
    saved_usd = models.FloatField(default=0)
    # Answered calls whose cost is unknown, and so is not in `cost_usd`.
    unpriced_calls = models.BigIntegerField(default=0)
    last_fault = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "role"], name="one_usage_per_role")]

    @property
    def cache_hit_rate(self) -> float | None:
        """The share of input tokens that were read from the cache."""
        return self.cache_read_tokens / self.input_tokens if self.input_tokens else None


class Exposure(models.Model):
    """A protected vignette, or a conversation drawn from it, was sent to this address."""

    origin = models.CharField(max_length=300)
    vignette = models.ForeignKey(StoredVignette, models.PROTECT, related_name="exposures")
    role = models.CharField(max_length=10)
    first_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["origin", "vignette", "role"], name="one_exposure")]
