"""A project in which main gets faster and gains a test while four requests are open."""

import shutil
from pathlib import Path

from harness_support import commit, git
from support import ROOT, sh

# It reports through the real header, and its figures are what its files say.
BENCHMARK = """#!/bin/sh
test ! -e crash || kill -SEGV $$
exec REPORTER blur $(($(cat speed) * $(cat percent))) $(cat more 2>/dev/null)
"""
REPORTER = """#include <perfstream/report.h>
int main(int count, char** words) {
  for (int i = 1; i + 1 < count; i += 2) perfstream::report(words[i], atof(words[i + 1]) / 99991);
}"""
# Whether each is to pass. The fork's request is innocent.
REQUESTS = {"innocent": True, "slower": False, "crash": False, "fork": True}


def tell(files, on_main=lambda: None):
    """Makes it in the current directory, and calls `on_main` at each of main's commits."""
    git("git init -q -b main")
    reporter = Path(".git/reporter").resolve()
    sh(f"c++ -I {ROOT}/libperfstream/include -x c++ -o {reporter} -", REPORTER)
    shutil.copytree(ROOT / "examples/ci/perf", "perf")
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    Path("benchmark").write_text(BENCHMARK.replace("REPORTER", str(reporter)))
    Path("benchmark").chmod(0o755)
    first = commit("first", speed=100, percent=100, Makefile="all:",
                   **{".gitignore": "perf-results\n*.results\n.gitlab-ci-local"})
    on_main()
    changes = {"innocent": {"notes": ""}, "slower": {"percent": 150}, "crash": {"crash": ""},
               "fork": {"thanks": ""}}
    for name, change in changes.items():
        git(f"git checkout -qb {name} {first}")
        commit(name, **change)
    git("git checkout -q main")
    commit("main gets faster, and gains a test", speed=50, more="sharpen 700")
    on_main()
