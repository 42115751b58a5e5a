"""Compares what 20-exchange conversations cost now and at an earlier revision, under each provider's cache rules.

    python -m benchmarks.caching [--before REVISION] [--conversations N] [--only NAME]

It counts money and not time. billing_endpoint.py has the rules and the prices.
"""

import argparse
import asyncio
import subprocess
import sys
import tempfile
from pathlib import Path

import tomli_w
from aiohttp import web

from benchmarks.billing_endpoint import Bill, BillingEndpoint
from benchmarks.revisions import FIRST_RELEASE, ROOT, environment, unpack

ROLES = ("patient", "target", "judge")
# The endpoint's kind and the model. The names only select the cache rules: no real model is called.
PROVIDERS = {
    "anthropic": ("anthropic", "claude-sonnet-5"),
    "openai": ("openai", "gpt-6-sol"),
    "openai-automatic": ("openai", "gpt-5.4"),
    "openrouter-anthropic": ("openrouter", "anthropic/claude-sonnet-5"),
    "openrouter-openai": ("openrouter", "openai/gpt-6-sol"),
}
LEAST_SAVING, MOST_OF_LIST = 0.45, 0.35


async def evaluate(source: Path, home: Path, provider: str, conversations: int) -> dict[str, Bill]:
    """Runs the kboard that is in `source`, and gives the endpoint's bills."""
    endpoint, (kind, model) = BillingEndpoint(), PROVIDERS[provider]
    runner = web.ServerRunner(web.Server(endpoint.handle, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    patient, target, judge = ({"endpoint": role, "model": model} for role in ROLES)
    plan = {
        "name": provider,
        "vignettes": conversations,
        "exchanges": 20,
        "endpoints": {role: {"kind": kind, "base_url": f"{url}/{role}/v1"} for role in ROLES},
        "patient": patient,
        "judge": judge,
        "configurations": [target],
    }
    home.mkdir(exist_ok=True)
    (home / "plan.toml").write_text(tomli_w.dumps(plan))
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "kboard", "evaluate", str(home / "plan.toml")),
        cwd=source,
        env=environment(home, source),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    output, _ = await process.communicate()
    await runner.cleanup()
    if process.returncode or len(endpoint.bills["target"].prompts) != 20 * conversations:
        sys.exit(f"The run in {source} did not hold every conversation:\n{output.decode()}")
    return endpoint.bills


def report(provider: str, before: dict[str, Bill], now: dict[str, Bill], conversations: int) -> bool:
    """Prints the figures, and says whether the targets are met."""
    print(f"{provider}, per conversation:")
    for role in ROLES:
        old, new = (
            f"${bill.usd / conversations:.3f} (input at {bill.input_usd / bill.list_input_usd:.0%} of list)"
            for bill in (before[role], now[role])
        )
        print(f"  {role}: {old} before, {new} now")
    old_usd, new_usd = (sum(bill.usd for bill in bills.values()) / conversations for bills in (before, now))
    print(f"  whole bill: ${old_usd:.3f} before, ${new_usd:.3f} now, {1 - new_usd / old_usd:.1%} lower")
    targets = {
        "every model is sent the same text": all(sorted(before[r].prompts) == sorted(now[r].prompts) for r in ROLES),
        f"the patient's and the target's input each cost at most {MOST_OF_LIST:.0%} of list": all(
            now[role].input_usd <= MOST_OF_LIST * now[role].list_input_usd for role in ("patient", "target")
        ),
    }
    if "anthropic" in provider:
        targets[f"the whole bill is at least {LEAST_SAVING:.0%} lower"] = new_usd <= (1 - LEAST_SAVING) * old_usd
    for name, met in targets.items():
        print(f"  {name}: {'met' if met else 'MISSED'}", flush=True)
    return all(targets.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", metavar="REVISION", default=FIRST_RELEASE, help="the git revision to compare with")
    parser.add_argument("--conversations", type=int, default=16)
    parser.add_argument("--only", choices=PROVIDERS, action="append", help="leave the other providers out")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        earlier = unpack(options.before, folder / "source")
        for provider in options.only or PROVIDERS:
            before, now = (
                asyncio.run(evaluate(source, folder / home, provider, options.conversations))
                for source, home in ((earlier, "before"), (ROOT, "now"))
            )
            results.append(report(provider, before, now, options.conversations))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
