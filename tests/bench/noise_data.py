"""Real noise with planted regressions. It may not be redistributed, so it lies outside the tree."""

import csv
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from measure import ROOT

FOLDER = Path(os.environ.get("PERFSTREAM_NOISE", ROOT.parent / "shared" / "noise")).resolve()


@dataclass
class Pair:
    shift: float  # percent
    runs: dict[str, list[str]] = field(default_factory=lambda: {"baseline": [], "candidate": []})


Suite = dict[str, Pair]


def find(name: str) -> Path:
    """One of the data's files. Without the data, the benchmark ends here."""
    if not (FOLDER / name).exists():
        print(f"\nNot scored: there is no {FOLDER / name}. PERFSTREAM_NOISE names the folder.")
        sys.exit(0)
    return FOLDER / name


def read(name: str) -> list[dict[str, str]]:
    with open(find(name), newline="") as file:
        return list(csv.DictReader(file))


def suites() -> dict[str, Suite]:
    found: dict[str, Suite] = {}
    for row in read("pairs-truth.csv"):
        found.setdefault(row["suite"], {})[row["test"]] = Pair(float(row["shift_percent"]))
    for row in read("pairs.csv"):
        found[row["suite"]][row["test"]].runs[row["side"]].append(row["value"])
    return found


def percent(outcomes: Sequence[bool]) -> str:
    return f"{100 * sum(outcomes) / len(outcomes):.1f}%" if outcomes else "-"


def unchanged_suites(data: dict[str, Suite], flagged: set[tuple[str, str]]) -> str:
    """The share of the suites without a regression in which some test is among `flagged`."""
    return percent([any((name, test) in flagged for test in suite) for name, suite in data.items()
                    if not any(pair.shift for pair in suite.values())])


def caught(data: dict[str, Suite], failed: set[tuple[str, str]]) -> list[str]:
    """The shares of the 10% and of the 20% regressions that are among `failed`."""
    return [percent([(name, test) in failed for name, suite in data.items()
                     for test, pair in suite.items() if pair.shift == size]) for size in (10, 20)]
