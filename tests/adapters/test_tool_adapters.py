"""Each tool's own result files, and the traps in them."""

import json
import math
import shutil
import statistics

import pytest
from pytest import approx

from support import SAMPLES, need, results, sh


class Converted:
    def __init__(self, command, stdin=b"", status=0):
        done = sh(command, stdin, status=status, env={"S": str(SAMPLES)})
        self.stream, self.err = done.stream, done.err
        self.all = results(done.stream)
        self.statuses = {result["test"]: result["status"] for result in self.all}

    def of(self, test):
        return [result for result in self.all if result["test"] == test]

    def metrics(self, test, name):
        return [metric for result in self.of(test) for metric in result.get("metrics", [])
                if metric["name"] == name]

    def samples(self, test, name="time"):
        return [sample for metric in self.metrics(test, name) for sample in metric["samples"]]

    def kind(self, test, name):
        metric = self.metrics(test, name)[0]
        return metric.get("unit", ""), metric["better"], metric.get("gated", True)

    def runs(self, test):
        return len({result["run"] for result in self.of(test)})

    def having(self, status):
        return {test for test in self.statuses if self.statuses[test] == status}


def gate(adapter, before, after):
    """The gate's status for two inputs of an adapter."""
    sh(f"{adapter} > before", before)
    return sh(f"{adapter} | perfstream-check --baseline before", after, status=None).status


def gbench(*rows):
    return json.dumps({"context": {}, "benchmarks": [
        {"name": "sort", "run_type": "iteration", "real_time": 1, "time_unit": "ms", **row}
        for row in rows]}, indent=1)


def test_gbench_keeps_units_counters_and_stable_facts():
    got = Converted("gbench-to-subunit $S/gbench/all.json")
    assert len(got.having("success")) == 9
    assert got.samples("BM_Copy/64") == approx([3.4498], 1e-4)
    assert got.kind("BM_Sleep/real_time", "time") == ("ms", "lower", True)
    assert got.kind("BM_Sleep/real_time", "cpu_time") == ("ms", "lower", False)
    assert got.kind("BM_Copy/64", "bytes_per_second") == ("B/s", "higher", True)
    for counter in "frames", "misses", "per_frame":
        assert got.kind("BM_Counters<int, 3>", counter)[:2] == ("", "neither")
    assert got.of("BM_Copy/64")[0]["labels"] == {
        "host": "ci-01", "time": "2026-12-25T08:24:26Z", "gbench_executable": "bench",
        "gbench_num_cpus": "2", "gbench_cpu_scaling_enabled": "false",
        "gbench_library_build_type": "debug"}


@pytest.mark.parametrize("name", ["all.json", "all.txt"])
def test_gbench_error_is_a_failure_without_a_time(name):
    [error] = Converted(f"gbench-to-subunit $S/gbench/{name}").of("BM_Error")
    assert (error["status"], error["reason"]) == ("fail", 'cannot open "input.dat"')
    assert not error.get("metrics")


@pytest.mark.parametrize("name", ["repetitions.json", "repetitions.txt"])
def test_gbench_repetitions_are_runs_and_aggregates_are_not_samples(name):
    got = Converted(f"gbench-to-subunit $S/gbench/{name}")
    assert set(got.statuses) == {"BM_Copy/64", "BM_Copy/65536", "BM_Error"}
    assert got.samples("BM_Copy/64") == approx([3.325, 2.804, 2.815], 3e-3)
    assert got.runs("BM_Copy/64") == 3


def test_gbench_aggregates_alone_are_a_summary():
    got = Converted("gbench-to-subunit $S/gbench/aggregates-only.json")
    [time] = got.metrics("BM_Copy/64", "time")
    assert time["summary"] == approx({"n": 3, "mean": 3.4591, "median": 3.4588, "stddev": .011377},
                                     1e-4)


def test_gbench_console_agrees_with_its_json():
    exact = Converted("gbench-to-subunit $S/gbench/all.json")
    console = Converted("gbench-to-subunit $S/gbench/all.txt")
    assert console.statuses == exact.statuses
    for test, name in [("BM_Copy/64", "time"), ("BM_Copy/64", "bytes_per_second"),
                       ("BM_Counters<int, 3>", "items_per_second"),
                       ("BM_Counters<int, 3>", "per_frame"), ("BM_Counters<int, 3>", "misses")]:
        assert console.samples(test, name) == approx(exact.samples(test, name), rel=1e-3, abs=0)
    assert console.kind("BM_Sleep/iterations:3", "time") == ("s", "lower", False)
    assert "too few digits" in console.err


