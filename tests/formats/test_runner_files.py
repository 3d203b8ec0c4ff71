"""CTest's and JUnit's files: nothing is invented, and tests of one name are told apart."""

import pytest
from pytest import approx

from readers import Reading, gate, saved_by_release


def ctest(*tests):
    """From the name, seconds, output and optionally directory of each test."""
    return "<Site><Testing>" + "".join(
        f'<Test Status="passed"><Name>{name}</Name><Path>{"".join(path)}</Path><Results>'
        f'<NamedMeasurement type="numeric/double" name="Execution Time"><Value>{seconds}</Value>'
        f"</NamedMeasurement><Measurement><Value>{output}\n</Value></Measurement></Results></Test>"
        for name, seconds, output, *path in tests) + "</Testing></Site>"


def junit(*cases, counts=""):
    return f'<testsuite name="s" {counts}>' + "".join(
        f'<testcase name="a" {attributes}>{body}</testcase>'
        for attributes, body in cases) + "</testsuite>"


def properties(**values):
    return "<properties>" + "".join(f'<property name="{name}" value="{value}"/>'
                                    for name, value in values.items()) + "</properties>"


@pytest.mark.parametrize("output", [
    "Ran 2 tests in 0.004s", "timeout: 500 ms\nSuccess!", "the real 3.14", "8: 3 ms", "Speedup: 2",
    "Copied 5 MB/s", "Totals: 3 passed, 0 failed, 12ms"])
def test_ctest_stray_figures_neither_gate_nor_displace_the_time(output):
    got = Reading("ctest-to-subunit", ctest(("unit", 2, output)))
    assert got.gated == {("unit", "wall_time")} and "left out" not in got.err


@pytest.mark.parametrize("options, name, label", [
    ("--preset halide", "blur", "tiled"), ("", "performance_blur", "tiled"),
    ("", "blur", "Auto-scheduled time")])
def test_ctest_gates_what_is_surely_halides(options, name, label):
    got = Reading(f"ctest-to-subunit {options}", ctest((name, 2, f"{label}: 1.5 ms")))
    assert got.gated == {(name, label)}


def test_ctest_stray_figure_that_the_release_gated_is_not_missing():
    base = saved_by_release("ctest", {"unit": {"timeout": (500, "ms"),
                                               "wall_time": (2, "s", False)}})
    same = gate("ctest-to-subunit", base, ctest(("unit", 2, "timeout: 500 ms")))
    assert same.status in (0, 3) and "missing" not in same.findings.values()
    assert gate("ctest-to-subunit", base, ctest(("unit", 4, "timeout: 500 ms"))).status == 1


def test_ctest_names_a_failure_in_the_output_of_a_test_that_passed():
    output = ("Command exited with non-zero status 3\n"
              "0.00user 0.00system 0:01.00elapsed 50%CPU (0avgtext+0avgdata 9maxresident)k")
    got = Reading("ctest-to-subunit", ctest(("a", 2, output)))
    assert "CTest passed 'a', although" in got.err and not got.failed


def test_ctest_tests_of_one_name_in_two_directories():
    text = ctest(("t", 1, "", "./a"), ("t", 9, "", "./b"), ("u", 2, "", "./b"))
    assert Reading("ctest-to-subunit", text).values == {
        ("t(path=./a)", "wall_time"): [1], ("t(path=./b)", "wall_time"): [9],
        ("u", "wall_time"): [2]}
    base = saved_by_release("ctest", {"t": {"wall_time": (5, "s")}, "u": {"wall_time": (2, "s")}})
    assert gate("ctest-to-subunit", base, text).status in (0, 3)


def test_junit_time_with_a_unit():
    assert Reading("junit-to-subunit", junit(('time="80.803us"', ""))).values == {
        ("a", "wall_time"): [approx(80.803e-6)]}
    assert "not '5.250kg', since 'kg' is no unit of time" in Reading(
        "junit-to-subunit", junit(('time="5.250kg"', "")), status=2).err


@pytest.mark.parametrize("values, gated", [
    ({"seed": 4711}, {"seed", "wall_time"}), ({"latency_us": 5}, {"latency_us"}),
    ({"load": "12.5 ms", "input": "4 MB"}, {"load", "wall_time"})])
def test_junit_time_gives_way_only_to_a_likely_figure(values, gated):
    got = Reading("junit-to-subunit", junit(('time="2"', properties(**values))))
    assert {name for _, name in got.gated} == gated


def test_junit_cases_of_one_name():
    text = junit(('file="x.py" time="1"', ""), ('file="y.py" time="9"', ""),
                 ('file="x.py" time="2"', ""))
    assert Reading("junit-to-subunit", text).values == {
        ("a(file=x.py)", "wall_time"): [1, 2], ("a(file=y.py)", "wall_time"): [9]}
    nested = "".join(f'<testsuite name="{browser}">' + junit(('time="1"', "")) + "</testsuite>"
                     for browser in ("firefox", "chrome"))
    assert [result["test"] for result in Reading("junit-to-subunit", nested).all] == [
        "a(suite=firefox)", "a(suite=chrome)"]


def test_junit_failures_that_no_case_shows():
    assert Reading("junit-to-subunit", junit(('time="1"', ""), counts='errors="1"')).failed == {"s"}
    assert "'a' failed before it passed" in Reading(
        "junit-to-subunit", junit(('time="1"', "<flakyFailure/>"))).err


@pytest.mark.parametrize("attributes, base, after, status", [
    ("", "0.02", "0.03", {0, 3}), ("", "0.02", "0.09", {1}), ('status="run"', "0.02", "0.03", {1}),
    ("", "2.000", "-5.000", {1, 3}), ("", "2.000", "0.000", {1, 3})])
def test_junit_ticks_and_impossible_times(attributes, base, after, status):
    before, now = (junit((f'{attributes} time="{time}"', ""), ('classname="b" time="1"', ""))
                   for time in (base, after))
    assert gate("junit-to-subunit", before, now).status in status
