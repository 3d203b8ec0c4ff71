"""How often perfstream-explain names a known culprit, and what that costs, beside `perf diff`.

$PERFSTREAM_REGRESSIONS names a folder with cases.tsv, and with make.py, which makes a repository
for each case. In it the tags `good` and `bad` each have a build.sh and a run.sh.
"""

import base64
import csv
import json
import os
import statistics
import subprocess
from pathlib import Path

from measure import ROOT, measure, scratch, show

RUN = "perfstream-run --revision good --revision bad --build ./build.sh --command ./run.sh"
PERF = "perf record -q -N -B --no-bpf-event -e cpu-clock:u -F 2000"
TURNS = 2


def output(script: str) -> str:
    return subprocess.run(script, shell=True, check=True, capture_output=True, text=True).stdout


def is_culprit(function: str, culprits: list[str]) -> bool:
    return any(f"::{function}".endswith(f"::{culprit}") for culprit in culprits)


def first_of_perf_diff(folder: Path) -> str:
    """From 8 runs a side, of programs at one path, so that their symbols pair up."""
    for tag in ("good", "bad"):
        output(f"cp -r {folder}/cache/perfstream/checkouts/$(git rev-parse {tag} | cut -c-16)-*/ "
               f"{folder}/{tag}")
        output(f"{PERF} -o {folder}/{tag}.data -- "
               f"sh -c 'for _ in 1 2 3 4 5 6 7 8; do {folder}/{tag}/run.sh; done'")
    table = output(f"perf diff -c wdiff:1,1 -s symbol -t ';' {folder}/good.data {folder}/bad.data")
    rows = [[cell.strip() for cell in line.split(";")] for line in table.splitlines()
            if "[.]" in line]
    return max(rows, key=lambda row: int(row[1]) if row[1].lstrip("-").isdigit() else 0)[-1][4:]


def cost_ratios(folder: Path) -> tuple[float, float]:
    """The CPU time of a profiled run over that of a plain one: ours with unwinding, and perf's."""
    ours, perfs = [], []
    counted = f"echo >> {folder}/count; exec {folder}/bad/run.sh"
    plain = f"perfstream-run --warmups 0 --command '{counted}' 2>/dev/null --runs"
    for _ in range(TURNS):
        one = measure(f"{plain} 20").cpu / 20
        cost = measure(f": > {folder}/count; {plain} 1 --profile").cpu
        ours.append((cost - one) / (len((folder / "count").read_text()) - 1) / one)
        perfs.append(measure(f"{PERF} --user-callchains --call-graph dwarf,16384 "
                             f"-o {folder}/perf.data {folder}/bad/run.sh").cpu / one)
    return statistics.median(ours), statistics.median(perfs)


def main() -> None:
    if "PERFSTREAM_REGRESSIONS" not in os.environ:
        print("bench_explain needs $PERFSTREAM_REGRESSIONS")
        return
    cases = ROOT / os.environ["PERFSTREAM_REGRESSIONS"]
    rows: list[list[object]] = []
    for case in csv.DictReader((cases / "cases.tsv").read_text().splitlines(), delimiter="\t"):
        with scratch() as folder:
            os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
            output(f"{cases}/make.py {case['name']} {folder}/repo")
            os.chdir("repo")
            output(f"{RUN} --profile --runs 1 > ../stream")
            seconds = measure("perfstream-explain --format csv ../stream > ../causes").wall
            causes = list(csv.DictReader(output("cat ../causes").splitlines()))
            culprits = case["culprits"].split(",") if case["culprits"] else []
            lines = output("perfstream-table --format json ../stream").splitlines()
            size = len(base64.b64decode(json.loads(lines[-1])["profiles"][0]))
            firsts = (causes[0]["function"], first_of_perf_diff(folder))
            rows.append([
                case["name"], *(is_culprit(name, culprits) if culprits else "" for name in firsts),
                sum(row["blamed"] == "true" and not is_culprit(row["function"], culprits)
                    for row in causes), *cost_ratios(folder), size / 1000, seconds])
    show("Known slowdowns, with 8 profiled rounds",
         ["case", "first", "first in perf diff", "wrongly blamed", "CPU ratio", "perf's ratio",
          "kB", "seconds to explain"], rows)


if __name__ == "__main__":
    main()
