import os
import pty
import re
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness_support import (commit, gated, git, interrupt, is_running, measured,
                             private_directories, run, value, wait_until)
from support import need, rows, sh

__all__ = ["private_directories"]

TWO = '[[version]]\nname = "old"\n[[version]]\nname = "new"\n'
SCALED = """runs = 1
warmups = 0
parameters = { n = [1, 2, 3] }
[[test]]
name = "a"
command = "true"
[[test]]
name = "b"
command = "true"
[[test]]
name = "plain"
parameters = {}
command = "true"
"""


def lines(name):
    return Path(name).read_text().splitlines()


def test_the_first_command_is_the_baseline_and_a_slower_one_fails_the_gate():
    stream = sh("perfstream-run --runs 5 --warmups 0 --command 'sleep 0.1' "
                "--command 'sleep 1'").stream
    assert {(r["labels"]["version"], r.get("role")) for r in measured(stream)} == {
        ("sleep 0.1", "baseline"), ("sleep 1", None)}
    assert len({result["run"] for result in measured(stream)}) == 10
    checked = rows(sh("perfstream-check", stream, status=1).stream)
    assert [(row["version"], row["metric"], row["runs"]) for row in checked
            if row["verdict"] == "fail"] == [("sleep 1", "time", "5")]


def test_time_cpu_and_memory_are_the_commands_own():
    idle, busy = measured(run("""runs = 1
        warmups = 0
        [[test]]
        name = "idle"
        command = "sleep 0.3"
        [[test]]
        name = "busy"
        gate = ["peak_*"]
        command = ["python3", "-c", '''
import time
held = b"x" * 100_000_000
while time.process_time() < 0.3: pass''']
        """).stream)
    assert value(idle) >= 0.3 and value(idle, "cpu_time") < 0.1
    assert value(idle, "peak_memory") < 4e6
    assert value(busy, "cpu_time") >= 0.29 and 100e6 < value(busy, "peak_memory") < 200e6
    assert (gated(idle), gated(busy)) == (["time"], ["peak_memory"])


def test_set_up_is_untimed():
    result, = measured(
        sh("perfstream-run --runs 1 --warmups 0 --setup 'sleep 2' --command true").stream)
    assert value(result) < 2


def test_each_version_takes_each_place_equally_often():
    run(TWO + """[[version]]
        name = "third"
        [[test]]
        name = "t"
        command = 'echo $VERSION_NAME >> "$SUITE_DIR/order"'
        """, "--runs 60 --warmups 0")
    order = lines("order")
    for place in range(3):
        assert Counter(order[place::3]) == {"old": 20, "new": 20, "third": 20}
    assert len({tuple(order[at:at + 3]) for at in range(0, 180, 3)}) > 3


@pytest.mark.parametrize("cache, found", [("cold", "0000"), ("warm", "0123")])
def test_each_run_has_a_clean_directory_and_the_chosen_cache(cache, found):
    stream = run(f"""[[test]]
        name = "t"
        cache = "{cache}"
        runs = 2
        warmups = 2
        prepare = 'echo once >> "$SUITE_DIR/prepared"; touch input'
        setup = 'test -z "$(ls -A)"; mkdir -p made/deep; chmod 500 made'
        command = '''test -d made; test -f "$KEPT_DIR/input"
            ls "$XDG_CACHE_HOME" | wc -l >> "$SUITE_DIR/found"; mktemp -p "$XDG_CACHE_HOME"'''
        """).stream
    assert (len(measured(stream)), "".join(lines("found")), lines("prepared")) == (
        2, found, ["once"])


def test_values_never_become_shell_text():
    run("""runs = 1
        warmups = 0
        start_in = "."
        parameters = { text = ["a b; $(touch spliced) *"] }
        [[test]]
        name = "script"
        command = 'printf "%s\\n" "$text" >> seen'
        [[test]]
        name = "words"
        command = ["sh", "-c", 'printf "%s\\n" "$1" "$text" >> seen', "sh", "$text"]
        """)
    assert lines("seen") == ["a b; $(touch spliced) *"] * 3
    assert not Path("spliced").exists()


def test_a_version_has_its_own_programs_and_variables():
    for name in ("one", "two"):
        sh(f"mkdir -p {name}/bin; cd {name}/bin; echo 'echo {name} $LIB' > tool; chmod +x tool")
    done = run("""path = "bin"
        [[version]]
        directory = "one"
        env = { LIB = "$VERSION_DIR/lib" }
        [[version]]
        directory = "two"
        [[version]]
        name = "unbuilt"
        [[test]]
        name = "t"
        command = 'tool >> "$SUITE_DIR/seen"'
        """, "--runs 1 --warmups 0", status=1)
    assert sorted(lines("seen")) == [f"one {Path.cwd()}/one/lib", "two"]
    assert "'path' has no directory" in measured(done.stream)[-1]["reason"]


