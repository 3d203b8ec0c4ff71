"""Small runs for the gate's tests, written as the well-known JSON."""

import json
from pathlib import Path

from support import rows, sh


def runs(test, *values, unit="ms", metric="time", better="lower", status="success", **labels):
    """A run for each value, which may be a list of samples."""
    if not values:
        return [{"test": test, "status": status, "labels": labels, "metrics": []}]
    return [
        {
            "test": test,
            "status": status,
            "labels": labels,
            "metrics": [
                {
                    "name": metric,
                    "unit": unit,
                    "better": better,
                    "samples": value if isinstance(value, list) else [value],
                }
            ],
        }
        for value in values
    ]


def stream(results):
    return sh("json-to-subunit", "".join(json.dumps(result) + "\n" for result in results)).stream


def check(baseline, candidate, options="", policy=None, status=None):
    """Gates one list of results, or stream, against another."""
    Path("base").write_bytes(baseline if isinstance(baseline, bytes) else stream(baseline))
    if policy is not None:
        Path("policy.toml").write_text(policy)
        options += " --policy policy.toml"
    done = sh(
        f"perfstream-check --baseline base {options}",
        candidate if isinstance(candidate, bytes) else stream(candidate),
        status=status,
    )
    done.rows = rows(done.stream)
    done.by_test = {row["test"]: row for row in done.rows}
    done.verdicts = {row["test"]: row["verdict"] for row in done.rows}
    return done