def test_gbench_console_with_colour_and_columns():
    got = Converted("gbench-to-subunit $S/gbench/tabular-colour.txt")
    assert got.samples("BM_Copy/64") == [3.46]
    assert got.samples("BM_Counters<int, 3>", "misses") == [1500]
    assert got.of("BM_Counters<int, 3>")[0]["labels"]["gbench_label"] == "warm cache"


def test_gbench_counter_that_is_not_finite_keeps_the_rest_but_never_passes():
    text = (SAMPLES / "gbench/not-finite.json").read_text()
    got = Converted("gbench-to-subunit", text)
    assert got.samples("BM_NotFinite/iterations:1000") == approx([35.126])
    assert gate("gbench-to-subunit --better ratio=lower", text.replace("NaN", "1"), text) == 1


def test_gbench_unit_that_changed_is_converted():
    before = gbench({"real_time": 1.01})
    assert gate("gbench-to-subunit", before, gbench({"real_time": 990, "time_unit": "us"})) == 0
    assert gate("gbench-to-subunit", before, gbench({"real_time": 1990, "time_unit": "us"})) == 1


@pytest.mark.parametrize("text, message", [
    (gbench({"iterations": 7}).replace(": 7", ": 1,250,000"), ":9:22: not valid JSON: a comma"),
    (gbench({"rms": 7}).replace(": 7", ": 2%"), ":9:12: not valid JSON"),
    (gbench({"repetition_index": 0}, {"repetition_index": 0}), "two benchmarks are named 'sort'"),
    (gbench({"real_time": "fast"}), ":7: 'real_time' should be a number, not 'fast'"),
    (gbench(), "no results; expected")])
def test_gbench_refuses(text, message):
    assert message in sh("gbench-to-subunit", text, status=2).err


def test_gbench_skips_and_the_old_format():
    got = Converted("gbench-to-subunit", json.dumps({"benchmarks": [
        {"name": "a", "real_time": 5}, {"name": "a_mean", "real_time": 5}, {"name": "a_BigO"},
        {"name": "b", "skipped": True, "skip_message": "no GPU", "real_time": 0}]}))
    assert got.statuses == {"a": "success", "b": "skip"}


def test_hyperfine_runs_are_runs():
    got = Converted("hyperfine-to-subunit $S/hyperfine/two-commands.json")
    assert got.runs("short") == 5
    assert statistics.mean(got.samples("long")) == approx(0.053271, 1e-4)
    assert got.kind("long", "user_time") == ("s", "lower", False)


def test_hyperfine_parameters_one_run_and_csv():
    got = Converted("cd $S/hyperfine; hyperfine-to-subunit parameter-*.json one-run.json *.csv")
    assert statistics.mean(got.samples("seq 20000 | xz -9(level=9,tool=xz)")) == approx(
        0.043654, 1e-4)
    assert got.runs("sleep 0.010(ms=10)") == 3
    assert got.metrics("short", "time")[0]["summary"]["mean"] == approx(0.021270, 1e-4)
    assert len(got.statuses) == 10


def test_hyperfine_ignored_failures_fail():
    got = Converted("hyperfine-to-subunit $S/hyperfine/ignore-failure.json")
    assert got.having("fail") == {"exit 3", "kill -TERM $$"}
    assert got.of("exit 3")[0]["reason"] == "exit status 3 in 3 of 3 runs"


def test_real_hyperfine_names_a_test_alike_in_both_files():
    need("hyperfine")
    sh("""hyperfine -N -r 2 -L n 1,2 'echo "a,\nb" {n}' --export-json t.json --export-csv t.csv""")
    for file in "t.json", "t.csv":
        assert set(Converted(f"hyperfine-to-subunit {file}").statuses) == {
            'echo "a,\nb" 1(n=1)', 'echo "a,\nb" 2(n=2)'}