@pytest.mark.parametrize("keys, reason", [
    ("command = 'echo last words; exit 3'", "the command exited with status 3"),
    ("command = 'echo last words >&2; kill -SEGV $$'", "killed by signal 11"),
    ("command = 'echo last words; sleep 600'\ntimeout = 3", "timed out after 3 s"),
    ("command = 'true'\nsetup = 'echo last words; false; true'", "'setup' exited with status 1"),
    ("command = 'true'\nprepare = 'echo last words; false'", "'prepare' exited with status 1"),
    ("command = ['last words']", "cannot run last words"),
    ("command = 'echo last words >&2'\nadapter = 'subunit'", "results are broken"),
    ("command = 'echo last words'\nadapter = 'cat >&2; exit 2'", "adapter exited with status 2"),
    ("command = 'true'\nadapter = 'cat'\noutput = 'last words'", "did not write"),
])
def test_a_broken_test_fails_once_and_the_rest_go_on(keys, reason):
    done = run(f"runs = 2\n[[test]]\nname = 'bad'\n{keys}\n"
               "[[test]]\nname = 'good'\ncommand = 'true'", status=1)
    found = measured(done.stream)
    assert [(r["test"], r["status"]) for r in found] == [
        ("good", "success"), ("good", "success"), ("bad", "fail")]
    assert reason in found[-1]["reason"] and reason in done.err
    assert b"last words" in done.stream


def test_status_77_skips():
    result, = measured(sh("perfstream-run --command 'echo no GPU; exit 77'").stream)
    assert (result["status"], result["reason"]) == ("skip", "no GPU")


def test_a_run_leaves_no_process_to_the_next():
    Path("leave").write_text("""if [ -f pid ] && kill -0 $(cat pid); then exit 1; fi
        setsid sleep 600 & echo $! > pid""")
    sh("perfstream-run --runs 3 --command 'sh leave'")
    assert not is_running(Path("pid").read_text())


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_keeps_the_results_and_leaves_nothing(how):
    Path("hang").write_text("""[ -f once ] || exec touch once
        setsid sleep 600 & echo $! $$ > new; mv new pids; exec sleep 600""")
    status, stream = interrupt(["--warmups", "0", "--command", "sh hang"], Path("pids").exists, how)
    pids = Path("pids").read_text().split()
    if how == signal.SIGKILL:
        wait_until(lambda: not any(map(is_running, pids)))
        shutil.rmtree(os.environ["TMPDIR"])
    else:
        assert status == 2
    assert not any(map(is_running, pids))
    assert [result["status"] for result in measured(stream)] == ["success"]
    sh("perfstream-table", stream, status=2)
    sh("subunit-stats", stream, status=1)


def test_reported_results_gain_the_version_and_the_parameters():
    Path("out.csv").write_text("test,value\ninner(x=1),5\nt.own,6\nt,7\n")
    stream = run(f"""runs = 2
        parameters = {{ n = [10] }}
        {TWO}
        [[test]]
        name = "t"
        command = 'cat "$SUITE_DIR/out.csv" >&2'
        output = "stderr"
        adapter = "csv-to-subunit"
        [[test]]
        name = "direct"
        command = ["csv-to-subunit", "$SUITE_DIR/out.csv"]
        adapter = "subunit"
        """).stream
    checked = rows(sh("perfstream-check", stream).stream)
    assert {(row["test"], row["runs"]) for row in checked
            if row["version"] == "new" and row["metric"] == "time"} == {(test, "2") for test in (
                "t(n=10)", "t.inner(x=1,n=10)", "t.own(n=10)", "t.reported(n=10)", "direct(n=10)",
                "direct.inner(x=1,n=10)", "direct.t.own(n=10)", "direct.t(n=10)")}
    assert gated(measured(stream)[0]) == []


