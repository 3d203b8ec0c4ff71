"""Plants steps in real histories from shared runners, and scores perfstream-changes on them.

A trial takes 100 commits in a row from one history. A step counts as found within five commits.
The histories have steps of their own, which nobody marked. So false findings are counted after
putting the commits in random order, which keeps the noise that tests share and leaves no step.
"""

import csv
import math
import random
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from measure import show
from noise_data import read

HISTORIES = ["otel-cpp-sdk", "otel-js", "storey", "vowpal"]
TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 100
COMMITS = 100
TOLERANCE = 5
BOTS = 6

Window = list[dict[str, float]]  # for each commit, each test's value
Scores = dict[str, list[bool]]


@dataclass
class Finding:
    test: str
    commit: int
    rose: bool
    drift: bool
    suspect: bool


def changes(*machines: Window) -> list[Finding]:
    rows = "".join(f"{test},{commit},{commit},bot{bot},{value}\n"
                   for bot, window in enumerate(machines)
                   for commit, values in enumerate(window) for test, value in values.items())
    table = subprocess.run("csv-to-subunit | perfstream-changes --format csv --include-suspects",
                           input="test,commit,commit_depth,host,value\n" + rows,
                           shell=True, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [Finding(row["test"], int(row["commit"]), float(row["change"]) > 0,
                    row["finding"] == "drift", row["state"] == "suspect")
            for row in csv.DictReader(table.splitlines())]


def slowed(window: Window, tests: Iterable[str], factor: Callable[[int], float]) -> Window:
    chosen = set(tests)
    return [{test: value * factor(commit) if test in chosen else value
             for test, value in values.items()} for commit, values in enumerate(window)]


def step_at(first: int, size: float = 1.1) -> Callable[[int], float]:
    return lambda commit: size if commit >= first else 1


def rises_near(findings: list[Finding], test: str, commit: int, suspects: bool = False) -> set[int]:
    return {one.commit for one in findings
            if one.test == test and one.rose and not one.drift and (suspects or not one.suspect)
            and abs(one.commit - commit) <= TOLERANCE}


def draw(history: Window, dice: random.Random) -> tuple[Window, list[str]]:
    """A window, and the tests that nine in ten of its commits measured, in random order."""
    first = dice.randrange(len(history) - COMMITS)
    window = history[first:first + COMMITS]
    tests = [test for test in window[COMMITS // 2]
             if sum(test in values for values in window) >= 0.9 * COMMITS]
    return window, dice.sample(tests, len(tests))


def score_one_step(history: Window, dice: random.Random, scores: Scores) -> None:
    window, tests = draw(history, dice)
    commit = dice.randrange(20, 80)
    found = rises_near(changes(slowed(window, tests[:1], step_at(commit))), tests[0], commit)
    scores["+10% in one test: found"].append(bool(found))
    scores["+10% in one test: exact commit"].append(commit in found)


def score_the_rest(history: Window, dice: random.Random, scores: Scores) -> None:
    window, tests = draw(history, dice)
    commit = dice.randrange(20, 80)
    for size in (10, 25):
        findings = changes(slowed(window, window[commit], step_at(commit, 1 + size / 100)))
        scores[f"+{size}% in every test: found"] += [
            bool(rises_near(findings, test, commit)) for test in tests]

    few = tests[:max(2, len(tests) // 8)]
    findings = changes(slowed(window, few, step_at(COMMITS - 5)))
    for name, suspects in ("confirmed", False), ("or suspected", True):
        scores[f"+10% five commits ago: {name}"] += [
            bool(rises_near(findings, test, COMMITS - 5, suspects)) for test in few]

    findings = changes(slowed(window, few, lambda i: math.pow(1.3, min(max(i - 30, 0) / 40, 1))))
    scores["+30% over 40 commits: called drift"] += [
        any(one.test == test and one.drift and one.rose for one in findings) for test in few]

    findings = changes(dice.sample(window, COMMITS))
    for name, suspect in ("a false step", False), ("a false suspect", True):
        scores[f"shuffled series with {name}"] += [
            any(one.test == test and one.suspect == suspect for one in findings) for test in tests]

    bots = [[{"t": values[own[0]]} if own[0] in values else {} for values in other]
            for other, own in (draw(history, dice) for _ in range(BOTS))]
    findings = changes(*(slowed(bot, ["t"], step_at(commit, 1.2)) for bot in bots))
    found = rises_near(findings, "t", commit)
    scores["+20% on six bots: shown at one commit"].append(len(found) == 1)
    scores["+20% on six bots: only at the right one"].append(found == {commit})


def score(name: str) -> Scores:
    history = [{test: float(value) for test, value in row.items() if value}
               for row in read(f"merges/{name}.csv")]
    scores: Scores = defaultdict(list)
    for trial in range(TRIALS):
        score_one_step(history, random.Random(f"one {name} {trial}"), scores)
    for trial in range(TRIALS // 5):
        score_the_rest(history, random.Random(f"rest {name} {trial}"), scores)
    return scores


every = [score(name) for name in HISTORIES]
shares = {figure: [statistics.mean(scores[figure]) for scores in every] for figure in every[0]}
show("Steps planted in histories from shared runners", ["", *HISTORIES, "mean"],
     [[figure, *(f"{share:.1%}" for share in [*own, statistics.mean(own)])]
      for figure, own in shares.items()])
