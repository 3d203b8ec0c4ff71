"""What the end-to-end tests share."""

import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
SAMPLES = ROOT / "tests" / "samples"


class Finished:
    def __init__(self, process):
        self.status = process.returncode
        self.stream = process.stdout
        self.out = process.stdout.decode(errors="replace")
        self.err = process.stderr.decode(errors="replace")


def sh(script, stdin=b"", status=0, env=None, timeout=300):
    """Runs a plain sh pipeline, as Jenkins does, and checks its status unless that is None."""
    done = Finished(
        subprocess.run(
            ["sh", "-ec", script],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=timeout,
        )
    )
    assert status in (None, done.status), f"{script}: {done.status}\n{done.err}\n{done.out[-3000:]}"
    return done


def rows(stream):
    """A stream as the rows of its CSV table."""
    text = sh("perfstream-table --format csv", stream, status=None).out
    return list(csv.DictReader(io.StringIO(text)))


def results(stream):
    """A stream as the well-known JSON, an object per result."""
    text = sh("perfstream-table --format json", stream, status=None).out
    return [json.loads(line) for line in text.split("\n") if line]


def need(*tools):
    """Skips the test if a program or file is absent, but in CI fails it."""
    missing = [tool for tool in tools if not shutil.which(tool) and not os.path.exists(tool)]
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(missing)}")


def on_terminal(script):
    """What a script prints when its input and output are a terminal."""
    return sh('script -qc "$COMMAND" /dev/null', env={"COMMAND": script, "SHELL": "/bin/sh"}).out
