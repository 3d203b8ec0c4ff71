"""What the benchmarks share. Each bench_NAME.py is a script that `./dev bench NAME` runs."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
os.environ["PATH"] = f"{ROOT / 'build' / 'bin'}:/usr/bin:{os.environ['PATH']}"


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float


def measure(script: str, repeat: int = 1, status: int = 0) -> Cost:
    """The cheapest of `repeat` runs of a shell script, whose output is thrown away."""
    costs = []
    for _ in range(repeat):
        # GNU time stands between, or this interpreter's memory would count as the script's.
        with tempfile.NamedTemporaryFile("r") as peak:
            start = time.monotonic()
            child = subprocess.Popen(["time", "-qf%M", "-o", peak.name, "sh", "-ec", script],
                                     stdout=subprocess.DEVNULL)
            _, ended, usage = os.wait4(child.pid, 0)
            wall = time.monotonic() - start
            child.returncode = os.waitstatus_to_exitcode(ended)
            if child.returncode != status:
                raise SystemExit(f"status {child.returncode} from: {script}")
            costs.append(Cost(wall, usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024))
    return min(costs, key=lambda cost: cost.cpu)


@contextmanager
def scratch() -> Iterator[Path]:
    """Works in a directory that is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="perfstream-bench-") as directory:
        os.chdir(directory)
        try:
            yield Path(directory)
        finally:
            os.chdir(ROOT)


def show(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints a Markdown table."""
    cells = [[f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row]
             for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in cells:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |", flush=True)
