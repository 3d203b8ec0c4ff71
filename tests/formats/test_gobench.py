"""Go's names, and the lines that gobench-to-subunit must not pass over."""

import pytest

from readers import Reading, gate, saved_by_release
from support import SAMPLES

GO = "gobench-to-subunit"
HEADER = "goos: linux\npkg: p\n"


def output(names, end="PASS\n"):
    return HEADER + "".join(f"Benchmark{name}\t10\t100.0 ns/op\n" for name in names.split()) + end


def named(got):
    return " ".join(result["test"].partition("Benchmark")[2] + "@" +
                    result["labels"]["gobench_procs"] for result in got.all)


@pytest.mark.parametrize("names, expected", [
    ("H/SHA-256 H/SHA-512 H/MD5", "H/SHA-256@1 H/SHA-512@1 H/MD5@1"),
    ("H/SHA-256 H/AES-128", "H/SHA-256@1 H/AES-128@1"),
    ("H/SHA-256-8 H/MD5-8", "H/SHA-256@8 H/MD5@8"),
    ("A/k-16 A/k-16-2 A/k-64 A/k-64-2", "A/k-16@1 A/k-16@2 A/k-64@1 A/k-64@2"),
    ("A/k-8 A/k-8-8", "A/k@8 A/k-8@8"),
    ("A/k A/k-16 B/j", "A/k@1 A/k-16@1 B/j@1"),
    ("A/k-4 B", "A/k-4@1 B@1"),
    ("B-2 B A/k-2-2 A/k-2", "B@2 B@1 A/k-2@2 A/k-2@1"),
    ("A/x-2 A/x-4 A/y-2", "A/x@2 A/x@4 A/y@2")])
def test_the_other_names_say_what_a_suffix_is(names, expected):
    assert named(Reading(GO, output(names))) == expected


def test_each_go_test_has_its_own_counts():
    assert named(Reading(GO, output("A/k-4 A/j") + output("A/k-4-2 A/j-2"))) == (
        "A/k-4@1 A/j@1 A/k-4@2 A/j@2")


def test_a_real_run_with_numbers_in_names_and_a_benchmark_that_prints():
    got = Reading(GO, (SAMPLES / "gobench/suffixes.txt").read_text())
    assert named(got) == " ".join(f"{name}@{count}" for name in (
        "Hash/SHA-256", "Hash/SHA-512", "Hash/MD5", "Dots") for count in (1, 2))
    assert not got.err


def test_suffixes_that_could_be_either_get_a_note():
    assert "write size=8 and not size-8" in Reading(GO, output("A/k-16 A/k-64")).err


def test_names_that_the_release_cut_short_are_not_missing():
    base = b"".join(
        saved_by_release("gobench", {f"p.BenchmarkH/{name}": {"time": (time, "ns/op")}},
                         {"gobench_goos": "linux", "gobench_procs": count})
        for name, count, time in [("SHA", "256", 30), ("SHA", "512", 100), ("MD5", "1", 100)])
    text = output("H/SHA-256 H/SHA-512 H/MD5").replace("100.0", "30.0", 1)
    assert gate(GO, base, text).status in (0, 3)


def test_a_name_in_lower_case_is_read_but_prose_is_not():
    got = Reading(GO, "Benchmarking 3 100 items\nBenchmarktool_text 1 3600000 text-bytes\n")
    assert got.values == {("Benchmarktool_text", "text-bytes"): [3600000]}


def test_a_key_that_changes_keeps_results_apart():
    text = "".join(f"toolchain: {name}\nseed: {len(name)}\n" + output("A")
                   for name in ("old", "newer", "old"))
    assert [(result["labels"].get("gobench_toolchain"), len(result["labels"]))
            for result in Reading(GO, text).all] == [(None, 2), ("newer", 3), (None, 2)]


@pytest.mark.parametrize("text, message", [
    (output("A", end="") + output("B"), "ends without PASS"),
    (output("A") + "Segmentation fault\n", "seems to have died"),
    (output("A", end="BenchmarkB 10 5\nPASS\n"), "left out"),
    (output("A", end="nchmarkB-2\t10\t5 ns/op\nPASS\n"), "left out")])
def test_what_may_hide_a_result_gets_a_warning(text, message):
    done = gate(GO, output("A"), text)
    assert done.status == 3 and message in done.err


def test_results_that_wait_are_not_lost_to_an_error():
    got = Reading(GO, output("A/k-4", end="BenchmarkB\t10\t1,5 ns/op\n"), status=2)
    assert got.values == {("p.BenchmarkA/k", "time"): [100]}


def test_a_time_has_ticks_but_allocations_are_exact():
    line = (HEADER + "BenchmarkA\t10\t{} ns/op\t{} allocs/op\nPASS\n").format
    assert gate(GO, line(2, 2), line(3, 2)).status != 1
    assert gate(GO, line(2, 2), line(9, 2)).status == 1
    assert gate(GO, line(2, 2), line(2, 3)).status == 1
