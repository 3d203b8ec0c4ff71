"""The log readers drop nothing in silence, pool nothing that differs, and know their last digit."""

from pathlib import Path

import pytest
from pytest import approx

from readers import Reading, gate, saved_by_release
from support import SAMPLES, need, sh

FIGURE = "[[rule]]\nmatch = '^(?P<test>\\w+): (?P<value>{number}) ?(?P<unit>\\S*)$'\n"
LEFT_OUT = "this is left out"


def preset(name, log):
    return Reading(f"log-to-subunit --preset {name}", log)


def by_rules(rules, log):
    Path("rules.toml").write_text(rules)
    return Reading("log-to-subunit --rules rules.toml", log)


def sample(name):
    return (SAMPLES / name).read_text()


def test_a_warn_rule_names_its_line_and_reaches_the_status():
    got = by_rules(FIGURE + "[[rule]]\nmatch = ' ms'\naction = 'warn'",
                   "a: 1 ms\nb: 2 ms (late)\nnoise\n")
    assert got.err == ("log-to-subunit: <stdin>:2: this is left out, although it looks like a "
                       "result or a failure: 'b: 2 ms (late)'\n")
    assert "b: 2 ms (late)" in sh("perfstream-table --warn-status 3", got.stream, status=3).out


def test_warnings_are_few_however_many_lines_are_left_out():
    got = by_rules(FIGURE + "[[rule]]\nmatch = 'x'\naction = 'warn'", "a: 1 ms\n" + "x\n" * 50)
    assert len(got.err.splitlines()) == 6 and ":7: this and any later" in got.err


def test_a_warn_rule_yields_to_a_later_file():
    Path("first.toml").write_text("[[rule]]\nmatch = ' ms'\naction = 'warn'")
    Path("second.toml").write_text(FIGURE)
    got = Reading("log-to-subunit --rules first.toml --rules second.toml", "a: 1 ms\n")
    assert got.values == {("a", "time"): [1]} and not got.err


def test_a_crash_gets_a_warning_unless_a_rule_takes_it():
    log = "a: 1 ms\nSegmentation fault (core dumped)\n"
    assert ":2: a program seems to have died" in by_rules(FIGURE, log).err
    assert not by_rules(FIGURE + "[[rule]]\nmatch = '^Seg'\naction = 'ignore'", log).err


def test_rows_after_a_stray_line_are_named():
    got = by_rules("[[rule]]\nmatch = '^name'\naction = 'table'",
                   "name t[s]\na 1\nloading the next one\nb 2\n\nc 3\n")
    assert list(got.values) == [("a", "t")]
    assert [line.split(":")[2] for line in got.err.splitlines()] == ["4"]


def test_when_and_unless_outlast_other_lines():
    rules = ("[[rule]]\nmatch = '^timing (?P<on>on)?'\naction = 'note'\n" + FIGURE +
             "when = '{on}'\n" + FIGURE + "unless = '{on}'\ngated = false\n")
    got = by_rules(rules, "a: 1 s\ntiming on\nnoise\nb: 2 s\ntiming off\nc: 3 s\n")
    assert got.gated == {("b", "time")} and len(got.values) == 3


def test_distinct_numbers_namesakes_until_a_start():
    rules = ("[[rule]]\nmatch = '^go'\naction = 'start'\n"
             "[[rule]]\nmatch = '^(?P<at>\\w+) (?P<value>\\d)'\ntest = 't'\ndistinct = '{at}'\n")
    assert by_rules(rules, "x 1\ny 2\nx 3\ngo\nz 4\nx 5\n").values == {
        ("t", "time"): [1, 3, 4], ("t #2", "time"): [2, 5]}


@pytest.mark.parametrize("line, better, warned", [
    ("a: 5 ms", "lower", False), ("a: 5 MB/s", "higher", False), ("a: 5 errors/s", "lower", False),
    ("a: 5 points", "lower", True)])
def test_a_guessed_direction_is_flagged(line, better, warned):
    got = by_rules(FIGURE, line + "\n")
    assert (got.all[0]["metrics"][0]["better"], "as better for" in got.err) == (better, warned)


@pytest.mark.parametrize("command, form, base, one_tick, slower", [
    ("--preset time", "0.00user 0.00system 0:{}elapsed 50%CPU (0avgtext+0avgdata 9maxresident)k",
     "00.02", "00.03", "00.09"),
    ("--preset time", "real\t0m{}s", "0,002", "0,003", "0,009"),
    ("--preset cargo-bench", "test a ... bench: {} ns/iter (+/- 1)", "2", "3", "9"),
    ("--preset halide", "times: {} 1 1", "0.000002", "0.000003", "0.000009"),
    ("--pattern 'took ({number})' --unit ms", "took {}", "0,2", "0,3", "0,9")])
def test_one_tick_is_no_regression(command, form, base, one_tick, slower):
    logs = [form.replace("{}", value) + "\n" for value in (base, one_tick, slower)]
    assert gate(f"log-to-subunit {command}", logs[0], logs[1]).status != 1
    assert gate(f"log-to-subunit {command}", logs[0], logs[2]).status == 1


