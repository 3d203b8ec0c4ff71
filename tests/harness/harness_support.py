"""What the tests of perfstream-run and perfstream-bisect share."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import results, sh


@pytest.fixture(autouse=True)
def private_directories(tmp_path_factory, monkeypatch):
    """Fails a test that leaves a temporary file."""
    for name in ("TMPDIR", "XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
    scratch = Path(os.environ["TMPDIR"])
    yield
    assert not list(scratch.glob("perfstream-*"))


def run(suite, options="", status=0):
    Path("suite.toml").write_text(suite)
    return sh(f"perfstream-run suite.toml {options}", status=status)


def measured(stream):
    return [result for result in results(stream) if not result["test"].startswith("perfstream")]


def value(result, name="time"):
    return next(metric for metric in result["metrics"] if metric["name"] == name)["samples"][0]


def gated(result):
    return [metric["name"] for metric in result["metrics"] if metric.get("gated", True)]


def git(script):
    who = {f"GIT_{role}_{fact}": "tester@example.org"
           for role in ("AUTHOR", "COMMITTER") for fact in ("NAME", "EMAIL")}
    return sh(script, env=who).out.strip()


def commit(message, **files):
    for name, text in files.items():
        Path(name).write_text(f"{text}\n")
    return git("[ -d .git ] || git init -q -b main; git add -A\n"
               f"git commit -q --allow-empty -m '{message}'; git rev-parse HEAD")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return Path(f"/proc/{int(pid)}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def interrupt(arguments, ready, how=signal.SIGINT):
    """Signals the process group, as a terminal does. Returns the status and the stream."""
    process = subprocess.Popen(
        ["perfstream-run", *arguments], stdout=subprocess.PIPE, start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    try:
        wait_until(lambda: ready() or process.poll() is not None)
    finally:
        os.killpg(process.pid, how)
    stream = process.communicate(timeout=120)[0]
    return process.returncode, stream
