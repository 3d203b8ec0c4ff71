import csv
import json
import random
from pathlib import Path

import pytest

from histories import points, stream
from support import sh

STEP = [100] * 20 + [120] * 20


def changes(*series, options=""):
    text = sh(f"perfstream-changes --format csv {options}", stream(*series)).out
    return list(csv.DictReader(text.splitlines()))


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_names_the_commit_and_the_size_whatever_the_order_of_the_stream():
    rows = points("parse", STEP) + points("level", [100] * 40)
    random.Random(1).shuffle(rows)
    [found] = changes(rows)
    assert list(found)[:4] == ["test", "metric", "commit", "change"]
    assert columns([found], "test", "commit", "previous", "finding", "state") == [
        ("parse", "c20", "c19", "regressed", "stands")]
    assert float(found["change"]) == pytest.approx(20, abs=1)


def test_direction_belongs_to_the_metric():
    found = changes(points("a", STEP, unit="fps"), points("b", STEP, better="neither"))
    assert sorted(columns(found, "test", "finding")) == [("a", "improved"), ("b", "changed")]


def test_says_what_was_undone_and_what_is_provisional():
    found = changes(points("a", STEP + [100] * 20 + [130] * 2))
    assert columns(found, "commit", "state")[0] == ("c60", "provisional")
    found = changes(points("a", STEP + [100] * 20))
    assert columns(found, "commit", "state") == [("c40", "stands"), ("c20", "undone")]


def test_groups_series_that_moved_together_even_on_a_machine_that_skips_commits():
    series = (points("a", STEP, host="x"), points("b", STEP, host="x"),
              points("a", STEP, host="y")[::3], points("c", [100] * 30 + [50] * 10, host="x"))
    assert sorted(columns(changes(*series), "group", "test", "host", "commit", "commits")) == [
        ("1", "c", "x", "c30", "1"), ("2", "a", "x", "c20", "1"), ("2", "a", "y", "c21", "3"),
        ("2", "b", "x", "c20", "1")]
    text = sh("perfstream-changes", stream(*series)).out
    assert "c18..c21 (3)" in text
    assert text.endswith("4 steps at 2 places in 4 series; 3 regressions still standing.\n")


def test_names_a_label_that_changed_there_but_not_one_that_always_or_elsewhere_changes():
    [found] = changes(points("a", STEP, llvm=lambda i: 19 if i < 20 else 20,
                             kernel=lambda i: 5 if i < 10 else 6, nonce=lambda i: i))
    assert found["suspects"] == "llvm 19 -> 20"


def test_a_ramp_is_one_drift_with_its_range():
    ramp = points("a", [100] * 20 + [100 * 1.02 ** i for i in range(1, 31)] + [181] * 20, noise=0)
    [found] = changes(ramp)
    assert columns([found], "finding", "better", "previous", "commit", "commits", "state") == [
        ("drift", "lower", "c19", "c49", "30", "stands")]
    assert float(found["change"]) == pytest.approx(81, abs=0.5)
    assert sh("perfstream-changes", stream(ramp)).out.endswith(
        "1 drift at 1 place in 1 series; 1 regression still standing.\n")


def test_people_see_a_suspect_and_scripts_only_if_they_ask():
    recent = points("a", [98, 100, 102, 101, 99] * 8 + [106, 107, 106], noise=0)
    assert changes(recent) == []
    assert sh("perfstream-changes --format json", stream(recent)).out == ""
    assert columns(changes(recent, options="--include-suspects"), "commit", "state") == [
        ("c40", "suspect")]
    assert sh("perfstream-changes", stream(recent)).out.endswith(
        "No steps in 1 series. 1 suspect that more commits will settle.\n")


def test_the_other_tests_show_what_the_machine_did():
    dice = random.Random(2)
    machine = [dice.lognormvariate(0, 0.15) for _ in range(80)]
    suite = [points(f"t{test}", [speed * (108 if test == 0 and index >= 40 else 100)
                                 for index, speed in enumerate(machine)]) for test in range(6)]
    assert columns(changes(*suite), "test", "commit") == [("t0", "c40")]


def test_machines_that_disagree_on_the_order_of_commits_are_each_read_in_their_own():
    forwards = points("a", STEP, host="x", commit_depth="")
    backwards = points("a", STEP, host="y", commit_depth="", commit=lambda i: f"c{39 - i}")
    assert sorted(columns(changes(forwards, backwards), "host", "commit")) == [
        ("x", "c20"), ("y", "c19")]


def test_two_projects_are_two_series_and_two_spellings_are_one():
    def spelling(index):
        return "git@example.org:acme/a.git" if index < 20 else "https://example.org/acme/a"
    found = changes(points("t", STEP, repository=spelling),
                    points("t", [500] * 40, repository="https://example.org/acme/b"))
    assert columns(found, "commit", "repository", "suspects") == [
        ("c20", "https://example.org/acme/a", "")]


def test_a_broken_benchmark_is_no_improvement():
    result = sh("perfstream-changes", stream(points("a", [100] * 20 + [0] * 10)))
    assert result.out == "No steps in 1 series.\n"
    assert "left 10 runs out of the history of 'a'" in result.err


def test_follows_a_rename_in_the_policy():
    history = points("old", STEP)[:20], points("new", STEP)[20:]
    assert changes(*history) == []
    Path("policy.toml").write_text('[[renamed]]\nfrom = "old"\nto = "new"\n')
    assert columns(changes(*history, options="--policy policy.toml"), "test", "commit") == [
        ("new", "c20")]


def test_series_without_commits_are_placed_by_time():
    rows = points("a", STEP[10:30], commit="", commit_depth="",
                  time=lambda i: f"2026-05-{i + 1:02}T00:00:00Z")
    assert columns(changes(rows), "commit", "time") == [("", "2026-05-11T00:00:00Z")]


def test_json_stays_valid_from_zero_and_markdown_keeps_names_as_text():
    history = stream(points("a|<b>", [0] * 10 + [1] * 10, noise=0))
    found = json.loads(sh("perfstream-changes --format json", history).out)
    assert (found["before"], found["after"], found["change"]) == (0, 1, "Infinity")
    assert "a|<b>" not in sh("perfstream-changes --format markdown", history).out


def test_says_when_there_is_nothing_or_too_little():
    out = sh("perfstream-changes", stream(points("a", [1] * 30), points("b", [1, 2]))).out
    assert out == "No steps in 2 series. 1 had fewer than 5 commits, too few to tell.\n"


@pytest.mark.parametrize("program", ["perfstream-changes", "perfstream-calibrate"])
def test_an_empty_or_cut_history_is_an_error(program):
    sh(program, b"", status=2)
    cut = sh(program, stream(points("a", STEP))[:-200], status=2)
    assert cut.out and "part of the history may be missing" in cut.err
