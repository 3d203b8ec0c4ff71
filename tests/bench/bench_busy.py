"""Whether 10% more work is seen in 10 seconds, with twice as many busy loops as cores."""

import argparse
import json
import math
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import scratch, show

SECONDS = 10
STEPS = 10_000_000
PROGRAM = """#include <cstdlib>
int main(int, char** argv) {
  volatile unsigned long state = 1;
  for (long step = std::atol(argv[1]); step > 0; --step) state = state * 6364136223846793005 + 1;
}
"""


@contextmanager
def busy_loops(count: int) -> Iterator[None]:
    # Each also ends by itself once this script has gone.
    loops = [subprocess.Popen(["sh", "-c", "while kill -0 $PPID; do i=0; "
                               "while [ $i -lt 100000 ]; do i=$((i + 1)); done; done"])
             for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def gate(stream: bytes) -> bool:
    status = subprocess.run("perfstream-check", input=stream, capture_output=True).returncode
    if status > 1:
        raise SystemExit(f"status {status} from perfstream-check")
    return status == 1


def perfstream(*options: str) -> Callable[[str, str], bool]:
    def fails(old: str, new: str) -> bool:
        return gate(subprocess.run(
            ["perfstream-run", *options, "--until-decided", "--runs", "200", "--budget",
             str(SECONDS - 1), "--command", old, "--command", new],
            capture_output=True, check=True).stdout)
    return fails


def hyperfine(old: str, new: str) -> bool:
    """Whether its summary, "R ± S times faster", has R over 1.05 and R - S over 1."""
    start = time.monotonic()
    for _ in range(5):
        subprocess.run(new.split(), check=True)
    runs = max(2, int((SECONDS - 1) / 2 / ((time.monotonic() - start) / 5)))
    subprocess.run(["hyperfine", "-N", "--runs", str(runs), "--export-json", "times", old, new],
                   capture_output=True, check=True)
    sides = json.loads(Path("times").read_text())["results"]
    ratio = float(sides[1]["mean"] / sides[0]["mean"])
    spread = ratio * math.hypot(*(side["stddev"] / side["mean"] for side in sides))
    return ratio > 1.05 and ratio - spread > 1


TOOLS = {"perfstream-run --steady": perfstream("--steady"), "perfstream-run": perfstream(),
         "hyperfine": hyperfine}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5)
    trials = parser.parse_args().trials
    loops = 2 * len(os.sched_getaffinity(0))
    rows = []
    with scratch():
        subprocess.run("c++ -O1 -o work -x c++ -".split(), input=PROGRAM.encode(), check=True)
        with busy_loops(loops):
            for tool, fails in TOOLS.items():
                row: list[object] = [tool]
                for steps in STEPS, STEPS * 11 // 10:
                    failed, seconds = 0, []
                    for _ in range(trials):
                        start = time.monotonic()
                        failed += fails(f"./work {STEPS}", f"./work {steps}")
                        seconds.append(time.monotonic() - start)
                    row += [failed, f"{statistics.median(seconds):.1f}, {max(seconds):.1f}"]
                rows.append(row)
    show(f"Failures in {trials} trials beside {loops} busy loops, and the median and most seconds",
         ["tool", "A against A", "seconds", "+10% of work", "seconds"], rows)


if __name__ == "__main__":
    main()
