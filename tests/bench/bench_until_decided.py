"""Stopping each test once it is settled, against a fixed number of runs, on real noise."""

import subprocess

from measure import ROOT, show
from noise_data import Suite, caught, suites, unchanged_suites

SIMULATOR = ROOT / "build" / "libperfstream" / "stats" / "simulate_looks"


def simulate(data: dict[str, Suite], most_runs: int, stop_early: bool) -> list[object]:
    words = []
    for suite in data.values():
        runs = min(most_runs, *(len(pair.runs["baseline"]) for pair in suite.values()))
        words += [str(len(suite)), str(runs), str(int(stop_early))]
        for pair in suite.values():
            words += pair.runs["baseline"][:runs] + pair.runs["candidate"][:runs]
    output = subprocess.run([SIMULATOR], input=" ".join(words), capture_output=True, text=True,
                            check=True).stdout.split()
    tests = [(name, test) for name, suite in data.items() for test in suite]
    failed = {test for test, word in zip(tests, output[0::2], strict=True) if word == "1"}
    return [f"until decided, at most {most_runs}" if stop_early else f"fixed, at most {most_runs}",
            sum(map(int, output[1::2])) / len(tests), unchanged_suites(data, failed),
            *caught(data, failed)]


def main() -> None:
    data = suites()
    show("Runs needed", ["plan", "runs a side, mean", "unchanged suites failed", "+10% caught",
                         "+20% caught"],
         [*(simulate(data, runs, False) for runs in (3, 4, 5, 6, 8, 10)), simulate(data, 10, True)])


main()