def test_a_whole_count_is_exact():
    command = "log-to-subunit --pattern '(?P<metric>allocations): (?P<value>{number})'"
    assert gate(command, "allocations: 2\n", "allocations: 3\n").status == 1


def running(target, digit="0"):
    return f"     Running benches/x.rs (target/release/deps/{target}-{digit * 16})\n"


def timed(name, time, unit="ns"):
    return f"{name:24}time:   [1 {unit} {time} {unit} 99 {unit}]\n"


def benched(name, time, unit="ns"):
    return f"test {name} ... bench:  {time} {unit}/iter (+/- 1)\n"


@pytest.mark.parametrize("name, result", [("criterion", timed), ("cargo-bench", benched)])
def test_rust_targets_keep_equal_names_apart(name, result):
    log = "".join(running(*target) + result("parse", time) for target, time in [
        (["lexer"], 10), (["bench", "1"], 20), (["bench", "2"], 30)])
    assert preset(name, log * 2).values == {
        ("lexer::parse", "time"): [10, 10], ("bench::parse", "time"): [20, 20],
        ("bench::parse #2", "time"): [30, 30]}


@pytest.mark.parametrize("name, result", [("criterion", timed), ("cargo-bench", benched)])
def test_rust_in_other_units(name, result):
    got = preset(name, result("add", 10) + result("select", 2800, "cycles"))
    assert got.values == {("add", "time"): [10], ("select", "value"): [2800]} and not got.err


def test_criterion_history_follows_the_target_into_the_id():
    base = saved_by_release("log", {"parse": {"time": (10, "ns")}})
    command = "log-to-subunit --preset criterion"
    assert gate(command, base, running("lexer") + timed("parse", "10.0")).status == 0
    assert gate(command, base, running("lexer") + timed("parse", "30.0")).findings == {
        ("lexer::parse", "time"): "regressed"}


def test_a_criterion_test_that_splits_is_not_missing():
    base = saved_by_release("log", {"parse": {"time": (25, "ns")}, "lex": {"time": (5, "ns")}})
    log = running("a") + timed("parse", 1) + timed("lex", 5) + running("b") + timed("parse", 49)
    assert gate("log-to-subunit --preset criterion", base, log).status in (0, 3)


@pytest.mark.parametrize("name, file", [("criterion", "criterion/first.txt"),
                                        ("cargo-bench", "cargo-bench/passed.txt")])
def test_a_rust_target_that_dies_between_benchmarks_fails(name, file):
    log = sample(file) + running("other") + "error: bench failed, to rerun pass `--bench other`\n"
    assert preset(name, log).failed == {name}


def test_rust_output_that_a_benchmark_interrupts():
    assert preset("cargo-bench", sample("cargo-bench/nocapture.txt")).values == {
        ("chatty", "time"): [19.23], ("quiet", "time"): [86.37]}
    got = preset("cargo-bench", "test a ... loading\nready\nbench:  5 ns/iter (+/- 1)\n"
                 "test b ... loading\nFAILED\ntest c ... loading\n")
    assert (got.values, got.failed) == ({("a", "time"): [5]}, {"b", "c"})


def test_catch2_output_that_a_benchmark_interrupts_and_names_that_repeat():
    got = preset("catch2", sample("catch2/interrupted.txt") * 2)
    assert got.values == {
        ("Chatty.quiet", "time"): [524.443] * 2, ("Chatty.loads", "time"): [175.351] * 2,
        ("Chatty.after", "time"): [1.37224] * 2, ("Sizes.fib", "time"): [56.796] * 2,
        ("Sizes.fib #2", "time"): [5.56639] * 2}
    assert not got.err and not got.failed


def test_catch2_minutes_and_the_metric_that_the_release_made_of_them():
    log = sample("catch2/passed.txt").replace("600.83 ns", "  1.05 m ")
    [metric] = preset("catch2", log).all[0]["metrics"]
    assert (metric["name"], metric["unit"], metric["summary"]["mean"]) == ("time", "min", 1.05)
    base = saved_by_release("log", {"Fibonacci.fib 10": {"value": (1.05, "m")},
                                    "Fibonacci.fib 25": {"time": (541.919, "us")}})
    assert "missing" not in gate("log-to-subunit --preset catch2", base, log).findings.values()


def report(lines, subject="'./app'"):
    return f" Performance counter stats for {subject}:\n\n{lines}\n\n 1.0001 seconds time elapsed\n"


COUNT = "     9,000,000,000      instructions              #    1.50  insn per cycle"


