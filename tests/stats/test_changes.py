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


def test_suspects_a_label_that_changed_there_but_not_one_that_always_or_elsewhere_changes():
    [found] = changes(points("a", STEP, llvm=lambda i: 19 if i < 20 else 20,
                             kernel=lambda i: 5 if i < 10 else 6, nonce=lambda i: i))
    assert found["suspects"] == "llvm 19 -> 20"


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
