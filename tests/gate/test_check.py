"""perfstream-check: what is compared with what, and the verdict on it."""

import random

import pytest

from gating import check, runs, stream
from support import SAMPLES, results, rows, sh


def quiet(level, count=5):
    return [level * (1 + wobble / 1000) for wobble in (0, 2, -1, 1, -2)[:count]]


@pytest.mark.parametrize(
    "value, verdict, status",
    [(100, "pass", 0), (110, "pass", 0), (97, "warn", 0), (95, "warn", 0), (94.9, "fail", 1)],
)
def test_one_run_a_side_takes_the_limits_as_they_stand(value, verdict, status):
    def fps(level):
        return runs("t", level, unit="fps", better="higher")

    row = check(fps(100), fps(value), status=status).by_test["t"]
    assert (row["verdict"], row["status"]) == (verdict, "success")
    assert float(row["change"]) == pytest.approx(value - 100)
    assert (row["low"], row["high"]) == ("", "")


@pytest.mark.parametrize(
    "level, count, verdict, finding",
    [
        (100, 5, "pass", "unchanged"),
        (103, 5, "warn", "regressed"),
        (107, 5, "fail", "regressed"),
        (120, 3, "fail", "regressed"),
        (90, 5, "pass", "improved"),
    ],
)
def test_quiet_runs(level, count, verdict, finding):
    row = check(runs("t", *quiet(100, count)), runs("t", *quiet(level, count))).by_test["t"]
    assert (row["verdict"], row["finding"]) == (verdict, finding)
    assert float(row["low"]) <= level - 100 <= float(row["high"])


def test_noisy_timing_is_inconclusive_while_allocations_still_gate():
    def side(times, allocations):
        return runs("t", *times) + runs("t", *[allocations] * 5, metric="allocations", unit="")

    done = check(side([100, 290, 150, 210, 120], 4), side([280, 130, 240, 110, 190], 5), status=1)
    time, allocations = done.rows
    assert (time["verdict"], time["finding"], allocations["verdict"]) == ("pass", "noisy", "fail")
    assert "too noisy" in time["reason"]


def test_thirty_noisy_tests_seldom_fail_an_innocent_merge():
    generator = random.Random(5)

    def suite():
        return [
            run
            for test in range(30)
            for run in runs(f"t{test}", *[generator.lognormvariate(3, 0.1) for _ in range(5)])
        ]

    assert sum(check(suite(), suite()).status for _ in range(20)) <= 2


def test_samples_within_a_run_are_not_evidence():
    def side(*levels):
        return runs("t", *[[level + i / 1000 for i in range(50)] for level in levels])

    row = check(side(100, 112, 92), side(108, 96, 118), status=0).by_test["t"]
    assert (row["runs"], row["n"]) == ("3", "150")


def test_copies_count_once_but_equal_runs_stay_apart():
    once = stream(runs("t", 5, 5))
    assert rows(once + once)[0]["runs"] == "2"
    assert rows(once + stream(runs("t", 5, 5)))[0]["runs"] == "4"


def test_aggregating_first_changes_nothing():
    base = stream(runs("a", *quiet(100)) + runs("b", [1, 2], [2, 3], [2, 2]))
    new = stream(runs("a", *quiet(108)) + runs("b", [2, 2], [1, 3]) + runs("c", status="skip"))
    merged = [sh("perfstream-aggregate", side).stream for side in (base, new)]
    assert check(*merged).rows == check(base, new).rows


def test_aggregate_by_pools_and_drops_only_the_labels_that_differ():
    results_in = runs("t", 1, host="a", llvm="19", os="x") + runs(
        "t", 3, host="a", llvm="20", os="x"
    )
    [row] = rows(sh("perfstream-aggregate --by host", stream(results_in)).stream)
    assert (row["runs"], row["median"], row["os"]) == ("2", "2", "x") and "llvm" not in row


