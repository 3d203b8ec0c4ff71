"""The filters beside python-subunit, Miller and a bare pipe, on the same million results."""

import json
import os
import random
import subprocess

from measure import Cost, measure, scratch, show

RESULTS = int(os.environ.get("BENCH_RESULTS", 1_000_000))
TESTS = 1000
# python-subunit would need minutes for all of them.
STOCK_RESULTS = RESULTS // 20
LABELS = (
    "host,cpu,cores,memory,os,arch,kernel,branch,commit,commit_depth,llvm,version",
    "mac-1,Apple M2,8,16 GiB,macOS 14,arm64,23.4.0,main," + "3f" * 20 + ",9120,20,1.4",
)


def write(name: str, count: int) -> None:
    generator = random.Random(1)
    with open(f"{name}.csv", "w") as out:
        out.write(f"test,value,unit,{LABELS[0]}\n")
        for row in range(count):
            out.write(f"suite.test(n={row % TESTS}),{generator.gauss(100, 2):.4f},ms,{LABELS[1]}\n")
    measure(f"csv-to-subunit {name}.csv > {name}.subunit")


def throughput() -> None:
    write("all", RESULTS)
    write("tenth", RESULTS // 10)
    write("few", STOCK_RESULTS)
    stock = measure("subunit-stats < few.subunit", 2).cpu / STOCK_RESULTS
    pipe = measure("cat all.subunit | cat", 5).cpu / RESULTS

    def row(script: str, count: int, cost: Cost, growth: object) -> list[object]:
        each = cost.cpu / count
        return [
            script.replace("|", "\\|"),
            each * 1e6,
            stock / each,
            each / pipe,
            round(cost.megabytes),
            growth,
        ]

    rows = [
        row(script, STOCK_RESULTS, measure(f"{script} < few.subunit"), "")
        for script in ("subunit-stats", "subunit-filter -s")
    ]
    for script in (
        "cat {}.subunit | cat",
        "perfstream-aggregate {}.subunit",
        "perfstream-select --metric time {}.subunit",
        "perfstream-label k=v {}.subunit",
        "perfstream-check --baseline few.subunit {}.subunit",
        "perfstream-table {}.subunit",
        "perfstream-table --format json {}.subunit",
        "rm -f perf.db*; perfstream-record --db perf.db {}.subunit",
        "csv-to-subunit {}.csv",
        "mlr --csv stats1 -a count,median,mean,stddev -f value -g test {}.csv",
    ):
        cost = measure(script.format("all"), 3)
        growth = cost.cpu / measure(script.format("tenth"), 3).cpu
        rows.append(row(script.format("all"), RESULTS, cost, growth))
    show(
        f"{RESULTS} results of {TESTS} tests, with 12 labels",
        [
            "command",
            "CPU µs a result",
            "times subunit-stats' speed",
            "times a pipe's cost",
            "peak MB",
            "cost of 10 times the input",
        ],
        rows,
    )


def start_up() -> None:
    write("one", 1)
    commands = [
        "cat one.subunit",
        "perfstream-select one.subunit",
        "csv-to-subunit one.csv",
        "perfstream-check --baseline one.subunit one.subunit",
        "perfstream-table one.subunit",
    ]
    subprocess.run(
        [
            "hyperfine",
            "-N",
            "--warmup=20",
            "--runs=300",
            "--style=none",
            "--export-json=start.json",
            *commands,
        ],
        check=True,
        stderr=subprocess.DEVNULL,
    )
    with open("start.json") as file:
        medians = [result["median"] for result in json.load(file)["results"]]
    show(
        "Start-up: one result, the median of 300 runs",
        ["command", "ms", "times cat"],
        [
            [command, median * 1e3, median / medians[0]]
            for command, median in zip(commands, medians)
        ],
    )


with scratch():
    throughput()
    start_up()
