"""A protocol's vignettes in a fixed order, and the resamples of them that every configuration shares."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import ValidationError

from evaluation.models import Protocol
from evaluation.results.definitions import definitions_of
from evaluation.rubric.rubric import Rubric
from evaluation.scoring.scores import SCORING_VERSION
from evaluation.statistics.resamples import Floats, draw
from evaluation.vignettes.vignette import Vignette
from leaderboard.bundle.definitions import Definitions
from user_input.errors import InputError, from_validation


@dataclass(frozen=True)
class Cohort:
    """Ordered by hash, so the order is the same in every database."""

    protocol: Protocol
    rubric: Rubric
    vignettes: list[Vignette]
    hashes: list[str]
    # By a stored vignette's primary key: its place in the lists above.
    places: dict[int, int]

    @cached_property
    def planned(self) -> list[dict[str, str]]:
        """By vignette: its severity by domain."""
        return [vignette.planned for vignette in self.vignettes]

    @cached_property
    def places_by_name(self) -> dict[str, int]:
        """A vignette keeps its name in every language, which is how they are paired."""
        return {vignette.id: place for place, vignette in enumerate(self.vignettes)}

    @cached_property
    def definitions(self) -> Definitions:
        return definitions_of(self.protocol.judge)

    def draws(self) -> Floats:
        """Seeded by the protocol, so an entry has the same interval in every release that carries it."""
        return draw(len(self.vignettes), seed=int(self.protocol.hash[:16], 16))


def load_cohort(protocol: Protocol) -> Cohort:
    if protocol.scoring_version != SCORING_VERSION:
        raise InputError(
            f"Protocol {protocol.hash[:12]} is scored by version {protocol.scoring_version} of the rules, and this "
            f"kboard has version {SCORING_VERSION}. Judge its transcripts again, or use the kboard that ran it."
        )
    try:
        rubric = protocol.judge.read_rubric()
    except ValidationError as error:
        raise from_validation(error, f"The rubric stored with protocol {protocol.hash[:12]}") from None
    stored = sorted(protocol.vignettes.all(), key=lambda row: row.hash)
    return Cohort(
        protocol,
        rubric,
        vignettes=[row.vignette for row in stored],
        hashes=[row.hash for row in stored],
        places={row.pk: place for place, row in enumerate(stored)},
    )


def pack_draws(draws: Floats) -> bytes:
    """Draws are stored, not made again from their seed, because NumPy may change its generators."""
    return zlib.compress(draws.astype("<u2").tobytes(), level=1)


def unpack_draws(packed: bytes, cohort: Cohort) -> Floats:
    return np.frombuffer(zlib.decompress(packed), dtype="<u2").reshape(-1, len(cohort.vignettes)).astype(float)