def test_checking_again_replaces_the_verdict_and_a_merged_regression_is_a_baseline():
    failed = check(runs("a", 100) + runs("gone", 1), runs("a", 150), status=1).stream
    assert check(runs("a", 150), failed, status=0).verdicts == {"a": "pass"}
    assert check(failed, runs("a", 150), status=0).verdicts == {"a": "pass"}


def test_a_broken_measurement_fails_and_is_no_baseline():
    broken = runs("a", 1, status="fail") + runs("b", 5)
    assert check(runs("a", 1) + runs("b", 5), broken, status=1).verdicts["a"] == "fail"
    assert check(broken, runs("a", 100) + runs("b", 5), status=0).by_test["a"]["finding"] == "new"


def test_units_convert_or_are_both_named():
    row = check(runs("t", 1.01), runs("t", 990, unit="us"), status=0).by_test["t"]
    assert (float(row["baseline"]), float(row["change"])) == pytest.approx((1010, -1.98), abs=0.01)
    assert (
        "'ms' and this run in 'bytes'"
        in check(runs("t", 1), runs("t", 1, unit="bytes"), status=1).err
    )
    mixed = sh("perfstream-aggregate", stream(runs("t", 1) + runs("t", 1, unit="B")), status=2)
    assert "'ms' in one run and 'B' in another" in mixed.err


def test_each_metric_has_its_own_direction():
    def side(factor):
        return (
            runs("a", 1000 * factor, unit="ops/s", better="higher")
            + runs("b", 50 * factor)
            + runs("c", factor, better="neither")
        )

    assert [row["finding"] for row in check(side(1), side(2)).rows] == [
        "improved",
        "ungated",
        "regressed",
    ]


@pytest.mark.parametrize("value", [float("nan"), float("inf"), [1, float("nan"), 1]])
def test_a_value_that_is_not_finite_does_not_pass(value):
    assert (
        check(runs("t", 1, 1), runs("t", 1, value), status=1).by_test["t"]["finding"] == "invalid"
    )


def test_a_baseline_of_zero():
    assert check(runs("a", 0) + runs("b", 0), runs("a", 0) + runs("b", 5)).verdicts == {
        "a": "pass",
        "b": "fail",
    }


@pytest.mark.parametrize(
    "option, verdict, status",
    [("", "fail", 1), ("--missing warn", "warn", 0), ("--missing pass", "pass", 0)],
)
@pytest.mark.parametrize("instead", [[], runs("b", status="skip"), runs("b", 1, metric="other")])
def test_what_the_baseline_measured_is_missed(option, verdict, status, instead):
    done = check(
        runs("a", 10) + runs("b", 1000),
        runs("a", 10) + runs("c", 1) + instead,
        option,
        status=status,
    )
    assert [(row["test"], row["verdict"]) for row in done.rows if row["finding"] == "missing"] == [
        ("b", verdict)
    ]
    assert (done.by_test["c"]["verdict"], done.by_test["c"]["finding"]) == ("pass", "new")


def test_nothing_is_missing_outside_the_selection_or_on_an_absent_machine():
    both = runs("a1", 1, host="x") + runs("a2", 1, host="x") + runs("b", 1, host="x")
    base = both + runs("a1", 1, host="y")
    for filters in (
        "perfstream-select --test 'a*'",
        "perfstream-select --test 'a*' | subunit-filter -s",
    ):
        check(base, sh(filters, stream(both)).stream, status=0)
        assert check(base, sh(filters, stream(both[1:])).stream, status=1).verdicts["a1"] == "fail"


def test_a_selection_on_one_machine_excuses_nothing_on_another():
    def on(device, results_in, then="cat"):
        return sh(f"{then} | perfstream-label device={device}", stream(results_in)).stream

    full = runs("a", 1) + runs("b", 1)
    base = on("x", full) + on("y", full)
    check(base, on("x", full, "perfstream-select --test a") + on("y", full), status=0)
    check(base, on("x", full, "perfstream-select --test a") + on("y", full[:1]), status=1)


