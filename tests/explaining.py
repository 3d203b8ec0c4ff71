"""Small programs that a commit slows down, and a repeatable pair of profiles."""

import csv
import io
import json
from pathlib import Path

from harness_support import commit, git
from support import sh

REPOSITORY = "https://forge.example/acme/table"
RUN = "perfstream-run --revision HEAD~ --revision HEAD --runs 2 --command ./bench"


def two_commits(name, text, old, new):
    """The second also edits the line that says HARMLESS."""
    assert old in text
    commit("before", **{name: text, ".gitignore": "*.subunit"})
    commit("after", **{name: text.replace(old, new).replace("HARMLESS", "harmless")})


def line_of(name, words):
    return next(number for number, line in enumerate(Path(name).read_text().split("\n"), 1)
                if words in line)


def causes(stream, options=""):
    text = sh(f"perfstream-explain --format csv --exit-zero {options}", stream).out
    return list(csv.DictReader(io.StringIO(text)))


def blamed(stream, options=""):
    return [row["function"] for row in causes(stream, options) if row["blamed"] == "true"]


def profiled(folded, value, revision="HEAD", role="candidate", **labels):
    """A result at a commit, whose profile is given as folded stacks."""
    Path(".git/profile").write_text(folded)
    labels = {"commit": git(f"git rev-parse {revision}"), "repository": REPOSITORY,
              "commit_depth": git(f"git rev-list --count {revision}"), "branch": "main", **labels}
    runs = [{"test": "export", "role": role, "labels": labels,
             "metrics": [{"name": "time", "unit": "ms", "samples": [value + step / 100]}]}
            for step in range(1, 6)]
    return sh("json-to-subunit | perfstream-profile --attach .git/profile",
              "\n".join(map(json.dumps, runs))).stream


def slower_pair(function="append", line="end = len(text)", role="baseline"):
    """Two streams. The second is slower on the line that its commit changes."""
    two_commits("table.py", "def main():\n  append()\ndef append():\n  end += 1\n", "end += 1",
                line)
    stacks = f"main (table.py:2);{function} (table.py:4);len {{}}\nmain (table.py:1);other 5000\n"
    return (profiled(stacks.format(1000), 6, "HEAD~", role), profiled(stacks.format(9000), 14))