def test_hyperfine_csv_from_a_spreadsheet():
    got = Converted("perfstream-import", "Times\n\nMean; Command;note;\n0,25;make;ok;\n;;;\n")
    assert got.metrics("make", "time")[0]["summary"]["mean"] == 0.25


GO = "example.com/speed.Benchmark"


def test_go_packages_keep_equal_names_apart():
    got = Converted("gobench-to-subunit $S/gobench/benchmem-count3.txt")
    assert len(got.statuses) == 4 and not got.err
    assert got.samples(GO + "Join") == [40.16, 37.09, 38.82] and got.runs(GO + "Join") == 3
    assert got.samples("example.com/speed/other.BenchmarkJoin") == [34.88, 34.90, 38.02]
    assert got.kind(GO + "Count/size=64", "throughput") == ("MB/s", "higher", True)
    assert got.kind(GO + "Count/size=64", "hit-ratio")[1] == "neither"
    assert got.samples(GO + "Count/size=64", "allocations") == [0, 0, 0]


def test_go_split_lines_failures_and_skips():
    got = Converted("gobench-to-subunit $S/gobench/failures.txt")
    assert got.statuses == {GO + "OddPrints": "success", GO + "OddFails": "fail"}
    assert got.samples(GO + "OddPrints") == [56.28]
    verbose = Converted("gobench-to-subunit $S/gobench/verbose-cpu.txt")
    assert len(verbose.all) == 6
    assert [result["labels"]["gobench_procs"] for result in verbose.of(GO + "Join")] == ["1", "2"]
    assert verbose.of(GO + "OddSkips")[0]["reason"] == "speed_test.go:37: no GPU"
    for one in got, verbose:
        assert one.of(GO + "OddFails")[0]["reason"] == "speed_test.go:38: wrong answer"


def test_go_json_events_whole_or_split():
    text = (SAMPLES / "gobench/test2json.jsonl").read_text()
    split = text.replace("\\t  611419", '\\t"}\n{"Action":"output","Package":"example.com/speed",'
                         '"Output":"  611419')
    for events in text, split:
        got = Converted("gobench-to-subunit", events)
        assert len(got.all) == 1 and got.samples(GO + "Join") == [37.03]


@pytest.mark.parametrize("text, failed", [
    ("pkg: p\nBenchmarkA-2 \tpanic: boom\n\ngoroutine 1:\nexit status 2\nFAIL\tp\t0.1s\n",
     "p.BenchmarkA"),
    ("pkg: p\nBenchmarkA-2 \t", "p.BenchmarkA"),
    ("pkg: p\nBenchmarkA\n", "p.BenchmarkA"),
    ("pkg: p\npanic: boom\n", "p"),
    ("FAIL\n", "go test"),
    ("pkg: p\nBenchmarkA-2 \t--- FAIL: BenchmarkA-2\n    a.go:1: no\nFAIL\n", "p.BenchmarkA"),
    ("--- FAIL: BenchmarkA\n    a.go:1: no\ngoos: linux\npkg: p\nFAIL\nFAIL\tp\t1s\n",
     "p.BenchmarkA"),
    ("# p\n./a.go:3: undefined: x\nFAIL\tp [build failed]\nFAIL\n", "p"),
    ("--- FAIL: TestA (0.00s)\nFAIL\nexit status 1\nFAIL\tp\t0.1s\n", "p.TestA")])
def test_go_broken_run_fails(text, failed):
    good = "pkg: q\nBenchmarkB-2\t10\t5 ns/op\nPASS\nok  \tq\t1.0s\n"
    got = Converted("gobench-to-subunit", good + text)
    assert got.statuses == {"q.BenchmarkB": "success", failed: "fail"}


@pytest.mark.parametrize("line", ["BenchmarkA\t10\t1,250 ns/op\n", "10\t5 ns/op\n",
                                  "BenchmarkA\t10\t5 ns/op\t3 B/o", "BenchmarkA\t10\t5 ns/op\t3\n"])
def test_go_refuses_a_damaged_result(line):
    assert ":2: " in sh("gobench-to-subunit", "pkg: p\n" + line, status=2).err


