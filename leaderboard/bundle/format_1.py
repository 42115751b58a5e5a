"""Bundles of format 1: the board and definitions that they imply, and how they wrote their main scores."""

import tomllib
from pathlib import Path
from typing import Any

from leaderboard.bundle.definitions import BoardDefinition, Definitions

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
DEFINITIONS = Definitions.model_validate(_DATA["definitions"])
MEASURED_BOARD = BoardDefinition.model_validate(_DATA["boards"]["measured"])
KBENCH_BOARD = BoardDefinition.model_validate(_DATA["boards"]["imported"])
HEADINGS: dict[str, str] = dict.fromkeys((MEASURED_BOARD.name, KBENCH_BOARD.name), _DATA["heading"])


def implied_board(kind: str | None) -> BoardDefinition:
    return KBENCH_BOARD if kind == "imported" else MEASURED_BOARD


def gather_main_scores(fields: Any) -> Any:
    """In a slice or a worst case, format 1 gave each main score a field. Move those into `scores`."""
    if not isinstance(fields, dict) or not isinstance(scores := fields.get("scores", {}), dict):
        return fields
    if all(scores.values()) and fields.keys().isdisjoint(DEFINITIONS.main_keys):
        return fields
    rest = dict(fields)
    scores = {key: rest.pop(key, None) for key in DEFINITIONS.main_keys} | scores
    return rest | {"scores": {key: value for key, value in scores.items() if value is not None}}


def spread_main_scores(entry: dict[str, Any], keep_scores: bool = False) -> None:
    """The reverse, for the slices and worst case of an entry that has been dumped."""
    for part in filter(None, [*entry.get("slices", ()), entry.get("worst_case")]):
        scores = part["scores"] if keep_scores else part.pop("scores", {})
        part.update({key: scores.get(key) for key in DEFINITIONS.main_keys})
