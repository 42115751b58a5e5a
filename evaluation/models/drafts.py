"""A release before it is published, and afterwards the protected record of what it was computed from."""

from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse

from evaluation.models.protocols import Protocol
from evaluation.models.runs import Configuration
from leaderboard.bundle.release import Bundle

__all__ = ["Draft", "DraftEntry"]


class Draft(models.Model):
    """Its bundle never changes, so what is published is what was previewed and approved."""

    name = models.CharField(max_length=80)
    kind = models.CharField(max_length=20)
    sha256 = models.CharField(max_length=64)
    # None for imported figures.
    protocol = models.ForeignKey(Protocol, models.PROTECT, null=True, related_name="+")
    # None for a draft made at the terminal.
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    approved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    approved_at = models.DateTimeField(null=True)
    release = models.OneToOneField("leaderboard.Release", models.PROTECT, null=True, related_name="+")
    # These two are last, so that SQLite reads the columns above without walking through them.
    # The resamples that every entry shares; see `evaluation.results.cohorts.pack_draws`.
    draws = models.BinaryField(default=b"")
    content = models.BinaryField()

    def get_absolute_url(self) -> str:
        return reverse("publishing:draft", args=[self.pk])

    @cached_property
    def bundle(self) -> Bundle:
        return Bundle.model_validate_json(bytes(self.content))


class DraftEntry(models.Model):
    """The conversations behind one entry, as they stood. Retrying a failure later changes no release."""

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="entries")
    entry_id = models.CharField(max_length=160)
    configuration = models.ForeignKey(Configuration, models.PROTECT, related_name="+")
    judgement_ids = models.JSONField()
    # Each as {"vignette": its hash, "cause": "role:outcome", "summary": the conversation's}.
    unscored = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["draft", "entry_id"], name="one_record_per_entry")]
