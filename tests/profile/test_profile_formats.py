"""The profiles of real Go, node and valgrind, and ours in `go tool pprof`."""

import gzip
from pathlib import Path

import pytest

from explaining import blamed, causes, slower_pair, two_commits
from harness_support import private_directories
from support import SAMPLES, need, results, sh

__all__ = ["private_directories"]

RESULT = '{"test": "t", "metrics": [{"name": "time", "unit": "ms", "samples": [1.5]}]}'


def attach(content, status=0):
    Path("profile").write_bytes(content if isinstance(content, bytes) else content.encode())
    return sh("json-to-subunit | perfstream-profile --attach profile", RESULT, status=status)


def folded(content):
    return sh("perfstream-profile --format folded", attach(content).stream).out


def run_suite(test):
    Path(".git/suite.toml").write_text(
        f'runs = 1\nwarmups = 0\nstart_in = "$VERSION_DIR"\n{test}\nname = "t"')
    return sh("perfstream-run .git/suite.toml --revision HEAD~ --revision HEAD").stream


def test_go(tmp_path_factory, monkeypatch):
    need("go")
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.mktemp("go")))
    two_commits("sum_test.go", """package sum
        import "testing"
        type Table struct{ total int }
        func (t *Table) Add(n int) {
            for i := 0; i < 100; i++ { t.total += n % (i + 7) }
        }
        func TestSum(*testing.T) {
            var table Table // HARMLESS
            for n := 0; n < 100000; n++ { table.Add(n) }
        }""", "i < 100;", "i < 700;")
    stream = run_suite("""build = "go test -c -o bench sum_test.go"
        [[test]]
        command = "./bench"
        profile_command = "./bench -test.cpuprofile $RUN_DIR/cpu"
        profile_file = "$RUN_DIR/cpu" """)
    assert blamed(stream) == ["command-line-arguments.(*Table).Add"]
    assert causes(stream)[0]["file"] == "sum_test.go"


def test_node():
    need("node")
    two_commits("a b.js", """function total(n) {
          let sum = 0;
          for (let i = 0; i < 1e6; i++) sum = (sum + n * i) % 1009;
          return sum;
        }
        // HARMLESS
        for (let n = 0; n < 3; n++) total(n);""", "1e6", "9e6")
    stream = run_suite("""[[test]]
        command = ["node", "--cpu-prof", "--cpu-prof-name=cpu", "a b.js"]
        profile_file = "cpu" """)
    assert blamed(stream) == ["total"]
    assert causes(stream)[0]["file"] == "a b.js"


def test_go_tool_pprof_reads_what_we_write(tmp_path_factory, monkeypatch):
    need("go")
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.mktemp("go")))
    for name, stream in zip(("old", "new"), slower_pair()):
        sh(f"perfstream-profile --format pprof > {name}", stream)
    top = sh("go tool pprof -top -cum -lines -diff_base old new").out
    assert [line.split()[3] for line in top.splitlines() if "append table.py:4" in line] == ["8000"]


@pytest.mark.parametrize("options", ["", "--dump-instr=yes --collect-jumps=yes --cache-sim=yes",
                                     "--compress-strings=no --compress-pos=no"])
def test_callgrind_keeps_its_total(options):
    need("valgrind")
    sh(f"valgrind -q --tool=callgrind {options} --callgrind-out-file=out seq 5000")
    text = Path("out").read_text()
    total = sum(int(line.rsplit(" ", 1)[1]) for line in folded(text).splitlines())
    assert total == pytest.approx(int(text.rpartition("totals:")[2].split()[0]), rel=1e-3)
    assert "cut short" in attach(text[:text.rindex("\nfn=")], status=2).err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_folded_stacks_as_people_save_them(encoding):
    text = "main;größe 3\r\n\r\nmain;größe 4\r\nmain 1\r\n"
    assert folded(text.encode(encoding)) == "main 1\nmain;größe 7\n"


@pytest.mark.parametrize("content, words", [
    ("", "no samples"),
    ("main 1\nmain;parse\n", "profile:2: expected a stack and its weight"),
    ("main -4\n", "profile:1: a weight is negative"),
    ("main 1 2\nmain;a 3 4\n", "not a difference"),
    ("a;" * 10001 + "a 1\n", "limit of 10000 frames"),
    ('{"nodes": [], "samples": [7], "timeDeltas": [1]}', "profile:1: there is no node 7"),
    (gzip.compress(bytes(65 << 20), 1), "limit of 64 MiB"),
    (gzip.compress((SAMPLES / "profiles/go.pprof").read_bytes())[:-20], "damaged"),
], ids=range(8))
def test_a_bad_profile_is_refused_and_the_results_go_on(content, words):
    done = attach(content, status=2)
    assert words in done.err
    assert [result["status"] for result in results(done.stream)] == ["success", "fail"]
