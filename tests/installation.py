"""An installation driven from outside, through real `kboard` processes."""

import json
import os
import re
import socket
import subprocess
import sys
import urllib.error
import urllib.request

import psutil
import tomli_w
from django.conf import settings

from tests.runs import STAND_INS, wait_for


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch(url, **options):
    """The status and body, or (None, b"") if nothing answers."""
    try:
        with urllib.request.urlopen(url, timeout=30, **options) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()
    except OSError:
        return None, b""


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def alive(processes):
    def lives(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if lives(process)]


class Installation:
    def __init__(self, folder, **environment):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        outside = {name: value for name, value in os.environ.items() if not re.match("KBOARD_|DJANGO_", name)}
        if outside.pop("PYTHONDONTWRITEBYTECODE", ""):
            # Compiling every import again would double the time of each command.
            outside["PYTHONPYCACHEPREFIX"] = str(settings.KBOARD_HOME / "bytecode")
        self.environment = outside | {"KBOARD_HOME": str(folder / "home")} | environment
        self.started = []
        # A program that every command is run through, such as one that sets a limit.
        self.prefix = []

    def start(self, *arguments, **environment):
        process = subprocess.Popen(
            [*self.prefix, sys.executable, "-m", "kboard", *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def run(self, *arguments, status=0, timeout=180, **environment):
        process = self.start(*arguments, **environment)
        out, err = process.communicate(timeout=timeout)
        assert process.returncode == status, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def plan(self, **fields):
        plan = STAND_INS | fields
        path = self.folder / f"{plan['name']}.toml"
        path.write_text(tomli_w.dumps(plan))
        return path

    def transcripts(self, run):
        """By vignette and configuration."""
        records = map(json.loads, self.run("transcripts", run).stdout.splitlines())
        return {(record["vignette"], record["configuration"]): record["messages"] for record in records}

    def serve(self, *options, **environment):
        address = f"127.0.0.1:{free_port()}"
        self.start("serve", "--bind", address, *options, **environment)
        wait_for(lambda: fetch(f"http://{address}/healthz")[0] == 200)
        return f"http://{address}"

    def close(self):
        for process in self.started:
            try:
                os.killpg(process.pid, 9)
            except (ProcessLookupError, PermissionError):
                continue
            process.communicate()