@pytest.mark.parametrize("options, tests", [
    ("--only 'p?ain' --only 'a(n=1)' --only '?(n=1)'", "a(n=1) b(n=1) plain"),
    ("--only a", "a(n=1) a(n=2) a(n=3)"),
    ("--only '*(n=2)' --only plain", "a(n=2) b(n=2) plain"),
    ("--set n=3,1", "a(n=3) a(n=1) b(n=3) b(n=1) plain"),
    ("--shard 2/3", "a(n=2) b(n=2)"),
])
def test_what_is_left_out_is_not_missing(options, tests):
    Path("baseline").write_bytes(run(SCALED).stream)
    assert run(SCALED, f"{options} --list").out.split() == tests.split()
    checked = sh("perfstream-check --baseline baseline --fail 1e9", run(SCALED, options).stream)
    assert {row["test"] for row in rows(checked.stream)} == set(tests.split())


@pytest.mark.parametrize("options", ["", "--set n=1", "--shard 1/2"])
def test_a_test_that_left_the_suite_is_missing(options):
    Path("baseline").write_bytes(run(SCALED).stream)
    stream = run(SCALED.replace('"b"', '"c"'), options).stream
    checked = sh("perfstream-check --baseline baseline --fail 1e9", stream, status=1)
    assert "b(n=1)" in {row["test"] for row in rows(checked.stream) if row["verdict"] == "fail"}


def test_shards_join_into_the_whole():
    joined = b"".join(run(SCALED, f"--shard {shard}/3").stream for shard in (1, 2, 3))
    assert sorted(result["test"] for result in measured(joined)) == sorted(
        run(SCALED, "--list").out.split())


# Reports 100 on the old version, and on the new one each of the given values in turn.
REPORTER = TWO + """[[test]]
    name = "t"
    warmups = 0
    parameters = { values = ["100", "150", "70 140"] }
    adapter = "csv-to-subunit"
    command = '''[ $VERSION_NAME = new ] || values=100
        echo >> "$KEPT_DIR/runs"; set -- $values; shift $(($(wc -l < "$KEPT_DIR/runs") % $#))
        echo test,value; echo v,$1'''
    """


def runs_of(stream):
    return [int(row["runs"]) for row in sorted(rows(stream), key=lambda row: row["test"])
            if row["test"].startswith("t.v") and row["version"] == "new"]


def test_only_undecided_tests_go_on():
    done = run(REPORTER, "--until-decided --runs 9")
    assert runs_of(done.stream) == [3, 3, 9]
    assert "the runs ran out with 1 test undecided" in done.err


def test_a_policy_says_what_counts_as_decided():
    Path("policy.toml").write_text("fail = 1000")
    assert runs_of(run(REPORTER, "--until-decided --policy policy.toml").stream) == [3, 3, 3]


def test_the_budget_ends_the_runs_but_every_test_has_one():
    done = run(REPORTER, "--until-decided --budget 0.000001")
    assert runs_of(done.stream) == [1, 1, 1]
    assert "the budget ran out with 3 tests undecided" in done.err


def test_instructions_repeat_and_count_each_child_once():
    need("valgrind")
    Path("suite.toml").write_text("""instructions = true
        warmups = 0
        [[test]]
        name = "one"
        runs = 2
        command = 'i=0; while [ $i -lt 2000 ]; do i=$((i + 1)); done'
        [[test]]
        name = "forks"
        runs = 1
        command = 'i=0; while [ $i -lt 2000 ]; do i=$((i + 1)); done; (:); (:); (:); :'
        [[test]]
        name = "child"
        runs = 1
        command = "sh -c 'i=0; while [ $i -lt 4000 ]; do i=$((i + 1)); done'; :"
        """)
    one, forks, child, again = measured(sh("perfstream-run suite.toml").stream)
    count = value(one, "instructions")
    assert count > 1e6 and gated(one) == ["instructions"]
    assert value(again, "instructions") == pytest.approx(count, rel=0.001)
    assert value(forks, "instructions") == pytest.approx(count, rel=0.1)
    assert 1.4 * count < value(child, "instructions") < 2.6 * count


