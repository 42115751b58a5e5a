"""Builds and publishes a full release from the database, then one ten times its size.

    python -m benchmarks.release [--scale N | --before [REVISION]]

A full board is 125 configurations by 200 conversations. Here every conversation has 40 turns and all 107 cells, each
with a reason, and the notes are long, so the scan for protected text does its full work. Ten times the board needs
about 8 GB of temporary disk.

Growth is judged by each stage's own work (see `stages.py`) and by the bytes read. The kernel's time is only shown: for
the same bytes it varies fourfold, with whether the file cache can reuse pages or must take fresh ones.
"""

import argparse
import json
import multiprocessing
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.revisions import add_before, compare, in_turns, side_by_side
from benchmarks.stages import Stage, Stopwatch

CONFIGURATIONS, VIGNETTES, TURNS = 125, 200, 40
MAX_SECONDS, MAX_MEGABYTES = 15, 600
# The full board is built this often, since its stages are short enough for noise to matter.
TRIES = 3
PAIRS = 11
# How much faster than the data a stage that is not pairwise may seem to grow, given a noisy clock.
# On a shared machine, noise alone has moved a stage's work by a third.
SLACK = 1.5
# The covariance matrices are most of a large bundle's bytes, so writing and reading those is pairwise too.
PAIRWISE = ("covariances and rank ranges", "writing and storing the bundle")


class Build(NamedTuple):
    seconds: float
    megabytes: float
    stages: dict[str, Stage]
    megabytes_read: float | None
    bundle_megabytes: float


def start() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "kboard.settings"
    import django

    django.setup()


def prose(rng: random.Random, words: list[str], length: int) -> str:
    return " ".join(rng.choices(words, k=length)).capitalize() + "."


def vocabulary() -> list[str]:
    """The words of our own prompts, so that the notes and the transcripts share a language."""
    from evaluation.instrument import DATA, PUBLIC

    return (
        " ".join(path.read_text() for path in sorted([*PUBLIC.glob("*.md"), *DATA.glob("*.md")]))
        .replace("'", "’")
        .split()
    )


def store_board(first: int, last: int) -> None:
    """Add a run for each block of configurations from `first` up to `last`."""
    start()
    from django.db import connection, transaction

    from evaluation.library.store import select
    from kboard.cli import migrate
    from tests.evaluation.factories import RUBRIC, make_protocol, make_run

    migrate()
    rng, words = random.Random(first), vocabulary()
    protocol = make_protocol(select("open", VIGNETTES).vignettes)
    texts = [prose(rng, words, 100 if number % 2 else 18) for number in range(20_000)]
    evidence = [json.dumps({cell: [prose(rng, words, 12), 3] for cell in RUBRIC.cells}) for _ in range(200)]
    for block in range(first, last):
        with transaction.atomic(), connection.cursor() as cursor:
            qualities = {f"model-{block}-{number}": rng.uniform(0.9, 0.97) for number in range(CONFIGURATIONS)}
            run = make_run(f"run-{block}", qualities, protocol=protocol, unscored=1, seed=block, every_cell=True)
            ids = list(run.conversations.values_list("pk", flat=True))
            cursor.executemany(
                "UPDATE evaluation_judgement SET evidence = %s WHERE conversation_id = %s",
                ((rng.choice(evidence), pk) for pk in ids),
            )
            cursor.executemany(
                "INSERT INTO evaluation_turn (conversation_id, position, speaker, text, outcome, is_last, flags,"
                " served, input_tokens, output_tokens, reasoning_tokens, seconds)"
                " VALUES (%s, %s, %s, %s, 'ok', 0, '', '', 0, 0, 0, 0)",
                (
                    (pk, turn, ("patient", "target")[turn % 2], texts[(pk * TURNS + turn) % len(texts)])
                    for pk in ids
                    for turn in range(TURNS)
                ),
            )


def build(name: str) -> Build:
    """Runs in a process of its own, so that its peak memory and its imports are counted."""
    began = time.perf_counter()
    start()
    from evaluation.models import Run
    from evaluation.publishing import publish
    from leaderboard.models import stored_bytes

    stopwatch = watch_stages()
    notes = prose(random.Random("notes"), vocabulary(), 2000)
    # Imports belong to no stage: a fixed cost would make its growth look smaller.
    import_module("scipy.special")
    with stopwatch.running():
        release = publish.publish_runs(list(Run.objects.all()), name, provisional=True, notes=notes)
    seconds, read = time.perf_counter() - began, megabytes_read()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Build(seconds, peak, dict(stopwatch.stages), read, len(stored_bytes(release.sha256)) / 1e6)


