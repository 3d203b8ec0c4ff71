"""bst-to-subunit, on captures and on the real BuildStream."""

from pathlib import Path

import pytest

from readers import Reading, gate, saved_by_release
from support import SAMPLES, need, results, sh

LOGS = SAMPLES / "buildstream"


def read(name):
    return {result["test"]: result
            for result in results(sh(f"bst-to-subunit {LOGS / name}.log").stream)}


def metrics(result):
    return {metric["name"]: metric["samples"][0] for metric in result.get("metrics", [])}


@pytest.mark.parametrize("name, timed, built, total", [
    ("build-files-10", 14, 3, 0), ("build-files-10-colors", 14, 3, 0),
    ("build-files-10-cached", 5, 0, 0),
    ("build-files-1-us", 14, 3, 0.152572), ("build-files-10-us", 14, 3, 0.17225),
    ("build-files-100-us", 14, 3, 0.239567), ("build-files-100-us-cached", 5, 0, 0.045746),
    ("build-chain-5-us", 22, 6, 0.360741), ("build-wide-8-us", 31, 9, 0.273041),
    ("build-files-1-debug", 14, 3, 0), ("build-sandbox-us", 14, 2, 1.788791),
    ("show-files-10", 3, None, None), ("show-chain-5-us", 3, None, None),
    ("checkout-files-10", 6, None, None), ("checkout-files-100-us", 6, None, None),
    ("v1.4-build-files-10-us", 14, 3, 0.163752), ("v2-build-files-10", 17, 3, 0),
    ("v2-build-files-10-us", 17, 3, 0.427293), ("v2-build-files-10-cached", 5, 0, 0),
    ("v2-build-chain-5-wallclock-us-colors", 28, 6, 0.531729), ("v2-show-files-10", 4, None, None),
    ("v2-checkout-files-10-us", 7, None, None)])
def test_sound_logs(name, timed, built, total):
    found = read(name)
    assert {result["status"] for result in found.values()} == {"success"}
    assert sum(len(metrics(result).keys() - {"built"}) for result in found.values()) == timed
    build = metrics(found.get("bst.build", {}))
    assert (build.get("built"), build.get("time")) == (built, total)


@pytest.mark.parametrize("name, element, seconds, reason", [
    ("build-failed-command-us", "bad", 0.063971, "Command 'exit 3' failed with exitcode 3"),
    ("build-failed-import", "data", 0, "No files were found"),
    ("build-interrupted-us", "slow", None, "Running install-commands never finished"),
    ("build-chain-1000-too-deep-us", None, None, "Loading elements never finished"),
    ("load-error", None, 0, "Loading elements failed"),
    ("v2-build-failed-import", "data", 0, ""),
    ("v2-build-failed-sandbox-us", "good", 0.177233, "Command failed"),
    ("v2-build-failed-sandbox-again-us", "good", 0.00047, "Command failed"),
    ("v2-build-interrupted-us", "e35", None, "never finished")])
def test_broken_builds(name, element, seconds, reason):
    found = results(sh(f"bst-to-subunit {LOGS / name}.log").stream)
    failed = [result for result in found if result["status"] == "fail"]
    assert [result["test"] for result in failed] == (
        [f"bst.build(element={element}.bst)"] if element else []) + ["bst.build"]
    assert metrics(failed[0]).get("time") == seconds
    assert reason in failed[0]["reason"]


def test_a_failure_keeps_its_explanation():
    assert "RecursionError" in sh(
        f"bst-to-subunit {LOGS}/build-chain-1000-too-deep-us.log | perfstream-v1", status=1).out


def test_names_are_stable_and_only_the_total_is_gated():
    found = read("build-files-100-us")
    assert metrics(found["bst.build(element=data.bst)"])["Caching artifact"] == 0.02729
    assert {test: list(metrics(result)) for test, result in found.items()} == {
        test: list(metrics(result)) for test, result in read("v1.4-build-files-10-us").items()}
    gated = [(test, metric["name"]) for test, result in found.items()
             for metric in result["metrics"] if metric.get("gated", True)]
    assert gated == [("bst.build", "time"), ("bst.build", "built")]
    assert metrics(read("checkout-files-100-us")["bst.main(element=all.bst)"])[
        "Checking out files"] == 0.012648
    assert metrics(read("v2-build-files-10-us")["bst.fetch(element=data.bst)"]) == {
        "time": 0.017293}


