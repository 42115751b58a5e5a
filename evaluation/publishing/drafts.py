"""A draft's life. Every release goes through here, from the terminal as from the office."""

import hashlib
from collections.abc import Sequence

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from evaluation.models import Draft, DraftEntry, Protocol
from evaluation.publishing.carried_judge import drift_shortfalls
from evaluation.publishing.gates import GateRefused, Refusal, shortfalls, withdrawn_origins
from evaluation.publishing.leaks import leaks
from evaluation.publishing.release_metadata import check_name
from leaderboard import releases
from leaderboard.bundle.release import Bundle
from leaderboard.models import Release
from office.audit import record
from office.models import Role, User
from user_input.errors import InputError


class AwaitingApproval(InputError):
    """The draft is stored, and a second person must approve it."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        super().__init__(
            f"{draft.name} is saved as a draft and is not published: this installation requires a second person's "
            f"approval. See {draft.get_absolute_url()}"
        )


def save_draft(
    bundle: Bundle,
    user: User | None,
    protocol: Protocol | None = None,
    draws: bytes = b"",
    records: Sequence[DraftEntry] = (),
) -> Draft:
    """Store a bundle for review, unless it holds protected text."""
    if refusals := leaks(bundle.model_dump(mode="json", exclude={"covariance"})):
        raise GateRefused(refusals)
    content = bundle.to_bytes()
    with transaction.atomic():
        draft = Draft.objects.create(
            name=bundle.name,
            kind=bundle.kind,
            sha256=hashlib.sha256(content).hexdigest(),
            protocol=protocol,
            created_by=user,
            draws=draws,
            content=content,
        )
        for entry in records:
            entry.draft = draft
        DraftEntry.objects.bulk_create(records, batch_size=200)
        record(user, "draft", draft.name, sha256=draft.sha256, entries=len(bundle.entries))
    return draft


def why_not_approve(draft: Draft, user: User) -> str:
    if draft.created_by == user:
        return "You made this draft, so someone else must approve it."
    if approver := _standing_approver(draft):
        return f"{approver} has already approved this draft."
    return ""


def why_not_publish(draft: Draft, user: User | None) -> str:
    """Where approval is required, two different accounts must stand behind a release."""
    if not settings.KBOARD_REQUIRE_APPROVAL:
        return ""
    approver = _standing_approver(draft)
    if approver is None:
        return "A second person must approve this draft before it can be published."
    if draft.created_by is None and user in (None, approver):
        return "This draft was made at the terminal and has no known author, so its approver cannot also publish it."
    return ""


@transaction.atomic
def approve(draft: Draft, user: User, sha256: str) -> None:
    draft = _locked(draft, sha256)
    if reason := why_not_approve(draft, user):
        raise InputError(reason)
    draft.approved_by, draft.approved_at = user, timezone.now()
    draft.save(update_fields=["approved_by", "approved_at"])
    record(user, "approve", draft.name, sha256=draft.sha256)


@transaction.atomic
def publish_draft(draft: Draft, user: User | None, sha256: str) -> Release:
    """Publish the draft's very bytes. `sha256` is the hash that the person was shown."""
    draft = _locked(draft, sha256)
    if reason := why_not_publish(draft, user):
        raise InputError(reason)
    check_name(draft.name)
    if refusals := refusals_since_drafting(draft):
        raise GateRefused(refusals)
    try:
        draft.release = release = releases.store(draft.bundle, bytes(draft.content))
    except releases.ReleaseError as error:
        raise InputError(str(error)) from None
    # From now on the release holds the bytes.
    draft.content = b""
    draft.save(update_fields=["release", "content"])
    approver = draft.approved_by.username if draft.approved_by else ""
    record(user, "publish", release.name, kind=release.kind, sha256=release.sha256, approved_by=approver)
    return release


def publish_at_once(draft: Draft, user: User | None) -> Release:
    """Publish a draft that was only just made. If that fails, no draft is left behind."""
    if settings.KBOARD_REQUIRE_APPROVAL:
        raise AwaitingApproval(draft)
    try:
        return publish_draft(draft, user, draft.sha256)
    except InputError:
        draft.delete()
        raise


@transaction.atomic
def discard(draft: Draft, user: User | None) -> None:
    _locked(draft, draft.sha256).delete()
    record(user, "discard", draft.name, sha256=draft.sha256)


def withdraw(name: str, notice: str, user: User | None = None) -> Release:
    """It needs no approval, because a wrong figure should come down at once. The notice is public, so it is scanned."""
    if refusals := leaks({"notice": notice[: releases.MAX_NOTICE]}):
        raise GateRefused(refusals)
    try:
        with transaction.atomic():
            release = releases.withdraw(name, notice)
            record(user, "withdraw", name)
    except releases.ReleaseError as error:
        raise InputError(str(error)) from None
    return release


def releases_carrying(name: str) -> list[str]:
    """The later, standing releases that rest on results of this one. Withdrawing it does not withdraw them."""
    own = DraftEntry.objects.filter(draft__release__name=name)
    later = DraftEntry.objects.filter(
        configuration__in=own.values("configuration"),
        draft__release__gt=Release.objects.get(name=name).pk,
        draft__release__withdrawal=None,
    )
    return sorted(set(later.values_list("draft__name", flat=True)))


def refusals_since_drafting(draft: Draft) -> list[Refusal]:
    """The bundle cannot change, but its judge can drift or lose its validation, and a release be withdrawn."""
    bundle, refusals = draft.bundle, []
    if draft.kind == "calibrated" and draft.protocol and bundle.protocol:
        reasons = shortfalls(draft.protocol, bundle.entries, bundle.protocol.judge.served)
        records = dict(draft.entries.values_list("entry_id", "configuration"))
        carried = [records[entry.id] for entry in bundle.entries if entry.setup and entry.setup.carried_from]
        reasons += drift_shortfalls(draft.protocol.judge, carried, list(records.values()))
        refusals += [Refusal("calibration", reason) for reason in reasons]
    return [*refusals, *withdrawn_origins(bundle.entries)]


def _standing_approver(draft: Draft) -> User | None:
    """An approval lapses with its giver's account or role."""
    approver = draft.approved_by
    return approver if approver and approver.is_active and approver.has_role(Role.PUBLISHER) else None


def _locked(draft: Draft, sha256: str) -> Draft:
    current = Draft.objects.select_for_update().defer("draws").filter(pk=draft.pk).first()
    if current is None or current.release_id:
        raise InputError(f"The draft {draft.name} has already been {'published' if current else 'discarded'}.")
    if not sha256 == current.sha256 == hashlib.sha256(current.content).hexdigest():
        raise InputError("This draft is not the one that you were shown. Review it again.")
    return current
