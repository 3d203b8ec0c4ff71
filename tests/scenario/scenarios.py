"""What the tests of scenarios share."""

import os
import re
import subprocess
import time
import uuid
from pathlib import Path

from support import ROOT, need, results

EXAMPLES = ROOT / "examples" / "mir"
PATIENCE = 240

# The cheapest real Mir, and a client.
SMALL = """
name = "small"
timeout = "200 s"
[server.host]
preset = "mir"
command = ["miral-kiosk", "--show-splash=0"]
size = "160x120"
reports = ["input", "compositor"]
[client.app]
"""
LATENCY = '[metric]\nlatency = { from = "input_sent", to = "app/input_received" }\n'


class MirCrashed(Exception):
    """Mir 2.12 now and then dies of a fault of its own on a starved machine."""


def lighter(text):
    """With the cheapest Mir, and patience."""
    return 'timeout = "200 s"\n' + re.sub(r"size = .*", "", text).replace(
        'preset = "mir"',
        'preset = "mir"\ncommand = ["miral-kiosk", "--show-splash=0"]\nsize = "160x120"')


def need_mir():
    need("miral-shell", "miral-kiosk", "Xvfb", "lttng-sessiond")


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Running:
    """A command, without a display, whose descendants are known by a variable that they inherit."""

    def __init__(self, *command, env=None, **options):
        need_mir()
        self.mark = uuid.uuid4().hex
        self.directories = set()
        outside = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        with open(f"{self.mark}.out", "wb") as out, open(f"{self.mark}.err", "wb") as err:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=err,
                env={**outside, "TEST_MARK": self.mark, **(env or {})}, **options)

    def processes(self):
        """Pids by program."""
        found = {}
        for path in Path("/proc").glob("[0-9]*"):
            try:
                variables = (path / "environ").read_bytes().decode(errors="replace")
                if self.mark in variables:
                    found[(path / "comm").read_text().strip()] = int(path.name)
                    self.directories.update(re.findall(r"/tmp/perfstream-scenario-\w+", variables))
            except OSError:
                pass
        return found

    def over(self):
        """Looking also notes the directories. The processes alone cannot tell, as a program that
        is just starting shows no variables."""
        self.processes()
        return self.process.poll() is not None

    def await_input(self):
        """Until the client has had some."""
        until(lambda: self.over() or any(
            log.exists() and "handled" in log.read_text()
            for log in (Path(directory, "logs/app.log") for directory in self.directories)))
        if self.process.poll() is not None:
            self.finish(status=None)  # fails, with the cause

    def finish(self, status=0):
        """Also checks that nothing is left."""
        try:
            until(lambda: self.over() or self.directories)
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
        self.stream = Path(f"{self.mark}.out").read_bytes()
        self.err = Path(f"{self.mark}.err").read_text()
        if b"continue after a fatal signal: SIGSEGV" in self.stream:
            raise MirCrashed(self.err)
        assert self.process.returncode == status, self.err
        assert not self.processes()
        assert not any(map(os.path.exists, self.directories))
        return self

    def samples(self):
        (result,) = results(self.stream)
        assert result["status"] == "success"
        return {metric["name"]: metric["samples"] for metric in result["metrics"]}


def start(text, *options, **more):
    path = Path(f"{uuid.uuid4().hex}.toml")
    path.write_text(text)
    return Running("perfstream-scenario", *options, path, **more)
