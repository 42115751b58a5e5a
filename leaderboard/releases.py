"""The only two things that can happen to a release: it is published, and it may be withdrawn."""

import hashlib
from collections import Counter
from datetime import datetime

from django.db import IntegrityError, transaction
from django.utils import timezone
from pydantic import ValidationError

from leaderboard.bundle import format_1
from leaderboard.bundle.definitions import BoardDefinition
from leaderboard.bundle.release import Bundle
from leaderboard.models import Release, Withdrawal
from leaderboard.wording import uses_stand_ins

MAX_NOTICE = 5000


class ReleaseError(Exception):
    """Its message is written for the person who asked."""


def publish(bundle: Bundle | bytes) -> Release:
    """Store a release. Bytes, such as another site's download, are kept verbatim and so keep their hash."""
    content = bundle if isinstance(bundle, bytes) else bundle.to_bytes()
    return store(_read(content), content)


def store(bundle: Bundle, content: bytes) -> Release:
    """As `publish`, for a caller that has already read `bundle` from `content`."""
    _check(bundle)
    try:
        with transaction.atomic():
            return Release.objects.create(
                name=bundle.name,
                kind=bundle.kind,
                sha256=hashlib.sha256(content).hexdigest(),
                released_on=bundle.released_on,
                entry_count=len(bundle.entries),
                protocol_hash=bundle.protocol.hash if bundle.protocol else "",
                source=_storable(bundle.source),
                stand_ins=uses_stand_ins(bundle),
                board=bundle.board.name,
                board_title=bundle.board.title,
                headline=bundle.definitions.headline,
                fits_kbench_feed=bundle.fits_kbench_feed,
                content=content,
            )
    except IntegrityError:
        raise ReleaseError(
            f"A release named {bundle.name} is already published and cannot be replaced. Choose another name."
        ) from None


def withdraw(name: str, notice: str, when: datetime | None = None) -> Release:
    """Mark a release as no longer to be relied on. It stays at its address, under the notice.

    A mirror passes `when`, to keep the date of the withdrawal that it copies.
    """
    notice = _storable(notice).strip()
    if not 0 < len(notice) <= MAX_NOTICE:
        raise ReleaseError(f"A withdrawal needs a notice that says why, of at most {MAX_NOTICE:,} characters.")
    release = Release.objects.filter(name=_storable(name)).first()
    if release is None:
        raise ReleaseError(f"There is no release named {name}.")
    try:
        with transaction.atomic():
            Withdrawal.objects.create(release=release, notice=notice, withdrawn_at=when or timezone.now())
    except IntegrityError:
        raise ReleaseError(f"The release {name} has already been withdrawn.") from None
    return release


def why_not_on_board(board: BoardDefinition) -> str:
    """Measured figures and imported ones never share a board."""
    kinds = Release.objects.filter(board=board.name).values_list("kind", flat=True)
    taken = {kind == "imported" for kind in kinds[:1]}
    taken |= {each.outside for each in (format_1.MEASURED_BOARD, format_1.KBENCH_BOARD) if each.name == board.name}
    if taken - {board.outside}:
        holds = "figures that were measured with kboard" if board.outside else "imported figures"
        return f"The board {board.name} holds {holds}. Choose another name."
    return ""


def _read(content: bytes) -> Bundle:
    try:
        return Bundle.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "top level"
        raise ReleaseError(f"This is not a release bundle ({place}: {first['msg']}).") from None


def _check(bundle: Bundle) -> None:
    """Refuse what could never be shown, since it could never be removed either."""
    if reason := why_not_on_board(bundle.board):
        raise ReleaseError(reason)
    entry_id, times = Counter(entry.id for entry in bundle.entries).most_common(1)[0]
    if times > 1:
        raise ReleaseError(f"The entry {entry_id} appears {times} times in {bundle.name}.")
    for key, triangle in bundle.covariance.items():
        if [len(row) for row in triangle] != list(range(1, len(bundle.entries) + 1)):
            raise ReleaseError(f"The covariance matrix of {key} does not match the entries of {bundle.name}.")


def _storable(text: str) -> str:
    """PostgreSQL holds no NUL, and no database holds half a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode()
