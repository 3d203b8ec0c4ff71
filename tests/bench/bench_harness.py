"""What perfstream-run adds to each run, beside hyperfine."""

import json
import statistics
import subprocess
from pathlib import Path

from measure import Cost, measure, scratch, show

RUNS = 2000
ROUNDS = 5
TOOLS = {
    "perfstream-run": f"perfstream-run --warmups 0 --runs {RUNS} --command /bin/true >ours",
    "hyperfine -N": f"hyperfine -N --style none --runs {RUNS} --export-json bare /bin/true",
    "hyperfine": f"hyperfine --style none --runs {RUNS} --export-json shell /bin/true",
}


def reported(tool: str) -> float:
    """The median time that the tool gave for the command."""
    if tool != "perfstream-run":
        path = Path("bare" if tool.endswith("-N") else "shell")
        return float(json.loads(path.read_text())["results"][0]["median"])
    table = subprocess.check_output(["perfstream-table", "--format", "json", "ours"], text=True)
    return float(statistics.median(metric["samples"][0] for line in table.splitlines()
                                   for metric in json.loads(line)["metrics"]
                                   if metric["name"] == "time"))


def main() -> None:
    with scratch():
        costs: dict[str, list[Cost]] = {tool: [] for tool in TOOLS}
        for _ in range(ROUNDS):
            for tool, script in TOOLS.items():
                costs[tool].append(measure(f"{script} 2>/dev/null"))
        show(f"Each of {RUNS} runs of /bin/true, harness included; best of {ROUNDS}, taking turns",
             ["tool", "wall us", "CPU us", "reported us"],
             [[tool, round(min(cost.wall for cost in found) / RUNS * 1e6),
               round(min(cost.cpu for cost in found) / RUNS * 1e6), round(reported(tool) * 1e6)]
              for tool, found in costs.items()])


if __name__ == "__main__":
    main()
