"""What the policy says beyond one metric's percentage: doubt, floors, the mean, growth, tails."""

import random

import pytest

from gating import check, runs, stream
from support import results, rows, sh


def remedy_of(done):
    return "\n".join(metric["verdict"].get("remedy", "")
                     for result in results(done.stream) for metric in result["metrics"])


UNSURE = runs("t", 100, 104, 96) + runs("u", 10, 10, 10), runs("t", 107, 117, 112) + runs("u", 10)


@pytest.mark.parametrize("options, policy, verdict, status", [
    ("", "", "warn", 0), ("--unsure-status 4", "", "warn", 4), ("", "unsure = 'fail'", "fail", 1),
    ("--unsure-status 4 --warn-status 3", "", "warn", 4), ("", "unsure = 'pass'", "pass", 0)])
def test_unsure(options, policy, verdict, status):
    row = check(*UNSURE, f"{options} --missing pass", policy=policy, status=status).by_test["t"]
    assert (row["finding"], row["verdict"]) == ("unsure", verdict)


@pytest.mark.parametrize("base, run", [((100, 160), (400,)), ((100, 101, 99, 100), (103, 117))])
def test_a_few_runs_that_are_all_worse_are_unsure_and_not_merely_noisy(base, run):
    check(runs("t", *base), runs("t", *run), "--unsure-status 4", status=4)


def test_a_failure_outranks_unsure_and_more_runs_settle_it():
    base, run = UNSURE
    check(base + runs("gone", 1), run, "--unsure-status 4", status=1)
    more = base + runs("t", 99, 101, 100, 98), run + runs("t", 112, 113, 111, 114)
    check(*more, "--unsure-status 4 --missing pass", status=1)


def test_select_by_verdict_leaves_nothing_missing():
    base = runs("a", 100.5) + runs("b", 100.5) + runs("c", 100.5)
    checked = check(base, runs("a", 100.5) + runs("b", 103.5) + runs("c", 150.5)).stream
    for words, tests in (("fail", "c"), ("regressed", "bc"), ("pass --verdict warn", "ab")):
        kept = sh(f"perfstream-select --verdict {words}", checked).stream
        assert "".join(sorted(row["test"] for row in check(base, kept).rows)) == tests
    assert "not 'slow'" in sh("perfstream-select --verdict slow", checked, status=2).err
    sh("perfstream-select --verdict unsure", checked, status=2)


@pytest.mark.parametrize("grade, status", [("pass", 0), ("warn", 3), ("fail", 1)])
def test_noisy_is_graded_by_the_policy_and_says_what_could_have_passed(grade, status):
    done = check(runs("t", 100, 130, 80, 115), runs("t", 125, 85, 110, 98), "--warn-status 3",
                 policy=f"noisy = '{grade}'", status=status)
    verdict = results(done.stream)[0]["metrics"][0]["verdict"]
    assert verdict["finding"] == "noisy" and verdict["unseen"] > 20


@pytest.mark.parametrize("floor, status", [("'0.5 ms'", 0), ("'200 us'", 1), ("'1 MB'", 1)])
def test_a_floor(floor, status):
    check(runs("t", 1.001), runs("t", 1.401), policy=f"floor = {floor}", status=status)


def thirty(factor, chance):
    return [run for test in range(30) for run in runs(
        f"t{test}", *[chance.gauss(100, 0.3) * (factor if test else 1) for _ in range(5)])]


def test_the_geometric_mean_is_shown_and_can_be_gated():
    chance = random.Random(1)
    base, run = stream(thirty(1, chance)), stream(thirty(1.045, chance))
    table = sh("perfstream-table", check(base, run, status=0).stream).out
    assert "geometric mean of 30 metrics got 4.4% worse" in table.lower()
    policy = "[overall]\nfail = 2\n"
    done = check(base, run, policy=policy, status=1)
    assert [row["test"] for row in done.rows if row["verdict"] == "fail"] == ["perfstream.overall"]
    check(base, done.stream, policy=policy + remedy_of(done), status=0)
    check(base, stream(thirty(1, chance)), policy=policy, status=0)


@pytest.mark.parametrize("exponent, status", [(1, 0), (2, 1)])
def test_a_budget_for_growth(exponent, status):
    run = [one for size in (10, 100, 1000) for one in runs(f"sort(n={size})", size ** exponent)]
    policy = "[[rule]]\ntest = 'sort*'\nmax_growth = 1.2\n"
    done = check(run, run, policy=policy, status=status)
    [row] = [row for row in done.rows if row["metric"] == "time:growth(n)"]
    assert row["test"] == "sort(n=1000)" and f"n^{exponent}.00" in row["reason"]
    assert len(check(run, done.stream, policy=policy + remedy_of(done), status=0).rows) == 4


@pytest.mark.parametrize("usual, tail, failing", [(1, 5, "time:p95"), (1.5, 2, "time")])
def test_two_statistics_of_one_metric(usual, tail, failing):
    base, run = runs("t", [1.001] * 90 + [2] * 10), runs("t", [usual + 0.001] * 90 + [tail] * 10)
    policy = "statistic = ['median', 'p95']\n"
    done = check(base, run, policy=policy, status=1)
    assert [row["metric"] for row in rows(done.stream) if row["verdict"] == "fail"] == [failing]
    check(base, run, policy=policy + remedy_of(done), status=0)


@pytest.mark.parametrize("seed", range(4))
def test_a_reason_has_one_estimate_and_it_lies_inside_its_interval(seed):
    chance = random.Random(seed)

    def side(factor):
        machine = [chance.lognormvariate(0, 0.2) for _ in range(4)]
        return [run for test in range(12) for run in runs(f"t{test}", *[
            speed * chance.lognormvariate(4, 0.03) * (factor if test < 3 else 1)
            for speed in machine])]

    for row in check(side(1), side(1.3)).rows:
        assert float(row["low"]) <= float(row["change"]) <= float(row["high"])
        assert row["reason"].count("rose") + row["reason"].count("fell") == 1
        assert "drop" not in row["reason"] and ";" not in row["reason"]
