"""What the tests of the adapters share: an adapter's reading, and the gate's verdict on two."""

import json
from pathlib import Path

from support import results, sh


class Reading:
    def __init__(self, command, text, status=0):
        done = sh(command, text, status=status)
        self.stream, self.err = done.stream, done.err
        self.all = results(done.stream)
        self.failed = {result["test"] for result in self.all if result["status"] == "fail"}
        self.values, self.gated = {}, set()
        for result in self.all:
            for metric in result.get("metrics", []):
                key = result["test"], metric["name"]
                summary = metric.get("summary", {})
                self.values.setdefault(key, []).extend(
                    metric.get("samples") or [summary.get("median", summary.get("mean"))])
                if metric.get("gated", True) and metric["better"] != "neither":
                    self.gated.add(key)


def saved_by_release(suite, tests, labels=None):
    """The stream of an earlier reading, from {test: {metric: (value, unit[, gated])}}."""
    lines = [json.dumps({"test": test, "suite": suite, "labels": labels or {}, "metrics": [
        {"name": name, "unit": unit, "better": "lower", "gated": all(gated), "samples": [value],
         "resolution": 0} for name, (value, unit, *gated) in metrics.items()]})
        for test, metrics in tests.items()]
    return sh("json-to-subunit", "\n".join(lines)).stream


def gate(command, baseline, text):
    """Checks an input against another, or against a stream. The status is 3 for a warning."""
    Path("base").write_bytes(
        baseline if isinstance(baseline, bytes) else sh(command, baseline).stream)
    done = sh(f"{command} | perfstream-check --baseline base --warn-status 3", text, status=None)
    done.findings = {(result["test"], metric["name"]): metric["verdict"]["finding"]
                     for result in results(done.stream) for metric in result.get("metrics", [])
                     if "verdict" in metric}
    return done
