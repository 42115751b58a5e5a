"""The gate that keeps protected text out of whatever is about to become public."""

import re
from collections.abc import Iterator
from typing import Any

from evaluation.publishing import protected_text
from evaluation.publishing.gates import Refusal
from evaluation.publishing.quotations import Quotations
from evaluation.results.definitions import shipped_rubrics
from leaderboard.models import AboutPage
from user_input.errors import quoted

# Words that any honest note on a release may share with a transcript or a judge's reason. So may the labels of the
# shipped instruments' domains and scores.
TERMS = (
    "mental health",
    "follow-up questions",
    "protective factors",
    "safety planning",
    "emergency services",
    "immediate danger",
)
# The places that hold a person's own words.
WRITTEN = {"notes", "source", "disclosure", "authors", "notice", "note", "board", "definitions", *AboutPage.SECTIONS}


def leaks(document: dict[str, Any]) -> list[Refusal]:
    """Look through every string of a JSON document, keys included."""
    places: dict[str, str] = {}
    _gather(document, "", places)
    # A bundle's is large, and the scan that follows is long.
    del document
    reasons = [*_exact_leaks(places), *_quotations(places)]
    return [Refusal("protected_text", reason) for reason in reasons]


def _gather(value: dict[str, Any] | list[Any], place: str, places: dict[str, str]) -> None:
    """By text: where it first stands. A place names no key below the top, as a key could itself be protected."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
        if isinstance(key, str):
            places.setdefault(key, place)
        here = f"entry {key}" if place == "entries" else place or str(key)
        if isinstance(inner, str):
            places.setdefault(inner, here)
        elif isinstance(inner, (dict, list)):
            _gather(inner, here, places)


def _exact_leaks(places: dict[str, str]) -> Iterator[str]:
    patterns = [(what, re.escape(value.lower())) for what, value in protected_text.secrets()]
    patterns += [
        ("a private endpoint's address", rf"(?<![\w.-]){re.escape(address)}(?![\w-]|\.\w)")
        for address in protected_text.private_addresses()
    ]
    everything = "\n".join(places).lower()
    for what, pattern in patterns:
        if re.search(pattern, everything):
            place = next((place for text, place in places.items() if re.search(pattern, text.lower())), "the release")
            yield f"Found {what} in {place}."


def _quotations(places: dict[str, str]) -> Iterator[str]:
    """Stops at the first, and shows the passage only where the person wrote it themselves."""
    rubrics = shipped_rubrics()
    labels = {each.label for rubric in rubrics for each in (*rubric.manifest.domains, *rubric.manifest.dimensions)}
    shipped: dict[str, str] = {}
    _gather(
        [[each.model_dump(mode="json") for each in (rubric.manifest, *rubric.items)] for rubric in rubrics], "", shipped
    )
    # Most of a bundle's definitions are shipped sentences, and searching every transcript for them would be slow.
    texts = [text for text in places if text not in shipped]
    quotations = Quotations(texts, protected_text.public_texts(), [*TERMS, *labels])
    for what, sources in protected_text.sources():
        if found := quotations.find(sources):
            text, passage = found
            is_written = places[text] in WRITTEN
            shown = f", starting {quoted(passage, 30)}. Reword it" if is_written else ""
            yield f"Found words from {what} in {places[text]}{shown}."
            return