def test_go_direction_belongs_to_each_metric():
    line = "BenchmarkA\t10\t{} ns/op\t{} ops/s\t{} hits/op\n".format
    adapter = "gobench-to-subunit"
    assert gate(adapter, line(50, 1000, 1), line(50, 2000, 9)) == 0
    assert gate(adapter, line(50, 1000, 1), line(100, 2000, 1)) == 1
    assert gate(adapter, line(50, 2000, 1), line(50, 1000, 1)) == 1
    unit = "Unit hits/op better=higher\n"
    assert gate(adapter, unit + line(50, 1, 9), unit + line(50, 1, 1)) == 1


def test_jmh_forks_are_runs_and_the_mode_gives_the_direction():
    got = Converted("jmh-to-subunit $S/jmh/modes.json")
    assert len(got.statuses) == 6 and all(got.runs(test) == 2 for test in got.statuses)
    for test, metric, better, score in [("copy(mode=thrpt,size=10)", "throughput", "higher", 30.99),
                                        ("copy(mode=avgt,size=10)", "time", "lower", 0.04706),
                                        ("nap(mode=sample)", "time", "lower", 10.087),
                                        ("nap(mode=ss)", "time", "lower", 10.075)]:
        assert statistics.mean(got.samples("demo.Speed." + test, metric)) == approx(score, 2e-4)
        assert got.kind("demo.Speed." + test, metric)[1] == better
    assert all(len(result["metrics"]) == 1 for result in got.all)


def test_jmh_allocation_rate_is_no_throughput():
    got = Converted("jmh-to-subunit $S/jmh/one-iteration-gc.json")
    [test] = got.statuses
    assert got.kind(test, "gc.alloc.rate")[1] == "neither"
    assert got.kind(test, "gc.alloc.rate.norm") == ("B/op", "lower", True)


def test_jmh_large_histogram_is_summarised():
    got = Converted("jmh-to-subunit", json.dumps([{
        "benchmark": "a", "mode": "sample",
        "primaryMetric": {"scoreUnit": "ns/op", "rawDataHistogram": [[[[1, 3e9], [5, 1e9]]]]}}]))
    summary = got.metrics("a(mode=sample)", "time")[0]["summary"]
    assert [summary[key] for key in ("n", "median", "mean", "max")] == [4e9, 1, 2, 5]


def test_pytest_benchmark_with_and_without_samples():
    test = "test_speed.py::test_sort[100]"
    got = Converted("pytest-benchmark-to-subunit $S/pytest-benchmark/with-data.json")
    assert len(got.all) == 4 and len(got.samples(test)) == 5
    assert statistics.median(got.samples(test)) == approx(6.753e-07, 1e-4)
    assert got.samples(test, "items") == [100] and "commit" not in got.all[0]["labels"]
    saved = Converted("pytest-benchmark-to-subunit $S/pytest-benchmark/without-data.json")
    assert saved.metrics(test, "time")[0]["summary"]["median"] == approx(6.552e-07, 1e-4)


def test_pytest_benchmark_takes_statuses_from_junit():
    command = "cd $S/pytest-benchmark; pytest-benchmark-to-subunit with-data.json --junit "
    got = Converted(command + "junit.xml")
    assert got.having("fail") == {"test_speed.py::test_wrong_answer", "test_speed.test_raises"}
    assert (len(got.having("success")), len(got.having("skip"))) == (3, 1)
    assert "same run?" in Converted(command + "../ctest/junit.xml", status=2).err


def test_pytest_benchmark_clock_speed_is_no_part_of_the_machine():
    document = json.loads((SAMPLES / "pytest-benchmark/with-data.json").read_text())
    texts = []
    for speed in "2.9998 GHz", "3.0001 GHz":
        document["machine_info"]["cpu"]["hz_actual_friendly"] = speed
        texts.append(json.dumps(document))
    first, second = Converted("pytest-benchmark-to-subunit", "\n".join(texts)).of(
        "test_speed.py::test_sleep")
    assert first["labels"] == second["labels"] and first["run"] != second["run"]


def test_junit_properties_are_gated_instead_of_the_wall_time():
    got = Converted("junit-to-subunit --unit '*_time=ms' $S/junit/mir_performance_tests.xml")
    test = "CompositorPerformance.regression_test_1563287"
    assert got.samples(test, "framerate") == [79.525002] and not got.err
    assert got.kind(test, "framerate") == ("", "higher", True)
    assert got.kind(test, "render_time") == ("ms", "lower", True)
    assert got.kind(test, "wall_time") == ("s", "lower", False)
    assert got.all[0]["labels"]["junit_server_mode"] == "1280x1024 60.00Hz"