def test_a_glmark2_whose_server_died_fails():
    base, died = (
        sh(f"glmark2-to-subunit {SAMPLES}/glmark2/{name}.txt").stream
        for name in ("mir-nested", "mir-server-died")
    )
    findings = [row["finding"] for row in check(base, died, "--fail 99", status=1).rows]
    assert findings.count("missing") == 1


def test_machines_are_not_mixed():
    done = check(runs("t", 100, host="fast"), runs("t", 170, host="slow"), status=2)
    assert "this run is from host=slow and the baseline from host=fast" in done.err
    check(runs("t", 100, host="fast"), runs("t", 170, host="slow"), "--allow-no-baseline", status=0)
    check(runs("t", 100, host="a", device="n4"), runs("t", 170, host="b", device="n4"), status=1)
    check(runs("t", 100, host="a"), runs("t", 170, host="b"), policy="match = []", status=1)


def test_the_nearest_configuration_is_taken_and_what_differs_is_named():
    base = runs("t", 100, llvm="19", os="x") + runs("t", 200, llvm="20", os="x")
    done = check(
        base, runs("t", 100, llvm="19", os="y") + runs("t", 200, llvm="20", os="y"), status=0
    )
    assert [row["baseline"] for row in done.rows] == ["100", "200"]
    assert "os was 'x', is 'y'" in done.rows[0]["reason"]


def test_labels_that_only_one_side_has_are_listed_briefly():
    done = check(runs("t", 100, llvm="19"), runs("t", 100, cpu="M2", os="x"), status=0)
    assert done.rows[0]["reason"].endswith(
        "the baseline has no label cpu, os; this run has no label llvm")


def test_of_several_commits_the_latest_by_ancestry_is_taken():
    base = runs(
        "t", 100, commit="child", commit_depth="8", commit_time="2026-05-02T00:00:00Z"
    ) + runs("t", 50, commit="parent", commit_depth="7", commit_time="2026-05-10T00:00:00Z")
    assert "baseline: child" in check(base, runs("t", 100), status=0).by_test["t"]["reason"]


def test_an_older_push_does_not_stand_in_for_the_newest():
    pushes = runs("a", 1, pr="7", commit="first") + runs("b", 1, pr="7", commit="first")
    done = check(runs("a", 1) + runs("b", 1), pushes + runs("a", 1, pr="7", commit="second"))
    assert [(row["test"], row["commit"]) for row in done.rows if row["verdict"] == "fail"] == [
        ("b", "second")
    ]


def test_the_change_is_that_of_the_figures_shown():
    row = check(runs("t", 90, 100, 101, 102, 140), runs("t", 150, 151, 202, 203, 204)).by_test["t"]
    assert (row["baseline"], row["median"], row["change"]) == ("101", "202", "100")


def test_versions_within_one_stream():
    old = [
        {**run, "role": "baseline"}
        for run in runs("a", 100, version="old") + runs("b", 1, version="old")
    ]
    new = (
        runs("a", 100, version="same")
        + runs("b", 1, version="same")
        + runs("a", 150, version="slow")
    )
    found = rows(sh("perfstream-check", stream(old + new), status=1).stream)
    assert {(row["test"], row["version"]) for row in found if row["verdict"] == "fail"} == {
        ("a", "slow"),
        ("b", "slow"),
    }


@pytest.mark.parametrize(
    "value, options, status",
    [
        (103, "", 0),
        (103, "--warn-status 3", 3),
        (103, "--warn 4 --warn-status 3", 0),
        (103, "--fail 2", 1),
        (150, "--exit-zero", 0),
        (150, "--exit-zero --baseline absent", 2),
        (100, "--fail -1", 2),
    ],
)
def test_exit_status(value, options, status):
    check(runs("t", 100), runs("t", value), options, status=status)


def test_verdicts_survive_json():
    checked = check(runs("t", *quiet(100)) + runs("gone", 1), runs("t", *quiet(120))).stream
    assert results(stream(results(checked))) == results(checked)