def test_revisions_are_built_once_and_the_checkout_is_only_read(tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "log"
    old, new = commit("one", source="old"), commit("two", source="new")
    Path("source").write_text("edited")
    snapshot = "find . -type f -exec cksum {} + | sort"
    before = git(snapshot)
    for _ in range(2):
        done = sh(f"""perfstream-run --revision HEAD~ --revision HEAD --runs 1 --warmups 0 \
            --build 'cp source built; echo build >> {log}' --command 'cat built >> {log}'""",
                  env={"GIT_DIR": str(Path(".git").resolve())})
    assert Counter(lines(log)) == {"build": 2, "old": 2, "new": 2}
    assert {r["labels"]["version"]: r["labels"]["commit"] for r in measured(done.stream)} == {
        "HEAD~": old, "HEAD": new}
    assert "not committed" in done.err
    assert git(snapshot) == before


def test_a_shallow_clone_serves():
    commit("one")
    commit("two", source="here")
    git("git clone -q --depth 1 file://$PWD shallow")
    sh("cd shallow; perfstream-run --revision HEAD --runs 1 --command 'test -f source'")
    assert "--unshallow" in sh("cd shallow; perfstream-run --revision HEAD~ --command true",
                               status=2).err


def test_a_build_that_fails_or_is_interrupted_leaves_no_checkout():
    commit("one", good="")
    git("git rm -q good; git commit -qm two")
    done = sh("perfstream-run --revision HEAD~ --revision HEAD --runs 1 --build 'cat good' "
              "--command true", status=1)
    assert [result["status"] for result in measured(done.stream)] == ["success", "fail"]
    started = Path("started").resolve()
    assert interrupt(["--revision", "HEAD", "--build", f"touch {started}; sleep 600",
                      "--command", "true"], started.exists)[0] == 2
    assert len(list(Path(os.environ["XDG_CACHE_HOME"]).glob("perfstream/checkouts/*/"))) == 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_children_and_daemons_of_a_build_end_with_the_harness(how):
    build = "setsid sleep 600 & sh -c 'echo $0 $$ > new; mv new pids; exec sleep 600' $!; true"
    interrupt(["--build", build, "--command", "true"], Path("pids").exists, how)
    wait_until(lambda: not any(map(is_running, Path("pids").read_text().split())))
    shutil.rmtree(os.environ["TMPDIR"])


def test_a_daemon_that_prepare_starts_lasts_through_the_runs_and_no_longer():
    run("""[[test]]
        name = "t"
        prepare = '''setsid sh -c 'echo $$ > "$SUITE_DIR/pid"; exec sleep 600' &
            until [ -s "$SUITE_DIR/pid" ]; do sleep 0.01; done'''
        command = 'kill -0 $(cat "$SUITE_DIR/pid")'
        """, "--runs 2")
    assert not is_running(Path("pid").read_text())


def test_a_build_without_a_shell_is_told_its_directory():
    commit("one", Makefile="all:\n\ttouch $(PWD)/built")
    sh("perfstream-run --revision HEAD --runs 1 --build make --command 'test -f built'")


def test_a_terminal_gets_progress_and_the_table_and_the_stream_is_saved():
    ours, theirs = pty.openpty()
    with subprocess.Popen(["perfstream-run", "--runs", "2", "--command", "sleep 0.1", "--command",
                           "sleep 0.2"], stdout=theirs, stderr=theirs,
                          env={**os.environ, "TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError):
            while True:
                shown += os.read(ours, 4096)
    os.close(ours)
    text = shown.decode()
    assert re.search(r"\r█+░* round 2 of 2, about \d+ \w+ left", text) and "peak_memory" in text
    assert len(measured(Path(re.search(r"saved in (\S+)", text)[1]).read_bytes())) == 4


ONE = "[[test]]\nname = 'sort'\ncommand = 'true'\n"


@pytest.mark.parametrize("suite, options, message", [
    (ONE + "warmup = 1", "", "did you mean 'warmups'"),
    (ONE + "runs = 0", "", "suite.toml:4"),
    (ONE + "gate = ['tme']", "", "the metrics are time"),
    (ONE + "cache = 'hot'", "", "'hot', not one of"),
    (ONE + "parameters = { n = [1, 1] }", "", "'n' has '1' twice"),
    (ONE + ONE, "", "'sort' is named twice"),
    ("[[version]]\nname = 1.10\n" + ONE, "", "suite.toml:2"),
    ("[[test]]\nname = 't'", "", "needs a 'command'"),
    ("", "", "no [[test]]"),
    (ONE, "--only srot", "did you mean 'sort'"),
    (ONE, "--set n=1", "no parameter 'n'"),
    (ONE, "--shard 0/2", "I from 1 to N"),
    (ONE, "--shard 1/2", "cannot fill 2 shards"),
    (ONE, "--until-decided", "two versions"),
    (TWO + ONE, "--only-version newer", "they are: old, new"),
    (ONE, "--command true", "not both"),
    ("[parameters]\n" + "".join(f"p{i} = [1, 2]\n" for i in range(70)) + ONE, "", "more than"),
], ids=lambda text: text[-20:])
def test_misuse_is_explained_and_never_passes(suite, options, message):
    done = run(suite, options, status=2)
    assert message in done.err
    sh("perfstream-table", done.stream, status=2)
