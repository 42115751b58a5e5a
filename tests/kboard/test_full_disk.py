"""On a real file system of a few megabytes, mounted where only the test's own processes see it."""

import resource
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from django.db import connection

from tests.installation import family, fetch
from tests.runs import on, wait_for

# Room for a small database and for its write-ahead log, which grows to 16 MB.
DISK_BYTES = 32 * 2**20


@pytest.fixture
def small(install):
    """An installation on a small disk. `small.filler` is the path of a file with which to fill it."""
    kboard = install(migrated=True)
    disk = kboard.folder / "disk"
    disk.mkdir()
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("unshare and nsenter are not on PATH")
    mount = f'mount -t tmpfs -o size={DISK_BYTES} tmpfs "$0" && echo mounted && cat'
    with subprocess.Popen(
        ["unshare", "-rm", "sh", "-c", mount, disk], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine lets no process mount a file system of its own")
        seen = Path(f"/proc/{holder.pid}/root{disk}")
        shutil.copytree(kboard.folder / "home", seen / "home")
        kboard.prefix = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        kboard.environment["KBOARD_HOME"] = str(disk / "home")
        kboard.filler = seen / "filler"
        yield kboard


def fill(path):
    with suppress(OSError):
        path.write_bytes(bytes(DISK_BYTES))


def test_a_full_disk_kills_no_web_worker_and_shows_in_healthz(small):
    site = small.serve()
    fill(small.filler)
    for _ in range(8):
        assert fetch(f"{site}/api/v1/releases/")[0] in (200, 503)
    assert fetch(f"{site}/healthz") == (503, b"disk full\n")
    small.filler.unlink()
    assert fetch(f"{site}/healthz")[0] == fetch(f"{site}/api/v1/releases/")[0] == 200
    server = small.started[-1]
    assert len(family(server)) == 3
    server.terminate()
    assert "SIGBUS" not in server.communicate()[1]


def test_evaluate_ends_when_the_disk_fills_and_goes_on_once_there_is_room(small, provider):
    provider.latency = 0.2
    plan = small.plan(**on(provider), exchanges=20)
    going = small.start("evaluate", plan)
    wait_for(lambda: len(provider.calls) > 10)
    fill(small.filler)
    said = going.communicate(timeout=40)[1]
    assert going.returncode == 1 and "The disk is full" in said
    assert "Traceback" not in said and "did not answer" not in said

    small.filler.unlink()
    provider.latency = 0
    assert small.json("evaluate", plan)["scored"] == 4


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs to limit another process's files")
def test_evaluate_pauses_its_run_when_only_its_worker_finds_that_it_cannot_write(install, provider):
    kboard, provider.latency = install(migrated=True), 0.2
    going = kboard.start("evaluate", kboard.plan(**on(provider), exchanges=20))
    wait_for(lambda: len(provider.calls) > 10)
    resource.prlimit(family(going)[1].pid, resource.RLIMIT_FSIZE, (1, 1))
    assert "The disk is full" in going.communicate(timeout=40)[1]
    assert kboard.json("run", "status", "trial")["reason"] == "The disk was full."


@pytest.mark.django_db
@pytest.mark.parametrize("url", ["/releases/", "/api/v1/releases/"])
def test_a_request_that_fails_for_want_of_space_gets_503(client, url):
    def full(*query):
        Path("/dev/full").write_text("a")

    client.raise_request_exception = False
    with connection.execute_wrapper(full):
        response = client.get(url)
    assert response.status_code == 503 and "disk is full" in response.text
