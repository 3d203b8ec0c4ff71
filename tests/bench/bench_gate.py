"""Scores perfstream-check, with its defaults, on real noise with planted regressions."""

import csv
import subprocess
from pathlib import Path

from measure import scratch, show
from noise_data import Suite, caught, suites, unchanged_suites

CHECK = """csv-to-subunit baseline.csv > baseline.subunit
csv-to-subunit candidate.csv | perfstream-check --exit-zero --baseline baseline.subunit |
  perfstream-table --exit-zero --format csv"""


def verdicts(suite: Suite, runs: int | None) -> dict[str, str]:
    for side in ("baseline", "candidate"):
        lines = [f"{test},{value}\n" for test in suite for value in suite[test].runs[side][:runs]]
        Path(f"{side}.csv").write_text("test,value\n" + "".join(lines))
    table = subprocess.run(["sh", "-ec", CHECK], capture_output=True, text=True, check=True).stdout
    return {row["test"]: row["verdict"] for row in csv.DictReader(table.splitlines())}


def main() -> None:
    data = suites()
    rows = []
    for runs in (None, 3):
        given = {(name, test): verdict for name, suite in data.items()
                 for test, verdict in verdicts(suite, runs).items()}
        failed = {key for key, verdict in given.items() if verdict == "fail"}
        flagged = {key for key, verdict in given.items() if verdict != "pass"}
        for family in ["", *sorted({name.rstrip("0123456789") for name in data})]:
            part = {name: suite for name, suite in data.items() if name.startswith(family)}
            rows.append([runs or "all", family or "all", unchanged_suites(part, failed),
                         unchanged_suites(part, flagged), *caught(part, failed)])
    show("The gate on real noise", ["runs", "suites", "unchanged suites failed", "warned or failed",
                                    "+10% caught", "+20% caught"], rows)


with scratch():
    main()
