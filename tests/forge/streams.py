"""Streams with verdicts, made by the real gate."""

import json
from pathlib import Path

from support import sh

MAIN = "a1" * 20
HEAD = "b2" * 20


def measured(values, **labels):
    """Five quiet runs of each test, as lines of JSON."""
    return "".join(
        json.dumps({"test": test, "labels": labels, "metrics": [
            {"name": "time", "unit": "ms", "samples": [value * (1 + run / 2000)]}]}) + "\n"
        for test, value in values.items() for run in range(5))


def checked(baseline, candidate):
    Path("main.subunit").write_bytes(sh("json-to-subunit", baseline).stream)
    return sh("json-to-subunit | perfstream-check --baseline main.subunit --exit-zero",
              candidate).stream


def change(before, after):
    """One bot's verdicts on pull request 7."""
    return checked(measured(before, host="mac", branch="main", commit=MAIN),
                   measured(after, host="mac", pr="7", commit=HEAD))