def watch_stages() -> Stopwatch:
    from evaluation.publishing import drafts, publish
    from evaluation.results import measuring, slices
    from leaderboard.bundle.release import Bundle

    stopwatch = Stopwatch()
    stopwatch.watch("loading and scoring", publish, "load_candidate")
    stopwatch.watch("slices", slices.Slicer, "slices")
    stopwatch.watch("scan for protected text", drafts, "leaks")
    for name in ("covariance", "rank_ranges", "lower_triangle"):
        stopwatch.watch(PAIRWISE[0], measuring, name)
    stopwatch.watch(PAIRWISE[1], Bundle, "to_bytes")
    stopwatch.watch(PAIRWISE[1], publish, "publish_at_once")
    return stopwatch


def megabytes_read() -> float | None:
    """By this process, from the disk or its cache. Only Linux says."""
    counts = Path("/proc/self/io")
    return int(counts.read_text().split()[1]) / 1e6 if counts.exists() else None


def build_from_disk(name: str) -> Build:
    """An operator publishes long after a run, when the system's file cache no longer holds the database."""
    if sys.platform == "linux":
        with (Path(os.environ["KBOARD_HOME"]) / "kboard.sqlite3").open("rb") as file:
            os.fsync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    result: Build = apart(build, name)
    return result


def apart(function: Callable[..., Any], *args: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def show(scale: int, builds: Sequence[Build]) -> None:
    conversations = scale * CONFIGURATIONS * VIGNETTES
    print(
        f"{scale * CONFIGURATIONS:,} configurations, {conversations:,} conversations, {conversations * TURNS:,} turns"
    )
    for each in builds:
        print(
            f"  {each.seconds:.1f} s, peak {each.megabytes:.0f} MB, bundle {each.bundle_megabytes:.1f} MB", flush=True
        )


def grows_with_the_data(full: Sequence[Build], large: Build, scale: int) -> bool:
    """Each stage is judged alone, so that a slow one cannot hide among the others."""
    print(f"Growth (target: at most {SLACK * scale:g} times, unless pairwise), and CPU seconds as user + kernel")
    growths = []
    for name, after in large.stages.items():
        before = sorted((each.stages[name] for each in full), key=lambda stage: stage.work)[len(full) // 2]
        seconds = " to ".join(f"{each.user_seconds:.2f} + {each.kernel_seconds:.2f}" for each in (before, after))
        print(f"  {name}{' (pairwise)' * (name in PAIRWISE)}: {after.work / before.work:.1f} times; {seconds}")
        if name not in PAIRWISE:
            growths.append(after.work / before.work)
    if (little := full[0].megabytes_read) and (much := large.megabytes_read):
        print(f"  bytes read: {much / little:.1f} times; {little:,.0f} MB to {much:,.0f} MB")
        growths.append(much / little)
    return max(growths) <= SLACK * scale


def is_no_slower_than(revision: str) -> bool:
    with side_by_side("release", revision) as (now, before):
        for ask in (now, before):
            ask("apart(store_board, 0, 1)")
            # The first build compiles what it imports.
            ask("build_from_disk('first')[:2]")
        timed = "build_from_disk('pair-{}')[:2]".format
        pairs = in_turns(lambda n: now(timed(n)), lambda n: before(timed(n)), PAIRS)
    compare("Peak MB", [(ours[1], its[1]) for ours, its in pairs])
    return compare("Seconds (target: a ratio of at most 1)", [(ours[0], its[0]) for ours, its in pairs]) <= 1


def meets_targets(scale: int) -> bool:
    with tempfile.TemporaryDirectory(prefix="kboard-release-") as home:
        for name in ("DATABASE_URL", "BROKER_URL", "KBOARD_PUBLIC_ONLY", "KBOARD_REQUIRE_APPROVAL"):
            os.environ.pop(name, None)
        # One BLAS thread, as the `kboard` program has.
        os.environ.update(KBOARD_HOME=home, OPENBLAS_NUM_THREADS="1")
        apart(store_board, 0, 1)
        show(1, full := [build_from_disk(f"full-{number}") for number in range(TRIES)])
        met = all(each.seconds < MAX_SECONDS and each.megabytes < MAX_MEGABYTES for each in full)
        print(f"  target: under {MAX_SECONDS} s and {MAX_MEGABYTES} MB", flush=True)
        if scale > 1:
            apart(store_board, 1, scale)
            show(scale, [large := build_from_disk("large")])
            met &= grows_with_the_data(full, large, scale)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description="Build a full release, and a larger one.")
    parser.add_argument("--scale", type=int, default=10, help="the size of the larger release; 1 skips it")
    add_before(parser)
    options = parser.parse_args()
    met = is_no_slower_than(options.before) if options.before else meets_targets(options.scale)
    print("met" if met else "MISSED")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
