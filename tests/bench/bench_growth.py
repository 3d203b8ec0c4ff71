"""What ten times the input costs, whichever way it is that a stream grows."""

import json
import random
import subprocess
from collections.abc import Callable, Iterator

from measure import measure, scratch, show

SMALL = 2000
Result = dict[str, object]
NOISE = random.Random(1)


def result(test: str, metrics: int = 1, samples: int = 1, **labels: str) -> Result:
    return {"test": test, "labels": {"host": "mac-1", **labels}, "metrics": [
        {"name": f"m{metric}", "unit": "ms",
         "samples": [round(NOISE.gauss(100, 1), 3) for _ in range(samples)]}
        for metric in range(metrics)]}


SHAPES: dict[str, Callable[[int], Iterator[Result]]] = {
    "tests": lambda n: (result(f"t{i}") for _ in range(3) for i in range(n)),
    "scales": lambda n: (result(f"t(n={i + 1})") for _ in range(3) for i in range(n)),
    "metrics": lambda n: (result("t", metrics=n) for _ in range(3)),
    "runs": lambda n: (result("t") for _ in range(10 * n)),
    "samples": lambda n: (result("t", samples=30 * n) for _ in range(3)),
    "labels": lambda n: (result("t", 1, 1, **{f"k{i}": "v" for i in range(n)}) for _ in range(3)),
    "machines": lambda n: (result("t", host=f"h{i}") for _ in range(3) for i in range(n)),
    "configurations": lambda n: (result("t", llvm=str(i)) for _ in range(3) for i in range(n)),
    "commits": lambda n: (result("t", commit=f"c{i}", commit_depth=str(i), branch="main")
                          for _ in range(3) for i in range(n)),
}

PROGRAMS = {
    "aggregate": "perfstream-aggregate run",
    "select": "perfstream-select --metric 'm*' checked",
    "check": "perfstream-check --exit-zero --baseline base run",
    "table": "perfstream-table --exit-zero checked",
    "report": "perfstream-report --exit-zero --output pages checked",
    "comment": "perfstream-comment --exit-zero --dry-run checked",
    "changes": "perfstream-changes run",
    "record": "rm -f perf.db*; perfstream-record --db perf.db run",
    "history": "perfstream-history --db perf.db",
}


def costs(shape: str, size: int) -> list[float]:
    for name in ("base", "run"):
        with open(name, "wb") as stream:
            text = "".join(json.dumps(one) + "\n" for one in SHAPES[shape](size))
            subprocess.run("json-to-subunit", input=text.encode(), stdout=stream, check=True)
    measure(PROGRAMS["check"] + " > checked")
    return [measure(script, repeat=3).cpu for script in PROGRAMS.values()]


def harness_costs(size: int) -> list[float]:
    with open("suite.toml", "w") as suite:
        suite.writelines(f"[[test]]\nname = 't{i}'\ncommand = 'true'\n" for i in range(size))
    run = "perfstream-run 2>/dev/null --runs 1 --warmups 0"
    return [measure(f"{run} {options}").cpu for options in (
        "suite.toml", f"suite.toml $(seq -f '--only=t%g' 0 2 {size - 1})",
        f"--command true --command true --set n=$(seq -s, {size}) --until-decided")]


def gate_costs(size: int) -> list[float]:
    """For configurations that the baseline lacks, and for a policy with a rule for every test."""
    def save(name: str, results: Iterator[Result]) -> None:
        text = "".join(json.dumps(one) + "\n" for one in results)
        with open(name, "wb") as stream:
            subprocess.run("json-to-subunit", input=text.encode(), stdout=stream, check=True)

    for side in ("old", "new"):
        save(side, (result("t", job=f"{side}{i}") for i in range(size)))
    save("tests", SHAPES["tests"](size))
    save("tests-again", SHAPES["tests"](size))
    with open("policy.toml", "w") as policy:
        policy.writelines(f"[[rule]]\ntest = 't{i}'\nmetric = 'm*'\nfail = 9\n"
                          for i in range(size))
    check = "perfstream-check --exit-zero --baseline"
    return [measure(script, repeat=3).cpu
            for script in (f"{check} old new", f"{check} tests --policy policy.toml tests-again")]


def main() -> None:
    with scratch():
        few, many = gate_costs(SMALL), gate_costs(10 * SMALL)
    show(f"perfstream-check on {10 * SMALL} over {SMALL}, and its CPU time", ["more", "cost"],
         [[name, f"{b / a:.0f} ({b:.2f} s)"] for name, a, b in zip(
             ("configurations that the baseline lacks", "tests, each with a rule"), few, many)])
    rows = []
    for shape in SHAPES:
        with scratch():
            small, large = costs(shape, SMALL), costs(shape, 10 * SMALL)
        rows.append([shape, *(f"{b / a:.0f} ({b:.2f} s)" for a, b in zip(small, large))])
    show(f"The cost of {10 * SMALL} over that of {SMALL}, and its CPU time",
         ["more", *PROGRAMS], rows)
    with scratch():
        small, large = harness_costs(SMALL), harness_costs(10 * SMALL)
    show("The same for perfstream-run, with so many tests",
         ["in a suite", "chosen by --only", "made by --set, until decided"],
         [[f"{b / a:.0f} ({b:.2f} s)" for a, b in zip(small, large)]])


if __name__ == "__main__":
    main()