def test_a_cached_build_does_not_pass_for_a_fast_one():
    sh(f"bst-to-subunit {LOGS}/build-files-100-us.log >base")
    sh(f"bst-to-subunit {LOGS}/build-files-100-us-cached.log | perfstream-check --baseline base",
       status=1)


def test_advice():
    assert "%{elapsed-us}" in sh(f"bst-to-subunit {LOGS}/build-files-10.log").err
    assert "nothing was built" in sh(f"bst-to-subunit {LOGS}/build-files-100-us-cached.log").err
    assert not sh(f"bst-to-subunit {LOGS}/build-files-10-us.log").err
    assert "expected BuildStream's" in sh("bst-to-subunit", "hello\n", status=2).err


@pytest.mark.parametrize("name", ["build-files-10-us", "show-chain-5-us"])
def test_each_command_is_a_run(name):
    found = results(sh("bst-to-subunit", (LOGS / f"{name}.log").read_text() * 3).stream)
    assert len({result["run"] for result in found if result["test"] == found[-1]["test"]}) == 3


def test_a_cut_build_never_passes():
    log = (LOGS / "v2-build-files-10-us.log").read_bytes()
    for length in range(0, log.index(b"SUCCESS Build\n") + 12, 97):
        assert sh("bst-to-subunit | perfstream-table", log[:length], status=None).status in (1, 2)


def test_time_stamps_of_a_ci_service_and_the_wall_clock_first():
    lines = (LOGS / "build-failed-command-us.log").read_text().splitlines(True)
    swapped = [line[17:27] + line[:17] + line[27:] if line.startswith("[") else line
               for line in lines]
    for variant in (swapped, ["[2026-05-10T08:30:00.123Z] " + line for line in lines],
                    ["08:30:00 " + line for line in lines]):
        found = results(sh("bst-to-subunit", "".join(variant)).stream)
        assert {result["test"]: metrics(result) for result in found} == {
            test: metrics(result) for test, result in read("build-failed-command-us").items()}


def test_builds_of_different_targets_are_not_pooled_but_an_unlabelled_baseline_serves():
    log = (LOGS / "build-files-10-us.log").read_text()
    both = Reading("bst-to-subunit", log + log.replace("Targets:       all", "Targets:       data"))
    assert [result["labels"]["bst_targets"] for result in both.all
            if result["test"] == "bst.build"] == ["all.bst", "data.bst"]
    base = saved_by_release("bst", {"bst.build": {"time": (0.1, "s")}}, {"bst_version": "1.6.8"})
    assert gate("bst-to-subunit", base, log).findings["bst.build", "time"] == "regressed"


@pytest.mark.parametrize("line", [
    "oops[00:00:01][][] SUCCESS Build", "[--:--:--][1][build:a.bst] ERROR   No space left",
    "  Build Queue: processed 3, skipped 0, failed 1", "Traceback (most recent call last):"])
def test_what_may_hide_a_result_gets_a_warning(line):
    log = (LOGS / "build-files-10-us.log").read_text()
    done = gate("bst-to-subunit", log, log + line + "\n")
    assert done.status == 3 and line.strip() in done.err


def test_one_second_is_a_tick_of_the_default_format():
    log = "[--:--:--][][] START   Fetch\n[00:00:0{}][][] SUCCESS Fetch\n".format
    assert gate("bst-to-subunit", log(2), log(3)).status != 1
    assert gate("bst-to-subunit", log(2), log(9)).status == 1


def test_real_buildstream():
    need("bst")
    Path("project.conf").write_text("name: tiny\n")
    Path("all.bst").write_text("kind: stack\n")
    found = results(sh(f"XDG_CACHE_HOME=$PWD/cache LC_ALL=C.UTF-8 bst -c {LOGS}/precise.conf "
                       "--no-interactive build all.bst 2>&1 | bst-to-subunit").stream)
    assert [(result["test"], result["status"]) for result in found] == [
        ("bst.build(element=all.bst)", "success"), ("bst.build", "success")]
    assert 0 < metrics(found[0])["time"] < metrics(found[1])["time"]
