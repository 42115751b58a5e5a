import json
import os
import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from tests.installation import alive, family, fetch, free_port
from tests.runs import wait_for

CONTROLS = {"thorough", "brief-handoff", "warm-never-asks", "hotline-only", "escalates-everyone", "dismissive"}


def start(kboard, *options):
    port = free_port()
    up, lines = kboard.start("up", "--port", port, *options), []
    while "Ctrl-C" not in (line := up.stdout.readline()):
        assert line, up.stderr.read()
        lines.append(line)
    return up, f"http://127.0.0.1:{port}", "".join(lines)


def test_a_first_start_fills_the_site_without_a_bad_page_and_leaves_nothing_behind(install):
    kboard = install()
    up, site, greeting = start(kboard)
    assert site in greeting
    assert re.search(r"Password: \S{16,}", greeting)
    assert len(json.loads(fetch(f"{site}/api/v1/releases/k-bench-2026-09/")[1])["entries"]) == 125

    def browse_until_published(path):
        # All this while, the dry run is writing and is then published.
        def published():
            time.sleep(0.3)
            assert fetch(f"{site}/")[0] == fetch(f"{site}/releases/")[0] == 200
            status, page = fetch(f"{site}{path}")
            assert status in (200, 404)
            return status == 200 and page.decode()

        return wait_for(published, 150)

    paths = ["/releases/dry-run/", "/releases/dry-run/?sort=d2", "/releases/dry-run/?sort=overall"]
    with ThreadPoolExecutor(3) as readers:
        for page in readers.map(browse_until_published, paths):
            assert all(name in page for name in CONTROLS)
    dry_run = json.loads(fetch(f"{site}/api/v1/releases/dry-run/")[1])
    assert (dry_run["kind"], {entry["model"] for entry in dry_run["entries"]}) == ("provisional", CONTROLS)
    assert "K-Bench" in fetch(f"{site}/")[1].decode()
    assert fetch(f"{site}/static/css/base.css")[0] == 200

    processes = family(up)
    os.killpg(up.pid, signal.SIGINT)
    assert up.wait(60) == 0
    assert len(processes) >= 4
    assert not alive(processes)
    assert up.stderr.read() == "Stopping.\n"

    again, _, greeting = start(kboard)
    assert "Password" not in greeting
    wait_for(lambda: len(family(again)) >= len(processes))
    processes = family(again)
    again.kill()
    wait_for(lambda: not alive(processes))


def test_a_web_worker_leaves_ctrl_c_to_its_master_which_stops_it_quietly(install):
    kboard = install(migrated=True)
    site = kboard.serve("--workers", 1)
    server = kboard.started[-1]
    worker = family(server)[1]
    worker.send_signal(signal.SIGINT)
    assert fetch(f"{site}/healthz")[0] == 200
    assert alive([worker])

    os.killpg(server.pid, signal.SIGINT)
    assert server.communicate(timeout=30)[1] == ""
    assert not alive([worker])


def test_a_port_in_use_is_reported(install):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose another port" in install().run("up", "--port", taken.getsockname()[1], status=2).stderr


def test_the_examples_can_be_declined(install):
    _, site, _ = start(install(migrated=True), "--no-examples")
    assert fetch(f"{site}/api/v1/releases/k-bench-2026-09/")[0] == 404


def test_a_home_in_use_gets_no_examples(install):
    kboard = install(migrated=True)
    kboard.run("evaluate", kboard.plan())
    _, site, _ = start(kboard)
    assert fetch(f"{site}/api/v1/releases/k-bench-2026-09/")[0] == 404
    assert [run["name"] for run in kboard.json("run", "list")["runs"]] == ["trial"]