def test_junit_gates_a_wall_time_that_is_long_enough():
    got = Converted("junit-to-subunit $S/pytest-benchmark/junit.xml")
    assert got.kind("test_speed.test_sleep", "wall_time")[2]
    assert not got.kind("test_speed.test_sort[100]", "wall_time")[2]
    assert got.of("test_speed.test_raises")[0]["reason"] == "ZeroDivisionError: division by zero"
    assert not got.metrics("test_speed.test_raises", "wall_time")


@pytest.mark.parametrize("time, seconds", [("1,234.5", 1234.5), ("0,012", 0.012), ("1,5", 1.5),
                                           ("1.234,5", 1234.5), ("1,234", None), ("soon", None)])
def test_junit_times_by_locale(time, seconds):
    text = f'<testsuite>\n<testcase name="a" time="{time}"/></testsuite>'
    if seconds:
        assert Converted("junit-to-subunit", text).samples("a", "wall_time") == [seconds]
    else:
        assert ":2: " in sh("junit-to-subunit", text, status=2).err


def test_junit_old_googletest_and_a_suite_that_failed():
    got = Converted("junit-to-subunit", """<testsuites><testsuite name="s"><error message="set-up"/>
        <testcase classname="s" name="a" status="run" time="1" fps="60"/>
        <testcase classname="s" name="b" status="notrun" time="0"/></testsuite></testsuites>""")
    assert got.statuses == {"s": "fail", "s.a": "success", "s.b": "skip"}
    assert got.kind("s.a", "fps") == ("fps", "higher", True)


@pytest.mark.parametrize("command", ["ctest-to-subunit $S/ctest/Test.xml",
                                     "ctest-to-subunit $S/ctest/Test-compressed.xml",
                                     "junit-to-subunit $S/ctest/junit.xml"])
def test_ctest_statuses(command):
    got = Converted(command)
    assert got.having("success") == {"measured", "legacy", "odd_values", "plain", "long_output"}
    assert got.having("fail") == {"fails", "times_out", "missing_program"}
    assert got.having("skip") == {"skipped_code", "skipped_regex", "disabled"}


def test_ctest_measurements():
    got = Converted("ctest-to-subunit $S/ctest/Test.xml")
    assert got.kind("measured", "frame time ms") == ("ms", "lower", True)
    assert got.kind("measured", "fps") == ("fps", "higher", True)
    assert got.samples("odd_values", "sample") == [1.5e-3, 1.7e-3]
    assert got.samples("odd_values", "name first") == [7]
    assert math.isnan(float(got.samples("odd_values", "broken")[0] or "nan"))
    assert got.samples("fails", "frame time ms") == [48.1]
    assert got.of("times_out")[0]["reason"] == "Timeout"
    assert got.samples("plain", "wall_time") == [0.205017]
    assert [metric["samples"] for metric in got.of("plain")[0]["metrics"]
            if metric["better"] != "neither" and metric.get("gated", True)] == [[1.23]]
    assert not got.metrics("measured", "Processors")
    assert "cut the output of 1 test, such as 'long_output'" in got.err


def test_ctest_old_version_leaves_tags_in_compressed_output():
    got = Converted("ctest-to-subunit $S/ctest/Test-ctest3.12.xml")
    assert got.samples("measured", "fps") == [60.9]
    assert got.samples("legacy", "latency_us") == [812.5]
    text = (SAMPLES / "ctest/Test-ctest3.12.xml").read_text().replace("eJyVz7EK", "eJyVz7EX")
    assert ":54: the compressed output" in sh("ctest-to-subunit", text, status=2).err


