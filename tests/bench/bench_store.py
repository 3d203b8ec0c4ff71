"""Recording, checking and fetching, as the store grows.

PERFSTREAM_BENCH_RESULTS lists the sizes; by default 100000,1000000,10000000, which takes 10 GB.
PERFSTREAM_BENCH_SERIES lists the numbers of series for the memory of `check --db`.
"""

import os
import random
import subprocess
from pathlib import Path

from measure import measure, scratch, show

TESTS = 1000
SIZES = os.environ.get("PERFSTREAM_BENCH_RESULTS", "100000,1000000,10000000")
SERIES = os.environ.get("PERFSTREAM_BENCH_SERIES", "5000,50000")
PEER = """
CREATE TABLE results (test TEXT, value REAL, unit TEXT, commit_id TEXT, commit_depth INTEGER,
                      branch TEXT, host TEXT, time TEXT);
CREATE INDEX by_series ON results (test, host, commit_depth);
.import --csv --skip 1 rows.csv results
"""


def write_rows(path: str, commits: range, branch: str, tests: int = TESTS) -> None:
    noise = random.Random(commits.start)
    with open(path, "w") as file:
        file.write("test,value,unit,commit,commit_depth,branch,host,time\n")
        for commit in commits:
            labels = f"{commit:040x},{commit},{branch},mac-1,2026-05-01T00:00:00Z"
            file.writelines(f"suite.test{test},{noise.gauss(100, 1):.4f},ms,{labels}\n"
                            for test in range(tests))


def run_size(size: int) -> list[object]:
    commits = size // TESTS
    write_rows("rows.csv", range(commits), "main")
    write_rows("next.csv", range(commits, commits + 1), "topic")
    Path("peer.sql").write_text(PEER)
    subprocess.run("csv-to-subunit rows.csv > rows; csv-to-subunit next.csv > next",
                   shell=True, check=True)
    peer = measure("sqlite3 peer.db < peer.sql; rm peer.db")
    record = measure("perfstream-record --db perf.db rows")
    check = measure("perfstream-check --db perf.db --against latest --exit-zero next", repeat=3)
    fetch = "perfstream-history --db perf.db --test suite.test7"
    return [size, peer.cpu, record.cpu, record.cpu / peer.cpu, record.wall / peer.wall,
            record.megabytes, os.path.getsize("perf.db") // size, check.cpu,
            measure(f"{fetch} --last 100", repeat=5).cpu, measure(fetch, repeat=3).cpu,
            measure("perfstream-record --db perf.db next").cpu]


def memory_of_check(series: int) -> list[object]:
    write_rows("rows.csv", range(100), "main", series)
    write_rows("next.csv", range(100, 101), "topic", series)
    subprocess.run("csv-to-subunit rows.csv | perfstream-record --db perf.db --quiet;"
                   "csv-to-subunit next.csv > next", shell=True, check=True)
    options = "--db perf.db --against latest"
    history = measure(f"perfstream-history {options} --baseline-for next").megabytes
    # A peak is that of the largest process, so here the gate gets the answer from a small stand-in.
    subprocess.run(f"perfstream-history {options} --baseline-for next > answer; mkdir bin;"
                   "cp \"$(command -v perfstream-check)\" bin", shell=True, check=True)
    Path("bin/perfstream-history").write_text("#!/bin/sh\ncat > /dev/null\nexec cat answer\n")
    Path("bin/perfstream-history").chmod(0o755)
    gate = measure(f"PATH=$PWD/bin:$PATH perfstream-check {options} --exit-zero next").megabytes
    return [series, history, gate, (history + gate) * 1024 / series]


def main() -> None:
    rows = []
    for series in SERIES.split(","):
        with scratch():
            rows.append(memory_of_check(int(series)))
    show("Peak memory of check --db, with 100 stored commits",
         ["series", "history MB", "gate MB", "KB a series, together"], rows)
    rows = []
    for size in SIZES.split(","):
        with scratch():
            rows.append(run_size(int(size)))
    show(f"A SQLite store of {TESTS} tests at each commit; CPU seconds",
         ["results", ".import", "record", "ratio", "of wall times", "MB", "bytes a result",
          "check a run", "last 100 of a series", "a whole series", "record a run"], rows)


if __name__ == "__main__":
    main()