@pytest.mark.parametrize("log, test, expected", [
    (report(COUNT, "process id '4711'"), "perf-stat", {"instructions": 9e9}),
    (report("   1000.123456   task-clock (msec)   #  1.0 CPUs utilized\n" + COUNT), "./app",
     {"task-clock": 1000.123456, "instructions": 9e9}),
    (report("  9,00,00,00,000   instructions\n  1,23,456.78 msec task-clock"), "./app",
     {"instructions": 9e9, "task-clock": 123456.78}),
    (report("      TopdownL1 (cpu_core)   #  22.7 %  tma_backend_bound\nhello\n" + COUNT), "./app",
     {"instructions": 9e9}),
    (report("CPU0   4,000   cycles\nCPU1   5,000   cycles\nCPU1   8.12 msec cpu-clock"), "./app",
     {"CPU0 cycles": 4000, "CPU1 cycles": 5000, "CPU1 cpu-clock": 8.12}),
    (report("S0-D0-C1     1     69      faults"), "./app", {"S0-D0-C1 faults": 69}),
    ("CPU0,62,,faults,11959053,100.00,5.184,K/sec\nS0-D0-C1,1,154,,faults,135,100.00,,\n",
     "perf-stat", {"CPU0 faults": 62, "S0-D0-C1 faults": 154}),
    ('{"cpu" : "1", "counter-value" : "66.000000", "unit" : "", "event" : "faults"}\n',
     "perf-stat", {"CPU1 faults": 66})])
def test_perf_forms(log, test, expected):
    got = preset("perf-stat", log)
    got.values.pop((test, "time"), None)
    assert got.values == {(test, name): [approx(value)] for name, value in expected.items()}
    assert not got.err


@pytest.mark.parametrize("form", [
    lambda event, share: f"   4,000,000      {event}    #  1.2 insn per cycle    ({share}%)\n",
    lambda event, share: f"4000000,,{event},1000,{share},,\n",
    lambda event, share: f'{{"counter-value" : "4.000000", "unit" : "", "event" : "{event}", '
                         f'"event-runtime" : 1, "pcnt-running" : {share}, "metric-value" : 0}}\n'])
def test_perf_does_not_gate_a_count_from_a_sliver_of_the_run(form):
    got = preset("perf-stat", report(form("cpu_atom/cycles/", "0.20") +
                                     form("cpu_core/cycles/", "99.80") + form("cs", "99.80")))
    assert len(got.values) == 4
    assert got.gated == {("./app", "cpu_core/cycles/"), ("./app", "time")}


def test_real_perf_fails_only_the_command_that_a_signal_killed():
    need("perf")
    log = sh("for c in : 'kill -9 $$' :; do perf stat -e task-clock sh -c \"$c\" || :; done").err
    if "task-clock" not in log:
        pytest.skip("this kernel lets perf count nothing")
    assert [result["status"] for result in preset("perf-stat", log).all] == [
        "success", "fail", "success"]


@pytest.mark.parametrize("name, good, line", [
    ("perf-stat", "", report("   <not counted>      cycles    (0.00%)")),
    ("perf-stat", "", report("    app-4711     1,234      cycles")),
    ("perf-stat", "perf/stat.csv", "     0.103788201,73,,faults,1496389,100.00,,"),
    ("cargo-bench", "cargo-bench/passed.txt", "test a ... bench: 5 ns/iter"),
    ("cargo-bench", "cargo-bench/passed.txt", timed("a", 5)),
    ("criterion", "criterion/first.txt", benched("a", 5)),
    ("criterion", "criterion/first.txt", timed("", 5)),
    ("catch2", "catch2/passed.txt", "       600.83 ns    561.735 ns     622.52 ns"),
    ("time", "time/bash.txt", "        1.00 real         0.50 user         0.01 sys"),
    ("mir", "mir-log/xtest-host.log", "compositor: Display 0x1 averaged 26.715 FPS, 35."),
    ("halide", "halide/tiny_jit.txt", "Took 3ms, then 4ms more")])
def test_every_preset_names_what_it_cannot_read(name, good, line):
    assert LEFT_OUT in preset(name, (sample(good) if good else "") + line + "\n").err


def test_mir_displays_are_not_pooled():
    line = "compositor: Display {} averaged {} FPS, 1.0 ms/frame, latency 1.0 ms, 9 frames\n".format
    log = "".join(f"compositor: Started\ncompositor: Added display {one}: 640x480\n" +
                  line(other, 30) + line(one, 60)
                  for one, other in [("0xa", "0xb"), ("0xc", "0xd")])
    got = preset("mir", log).values
    assert (got["mir.compositor", "fps"], got["mir.compositor #2", "fps"]) == ([60, 60], [30, 30])


def test_the_thread_pool_table_goes_on_after_a_stray_line():
    lines = sample("halide/constructed-threadpool-pr8451.log").splitlines(True)
    lines.insert(60, lines[60].split()[0] + " still running\n")
    assert len(preset("halide", "".join(lines)).all) == 144


def test_ctest_output_without_its_start_and_tests_of_one_name_are_named():
    log = sample("halide/constructed-apps.log")
    assert LEFT_OUT in preset("halide", log.replace("    Start 4: blur_app\n", "")).err
    assert "two tests are named 'harris_filter'" in preset(
        "halide", log.replace("blur_app", "harris_filter")).err