def test_real_ctest_with_reports_rules_and_cut_output(tmp_path):
    report = json.dumps({"test": 'blur"', "labels": {"llvm": "20"}, "metrics": [
        {"name": "time", "unit": "us", "samples": [3, 4]}]})
    (tmp_path / "report").write_text(
        '<CTestMeasurement type="numeric/double" name="blur_">3.5</CTestMeasurement>\n'
        f'<CTestMeasurement type="text/string" name="perfstream">{report}</CTestMeasurement>\n')
    (tmp_path / "cut").write_text("x" * 1000 + "\nManually-tuned time: 1" + "2" * 50 + "ms\n")
    (tmp_path / "long").write_text(
        "CTEST_FULL_OUTPUT\n" + "x\n" * 9000 + "Manually-tuned time: 7ms\n")
    (tmp_path / "CTestTestfile.cmake").write_text(
        "add_test(reports cat report)\nadd_test(cut cat cut)\nadd_test(long cat long)\n"
        'add_test(crashes sh -c "sed s/blur/sharpen/ report; exit 1")\n')
    (tmp_path / "DartConfiguration.tcl").write_text(f"BuildDirectory: {tmp_path}\n")
    sh("ctest -T Test", status=8)
    got = Converted("ctest-to-subunit .")
    assert got.having("fail") == {"crashes", 'sharpen"'}
    [blur] = got.of('blur"')
    assert (blur["origin"], blur["labels"]["llvm"]) == ("reports", "20")
    assert got.samples('blur"') == [3, 4] and got.kind('blur"', "time") == ("us", "lower", True)
    for test in "reports", "cut":
        assert [metric["name"] for metric in got.of(test)[0]["metrics"]] == ["wall_time"]
    assert got.of("long")[0]["metrics"][0]["samples"] == [7]
    assert Converted("perfstream-import Testing").all == got.all
    shutil.rmtree("Testing")
    assert "ctest -T Test" in sh("ctest-to-subunit .", status=2).err


def test_hints_supply_only_what_is_missing_and_report_doubts():
    command = "ctest-to-subunit $S/ctest/Test.xml "
    assert "taking lower as better for 'broken', 'early'" in Converted(command).err
    got = Converted(command + "--better neither --better 'long_*=higher' --unit sample=s "
                    "--unit smaple=ms")
    assert got.kind("long_output", "early")[1] == "higher"
    assert got.kind("odd_values", "sample")[:2] == ("s", "neither")
    assert got.kind("long_output", "wall_time")[1] == "lower"
    assert "--unit smaple=ms matched no" in got.err and "taking lower" not in got.err
    assert "not 'faster'" in Converted(command + "--better a=faster", status=2).err


def test_bencher_metric_format():
    got = Converted("json-to-subunit --better coverage=higher $S/json/bencher.json")
    assert got.samples("parse", "latency") == [88.5]
    assert got.kind("parse", "latency") == ("ns", "lower", True)
    assert got.kind("parse", "throughput") == ("ops/s", "higher", True)
    assert got.kind("binary", "coverage") == ("", "higher", True)


def test_action_custom_json_has_a_direction_for_each_entry():
    got = Converted("json-to-subunit $S/json/custom.json")
    assert got.kind("parse", "time") == ("ms", "lower", True)
    assert got.kind("serve", "value") == ("ops/s", "higher", True)
    assert "taking lower as better for 'cache hits'" in got.err


def test_action_history_keeps_commits_and_its_run_ids_as_it_grows():
    text = (SAMPLES / "json/data.js").read_text()
    got = Converted("json-to-subunit", text)
    assert got.of("parse")[0]["labels"] == {
        "commit": "aaaa111", "commit_time": "2026-05-10T08:00:00Z", "time": "2026-05-10T08:30:00Z",
        "gha_suite": "Benchmark", "repository": "https://example.com/speed"}
    assert (got.kind("parse", "time")[1], got.kind("hits", "value")[1]) == ("lower", "higher")
    document = json.loads(text.partition("=")[2])
    del document["entries"]["Benchmark"][0]
    assert Converted("json-to-subunit", json.dumps(document)).all == got.all[2:]
    document["entries"]["Other"] = document["entries"]["Benchmark"]
    assert "parse(suite=Other)" in Converted("json-to-subunit", json.dumps(document)).statuses
    clash = Converted("json-to-subunit", text.replace("hits", "parse", 1), status=2)
    assert "are named 'parse'" in clash.err and clash.samples("parse") == [990]


def test_an_unknown_jmh_mode_is_not_taken_for_a_time():
    text = (SAMPLES / "jmh/modes.json").read_text().replace("thrpt", "THRPT")
    assert "not 'THRPT'" in sh("jmh-to-subunit", text, status=2).err
