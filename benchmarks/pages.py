"""Serves the public pages against a static file of the same bytes, and times a ranking that is not in the cache.

    python -m benchmarks.pages [--seconds N] [--before [REVISION]]

The release is a measured one of 125 made-up entries. Load comes from wrk, or from a slower Python client without it.
"""

import argparse
import gzip
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import product
from pathlib import Path
from statistics import median

import psutil

from benchmarks.revisions import Ask, add_before, compare, in_turns, side_by_side

ENTRIES = 125
MIN_SHARE_OF_STATIC = 0.5
MAX_UNCACHED_MS = 60
ROUNDS = 3
PAIRS = 21
PAGES = {"ranking.html": "/releases/small/", "release.json": "/api/v1/releases/small/"}
ENCODINGS = ("gzip", "identity")


def prepare(home: Path) -> None:
    for name in ("DATABASE_URL", "KBOARD_PUBLIC_ONLY", "KBOARD_DEBUG"):
        os.environ.pop(name, None)
    # Raised and not turned off, so that counting requests is part of what is measured.
    os.environ.update(KBOARD_HOME=str(home), DJANGO_SETTINGS_MODULE="kboard.settings", KBOARD_API_RATE_LIMIT="10000000")
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    from leaderboard.releases import publish
    from tests.leaderboard.bundles import measured

    publish(measured("small", ENTRIES))
    # The ranking does not read the covariance matrices, which at this size take most of a minute to make.
    publish(measured("large", 10 * ENTRIES, covariance=False))
    for name, path in PAGES.items():
        body = render(path)
        (home / "static" / name).write_bytes(body)
        (home / "static" / f"{name}.gz").write_bytes(gzip.compress(body, 5))


def render(path: str) -> bytes:
    from django.test import Client

    # A new client has a new, empty page cache.
    response = Client(HTTP_HOST="127.0.0.1").get(path, HTTP_ACCEPT_ENCODING="identity")
    assert response.status_code == 200, (path, response.status_code)
    return response.content


def uncached(release: str, rows: int, times: int) -> tuple[float, float, int]:
    """Median milliseconds, median CPU milliseconds, and queries, for a filter that keeps every row."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    path = f"/releases/{release}/?score=d2&q=model"
    assert render(path).count(b'name="entry"') == rows
    wall, cpu = [], []
    for _ in range(times):
        with CaptureQueriesContext(connection) as queries:
            started, cpu_started = time.perf_counter(), time.process_time()
            render(path)
            wall.append(1000 * (time.perf_counter() - started))
            cpu.append(1000 * (time.process_time() - cpu_started))
    return median(wall), median(cpu), len(queries)


@contextmanager
def server() -> Iterator[tuple[int, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = [f"--bind=fd://{listener.fileno()}", "--threads=4", "--log-level=warning"]
        command = [sys.executable, "-m", "gunicorn", "kboard.wsgi", *options]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                yield listener.getsockname()[1], psutil.Process(process.pid)
            finally:
                process.terminate()


def fetch_for(port: int, path: str, encoding: str, seconds: float) -> int:
    deadline, requests = time.monotonic() + seconds, 0
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        while not requests or time.monotonic() < deadline:
            connection.request("GET", path, headers={"Accept-Encoding": encoding})
            response = connection.getresponse()
            assert response.status == 200 and response.getheader("Content-Encoding", "identity") == encoding
            response.read()
            requests += 1
    return requests


def wrk_for(port: int, path: str, encoding: str, seconds: int) -> int:
    command = ["wrk", "-t1", "-c8", f"-d{seconds}s", f"-HAccept-Encoding: {encoding}", f"http://127.0.0.1:{port}{path}"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    total = re.search(r"(\d+) requests in", report)
    assert total and "Non-2xx" not in report, report
    return int(total[1])


def load(port: int, master: psutil.Process, path: str, encoding: str, seconds: int) -> tuple[float, float]:
    """Requests a second, and the server's CPU microseconds for each."""
    fetch_for(port, path, encoding, 0)
    [worker] = master.children()
    before = sum(worker.cpu_times()[:2])
    requests = (wrk_for if shutil.which("wrk") else fetch_for)(port, path, encoding, seconds)
    return requests / seconds, 1e6 * (sum(worker.cpu_times()[:2]) - before) / requests


def shares_of_static(seconds: int) -> Iterator[float]:
    with server() as (port, master):
        for name, path in PAGES.items():
            for encoding in ENCODINGS:
                # In turns, so that a change in the machine's load falls on both.
                turns = [
                    (
                        *load(port, master, path, encoding, seconds),
                        *load(port, master, f"/static/{name}", encoding, seconds),
                    )
                    for _ in range(ROUNDS)
                ]
                rate, cpu, static_rate, static_cpu = map(median, zip(*turns, strict=True))
                print(
                    f"{path} ({encoding}): {rate:,.0f} requests/s against {static_rate:,.0f} for the file, "
                    f"ratio {rate / static_rate:.2f}; CPU {cpu:.0f} against {static_cpu:.0f} microseconds"
                )
                yield rate / static_rate


def is_no_slower_than(revision: str, seconds: int) -> bool:
    with side_by_side("pages", revision) as both:
        for ask in both:
            ask("prepare(Path(os.environ['KBOARD_HOME']))")
        ratios = [
            compare(
                f"Uncached ranking of {rows:,} rows, in ms (target: a ratio of at most 1)", _timed(both, name, rows)
            )
            for name, rows in (("small", ENTRIES), ("large", 10 * ENTRIES))
        ]
        shares = [ask(f"list(shares_of_static({seconds}))") for ask in both]
    for (path, encoding), ours, its in zip(product(PAGES.values(), ENCODINGS), *shares, strict=True):
        print(f"{path} ({encoding}): {ours:.2f} of a static file's rate, against {its:.2f}")
    return max(ratios) <= 1


def _timed(both: tuple[Ask, Ask], release: str, rows: int) -> list[tuple[float, float]]:
    timed = f"uncached({release!r}, {rows}, 5)[0]"
    return in_turns(lambda _: both[0](timed), lambda _: both[1](timed), PAIRS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=2, help="length of each burst of load")
    add_before(parser)
    options = parser.parse_args()
    if options.before:
        met = is_no_slower_than(options.before, options.seconds)
        print("met" if met else "MISSED")
        return 0 if met else 1
    with tempfile.TemporaryDirectory(prefix="kboard-pages-") as home:
        prepare(Path(home))
        small, large = uncached("small", ENTRIES, 31), uncached("large", 10 * ENTRIES, 7)
        for rows, (wall, cpu, queries) in ((ENTRIES, small), (10 * ENTRIES, large)):
            print(f"Uncached filtered ranking, {rows:,} rows: {wall:.1f} ms, {cpu:.1f} ms of CPU, {queries} queries")
        print(f"Ten times the rows take {large[1] / small[1]:.1f} times the CPU")
        shares = list(shares_of_static(options.seconds))
    targets = {
        f"at least {MIN_SHARE_OF_STATIC} of a static file's rate": min(shares) >= MIN_SHARE_OF_STATIC,
        f"an uncached ranking in under {MAX_UNCACHED_MS} ms": small[0] < MAX_UNCACHED_MS,
        "time grows no faster than the rows": large[1] <= 10 * small[1],
        "queries do not grow with entries": large[2] == small[2],
    }
    for target, met in targets.items():
        print(f"{'Met' if met else 'MISSED'}: {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
