"""Times perfstream-changes as series and commits grow, and scores it on real noise."""

import csv
import random
import subprocess
from collections.abc import Iterable

from measure import measure, scratch, show
from noise_data import percent, read

TOLERANCE = 5  # commits


def write_history(points: Iterable[tuple[str, int, object]]) -> None:
    with open("history.csv", "w") as file:
        file.write("test,commit,commit_depth,value\n")
        file.writelines(f"{test},{index},{index},{value}\n" for test, index, value in points)
    subprocess.run("csv-to-subunit history.csv > history.subunit", shell=True, check=True)


def time_one(series: int, commits: int) -> list[object]:
    noise = random.Random(1)
    steps = [noise.randrange(commits) for _ in range(series)]
    write_history((f"t{test}", index, round(noise.gauss(120 if index >= step else 100, 3), 3))
                  for index in range(commits) for test, step in enumerate(steps))
    cost = measure("perfstream-changes history.subunit")
    return [series, commits, cost.cpu, cost.cpu / series / commits * 1e6, round(cost.megabytes)]


def score() -> list[object]:
    points = [(row["series"], int(row["index"]), row["value"]) for row in read("history.csv")]
    write_history(points)
    table = subprocess.run(["perfstream-changes", "--format", "csv", "history.subunit"],
                           capture_output=True, text=True, check=True).stdout
    found = {(row["test"], int(row["commit"])) for row in csv.DictReader(table.splitlines())}
    true = {(row["series"], int(row["index"])) for row in read("history-truth.csv")}
    missed, spurious = set(true), set(found)
    for distance, one, other in sorted((abs(one[1] - other[1]), one, other) for one in true
                                       for other in found if one[0] == other[0]):
        if distance <= TOLERANCE and one in missed and other in spurious:
            missed.remove(one)
            spurious.remove(other)
    level = {point[0] for point in points} - {series for series, _ in true}
    flagged = {series for series, _ in found}
    return [2 * (len(true) - len(missed)) / (len(true) + len(found)),
            percent([step in found for step in true]), percent([one in flagged for one in level])]


with scratch():
    show("perfstream-changes", ["series", "commits", "CPU s", "us per result", "MB"],
         [time_one(100, 1000), time_one(1000, 100), time_one(1000, 1000), time_one(100, 10000)])
    show("Steps in real noise", ["F1", "exact commit", "level series flagged"], [score()])
