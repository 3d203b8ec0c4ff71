"""perfstream-triage, on both databases and through a server."""

import csv
import io
import shutil

import pytest

from postgres import db, postgres  # noqa: F401
from serving import TOKEN, serving
from support import ROOT, rows, sh


def stream(first, *, host="a", **tests):
    lines = [f"{test},{value + depth % 3 / 10},ms,c{depth},{depth},{host},main"
             for test, values in tests.items() for depth, value in enumerate(values, first)]
    return sh("csv-to-subunit",
              "\n".join(["test,value,unit,commit,commit_depth,host,branch", *lines])).stream


def record(*arguments, **tests):
    sh("perfstream-record --quiet", stream(*arguments, **tests))


def listed(options="--all"):
    text = sh(f"perfstream-triage --format csv --exit-zero {options}").out
    assert text.startswith("commit,test,metric,change,state,note,")
    return list(csv.DictReader(io.StringIO(text)))


def states():
    return sorted((row["commit"], row["test"], row["state"]) for row in listed())


@pytest.fixture(params=["directly", "through a server"])
def store(db, request, monkeypatch):  # noqa: F811
    if request.param == "directly":
        yield
        return
    with serving(db) as server:
        monkeypatch.setenv("PERFSTREAM_DB", server.url)
        monkeypatch.setenv("PERFSTREAM_TOKEN", TOKEN)
        yield


def test_a_regression_is_open_until_marked_and_fixed_when_the_level_returns(store):
    stepped = [100] * 12 + [130] * 8
    record(1, blur=stepped, resize=stepped, faster=stepped[::-1], level=[100] * 20)
    assert sh("perfstream-triage", status=1).out.endswith("\n1 open regression\n")
    assert states() == [("c13", "blur", "open"), ("c13", "resize", "open")]

    sh("perfstream-triage --commit c13 --state known --note \"=it's <b>\" --by ops "
       "--link https://bugs.example/7")
    assert sh("perfstream-triage").out == "No regression is open; 1 marked or fixed\n"
    row = listed()[0]
    assert (row["note"], row["link"], row["who"]) == ("'=it's <b>", "https://bugs.example/7", "ops")
    assert row["time"].endswith("Z")

    # A slow bot's series joins the item, and one test recovers.
    record(1, host="b", blur=stepped)
    record(21, blur=[130] * 8, resize=[100] * 8)
    assert states() == [("c13", "blur", "known")] * 2 + [("c13", "resize", "fixed")]
    sh("perfstream-triage --commit c13 --state open")
    assert [row["test"] for row in listed("")] == ["blur"] * 2


def test_a_mark_follows_its_step_and_leaves_another_alone(db):  # noqa: F811
    record(1, blur=[100] * 10)
    record(14, blur=[130] * 12 + [170] * 8)
    sh("perfstream-triage --commit c14 --state noise")
    record(11, blur=[130] * 3)
    assert states() == [("c11", "blur", "noise"), ("c26", "blur", "open")]


def test_the_gate_takes_an_accepted_step_for_the_new_normal(store):
    def finding():
        checked = sh("perfstream-check --against latest", stream(61, blur=[108.5])).stream
        return rows(checked)[0]["finding"]

    record(1, blur=[100] * 20 + [104] * 20 + [108.5] * 20)
    assert finding() == "creep"
    sh("perfstream-triage --commit c41 --state accepted")
    assert finding() == "unchanged"
    sh("perfstream-triage --commit c41 --state open")
    assert finding() == "creep"


@pytest.mark.parametrize("options, words", [
    ("--commit c5 --state known", "no regression is at commit 'c5'"),
    ("--commit c13", "both --commit and --state"), ("--note why", "both --commit and --state"),
    ("--commit c13 --state fixed", "--state"),
    ("--commit c13 --state known --link javascript:x", "http://"),
    ("--label host=none", "no history")])
def test_misuse_marks_nothing(options, words, monkeypatch):
    monkeypatch.setenv("PERFSTREAM_DB", "perf.db")
    record(1, blur=[100] * 12 + [130] * 8)
    assert words in sh(f"perfstream-triage {options}", status=2).err
    assert states() == [("c13", "blur", "open")]


def test_a_store_of_the_first_release_is_listed_without_being_changed():
    shutil.copy(ROOT / "tests/compatibility/1.0/store.sqlite", "perf.db")
    assert "No regression is open" in sh("perfstream-triage --db perf.db").out
    assert sh("sqlite3 perf.db 'SELECT version FROM perfstream_schema'").out == "1\n"
