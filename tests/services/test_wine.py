"""<perfstream/report.h> in a Windows program, on Wine."""

import json
from pathlib import Path

import pytest

from serving import TOKEN, serving
from support import ROOT, need, sh

PROGRAM = """#include <perfstream/report.h>
enum class Level { DEBUG, ERROR, DELETE };
int main() { perfstream::report("größe", 0.25); return static_cast<int>(Level::DEBUG); }"""
JOB = {"GITLAB_CI": "true", "CI_COMMIT_BRANCH": "功能", "CI_COMMIT_SHA": "a" * 40}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    need("wine", "x86_64-w64-mingw32-g++-posix")
    folder = tmp_path_factory.mktemp("wine")
    wine = {"WINEPREFIX": f"{folder}/prefix", "WINEDLLOVERRIDES": "mscoree,mshtml=",
            "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8", "DISPLAY": ""}
    sh(f"x86_64-w64-mingw32-g++-posix -static -I {ROOT}/libperfstream/include -x c++ - "
       f"-o {folder}/bench.exe", PROGRAM)
    yield lambda **env: sh(f"wine {folder}/bench.exe > out 2>&1; cat out", env={**wine, **env})
    sh(f"wineserver -w; rm -rf {folder}/prefix", env=wine)


def test_names_of_any_script_in_labels_and_files(run):
    for _ in range(2):
        run(PERFSTREAM_REPORT="file:日本.json", **JOB)
    results = [json.loads(line) for line in Path("日本.json").read_text().splitlines()]
    assert [(one["test"], one["labels"]["branch"]) for one in results] == [("größe", "功能")] * 2


def test_posts_to_a_server(run):
    with serving("perf.db") as server:
        run(PERFSTREAM_REPORT=server.url, PERFSTREAM_TOKEN=TOKEN, **JOB)
        assert server.rows("SELECT test, branch, value FROM results") == [["größe", "功能", 0.25]]
    assert "refused" in run(PERFSTREAM_REPORT=server.url).out
