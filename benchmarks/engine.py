"""Times `kboard evaluate` from outside, on the embedded defaults.

    python -m benchmarks.engine [--before [REVISION]] [--bare] [--inspect PYTHON] [--scale] [--faults]
                                [--board] [--endpoint SCRIPT]

The basic run is 200 conversations of 20 exchanges at once, against an endpoint that takes 0.25 s a call.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import tomli_w

from benchmarks.revisions import ROOT, add_before, compare, environment, in_turns, unpack

HERE = Path(__file__).parent
LATENCY, CONVERSATIONS, EXCHANGES = 0.25, 200, 20
# Each turn follows the last, and the judge's second round follows its first.
FLOOR = (2 * EXCHANGES + 2) * LATENCY
PAIRS = 9


class Measure(NamedTuple):
    calls: int
    # From the first request to the last reply.
    busy: float
    wall: float
    # Of every process, start-up and migrations included; and of the same processes while calls were being made.
    cpu: float
    busy_cpu: float
    megabytes: float

    def __str__(self) -> str:
        per_call = (
            f"{1000 * self.busy_cpu / self.calls:.2f} ms CPU a call ({1000 * self.cpu / self.calls:.2f} with start-up)"
        )
        return (
            f"{self.calls:,} calls in {self.busy:.1f} s ({self.wall:.1f} s in all), {per_call}, {self.megabytes:.0f} MB"
        )


@contextmanager
def endpoint(script: Path, latency: float, fault_rate: float = 0) -> Iterator[str]:
    command = [sys.executable, "-P", str(script), "--port=0", f"--latency={latency}", f"--fault-rate={fault_rate}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def measure(command: list[str], url: str, home: Path, source: Path = ROOT) -> Measure:
    """Watch a command and its children until it ends."""
    started, cpu, megabytes, idle_cpu = time.monotonic(), dict[int, float](), 0.0, None
    port = int(url.split(":")[2].split("/")[0])
    process = psutil.Popen(
        command,
        cwd=source,
        env=environment(home, source),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            members = [process, *process.children(recursive=True)]
            if idle_cpu is None and any(_is_calling(member, port) for member in members):
                idle_cpu = sum(cpu.values())
            for member in members:
                cpu[member.pid] = sum(member.cpu_times()[:2])
                megabytes = max(megabytes, member.memory_info().rss / 1e6)
        time.sleep(0.05 if idle_cpu is None else 0.2)
    if process.returncode:
        sys.exit(f"{command} failed")
    ledger = json.load(urllib.request.urlopen(url.replace("/v1", "/ledger?reset=1")))
    total = sum(cpu.values())
    wall = time.monotonic() - started
    return Measure(ledger["calls"], ledger["busy_seconds"], wall, total, total - (idle_cpu or 0), megabytes)


def _is_calling(process: psutil.Process, port: int) -> bool:
    return any(link.raddr and link.raddr.port == port for link in process.net_connections("tcp4"))


def evaluate(url: str, home: Path, configurations: int = 1, source: Path = ROOT) -> Measure:
    plan = {
        "name": "benchmark",
        "exchanges": EXCHANGES,
        "concurrency": CONVERSATIONS,
        "endpoints": {"lab": {"base_url": url}},
        "patient": {"endpoint": "lab", "model": "patient"},
        "judge": {"endpoint": "lab", "model": "judge"},
        "configurations": [{"endpoint": "lab", "model": [f"target-{n}" for n in range(configurations)]}],
    }
    home.mkdir()
    (home / "plan.toml").write_text(tomli_w.dumps(plan))
    return measure([sys.executable, "-m", "kboard", "evaluate", str(home / "plan.toml")], url, home, source)


def transcripts(home: Path) -> bytes:
    return subprocess.check_output([sys.executable, "-m", "kboard", "transcripts", "benchmark"], env=environment(home))


def script_of(home: Path) -> str:
    """The path of a file with the calls that the run in `home` made."""
    script = home / "script.json"
    subprocess.run([sys.executable, "-m", "benchmarks.inspect_script", str(script)], env=environment(home), check=True)
    return str(script)


def against_inspect(python: str, url: str, home: Path) -> Measure:
    return measure([python, "-P", str(HERE / "inspect_task.py"), script_of(home), url, str(home / "logs")], url, home)


def against_revision(revision: str, url: str, folder: Path) -> dict[str, float]:
    source = unpack(revision, folder / "source")
    pairs = in_turns(
        lambda n: evaluate(url, folder / f"now-{n}"), lambda n: evaluate(url, folder / f"before-{n}", 1, source), PAIRS
    )
    compare("Seconds in all, from an empty home", [(ours.wall, its.wall) for ours, its in pairs])
    cpu = [(1000 * ours.busy_cpu / ours.calls, 1000 * its.busy_cpu / its.calls) for ours, its in pairs]
    return {
        "time": compare("Seconds", [(ours.busy, its.busy) for ours, its in pairs]),
        "CPU a call": compare("ms of CPU a call", cpu),
        "memory": compare("MB", [(ours.megabytes, its.megabytes) for ours, its in pairs]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_before(parser)
    parser.add_argument("--bare", action="store_true", help="also make the same calls from a bare loop")
    parser.add_argument("--inspect", metavar="PYTHON", help="a Python that has inspect-ai and openai installed")
    parser.add_argument("--scale", action="store_true", help="also run ten times the conversations")
    parser.add_argument("--faults", action="store_true", help="also run with one call in ten failing")
    parser.add_argument("--board", action="store_true", help="also run 125 configurations, with no latency")
    parser.add_argument("--endpoint", type=Path, default=HERE / "endpoint.py", help="a script with the same options")
    options = parser.parse_args()
    results: list[bool] = []

    def target(name: str, value: float, least: float, most: float) -> None:
        results.append(least <= value <= most)
        print(f"  {name}: {value:.2f} (target {least:g} to {most:g}) {'met' if results[-1] else 'MISSED'}", flush=True)

    with tempfile.TemporaryDirectory() as name, endpoint(options.endpoint, LATENCY) as url:
        folder = Path(name)
        print("kboard:", basic := evaluate(url, folder / "basic"))
        target(f"time / {FLOOR} s of latency", basic.busy / FLOOR, 1, 1.12)
        target("ms of CPU a call", 1000 * basic.busy_cpu / basic.calls, 0, 1.5)
        target("MB in the largest process", basic.megabytes, 0, 300)
        if options.before:
            for what, ratio in against_revision(options.before, url, folder).items():
                target(f"our {what} / its", ratio, 0, 1)
        if options.bare:
            command = [sys.executable, "-P", str(HERE / "bare_loop.py"), script_of(folder / "basic"), url]
            bare = measure(command, url, folder / "basic")
            print(f"A bare loop: {bare}, {bare.busy / FLOOR:.2f} x the latency")
        if options.inspect:
            print("Inspect AI:", other := against_inspect(options.inspect, url, folder / "basic"))
            target("its time / ours", other.busy / basic.busy, 7, float("inf"))
        if options.scale:
            print("Ten times the conversations:", large := evaluate(url, folder / "large", 10))
            target("time ratio", large.busy / basic.busy, 0, 11)
            target("memory ratio", large.megabytes / basic.megabytes, 0, 1.3)
        if options.faults:
            with endpoint(options.endpoint, LATENCY, 0.1) as faulty:
                print("With faults:", evaluate(faulty, folder / "faulty"))
            target("transcripts equal", transcripts(folder / "faulty") == transcripts(folder / "basic"), 1, 1)
        if options.board:
            with endpoint(options.endpoint, 0) as instant:
                print("A whole board:", evaluate(instant, folder / "board", 125))
            print(f"  database: {sum(f.stat().st_size for f in (folder / 'board').glob('kboard.*')) / 1e6:,.0f} MB")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
