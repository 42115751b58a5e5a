"""An earlier kboard, to measure beside this one."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).parents[1]
# The last commit of 0.1.0.
FIRST_RELEASE = "1563118"

# Gives the value of a Python expression in one revision's copy of a benchmark.
Ask = Callable[[str], Any]

_ANSWER = """
import contextlib, importlib, io, json, sys
names = vars(importlib.import_module(sys.argv[1]))
for line in sys.stdin:
    with contextlib.redirect_stdout(io.StringIO()):
        value = eval(line, names)
    print(json.dumps(value), flush=True)
"""


def add_before(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--before", nargs="?", const=FIRST_RELEASE, metavar="REVISION", help="compare with 0.1.0, or this git revision"
    )


def unpack(revision: str, folder: Path) -> Path:
    """Writes that git revision's source into a new folder."""
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def environment(home: Path, source: Path = ROOT) -> dict[str, str]:
    """The embedded defaults, one BLAS thread as the `kboard` program has, and bytecode kept for any revision."""
    ours = ("KBOARD_", "DATABASE_URL", "BROKER_URL", "PYTHONDONTWRITEBYTECODE")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"KBOARD_HOME": str(home), "PYTHONPATH": str(source), "OPENBLAS_NUM_THREADS": "1"}


@contextmanager
def side_by_side(benchmark: str, revision: str) -> Iterator[tuple[Ask, Ask]]:
    """Today's benchmark and that revision's, each in a process and an empty home of its own."""
    with (
        tempfile.TemporaryDirectory(prefix="kboard-before-") as name,
        _opened(benchmark, ROOT, Path(name, "now")) as now,
        _opened(benchmark, unpack(revision, Path(name, "source")), Path(name, "before")) as before,
    ):
        yield now, before


def in_turns(now: Callable[[int], Any], before: Callable[[int], Any], pairs: int) -> list[tuple[Any, Any]]:
    """Each is called with the pair's number. They take turns to go first, since the machine's speed drifts."""
    return [(now(n), before(n)) if n % 2 else (before(n), now(n))[::-1] for n in range(pairs)]


def compare(what: str, pairs: list[tuple[float, float]]) -> float:
    """Prints and returns the median of the pairs' ratios."""
    ratios = [now / before for now, before in pairs]
    now, before = map(median, zip(*pairs, strict=True))
    print(
        f"{what}: {now:.4g} against {before:.4g}; ratio {median(ratios):.2f} "
        f"({min(ratios):.2f} to {max(ratios):.2f} in {len(pairs)} pairs)",
        flush=True,
    )
    return median(ratios)


@contextmanager
def _opened(benchmark: str, source: Path, home: Path) -> Iterator[Ask]:
    home.mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", _ANSWER, f"benchmarks.{benchmark}"],
        cwd=source,
        env=environment(home, source),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def ask(expression: str) -> Any:
            assert process.stdin and process.stdout
            print(expression, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline() or sys.exit(f"{expression} failed in {source}"))

        yield ask
