"""perfstream-history --label pr=N: which push is current, and who has not measured it."""

from pathlib import Path

import pytest

from store_support import GIT, commit, of_pr, on_main, record, result, stream, values, warns
from support import results, sh

HISTORY = "perfstream-history --label pr=7"
CHECK = f"{HISTORY} | perfstream-check"
JUDGE = f"{CHECK} | perfstream-table --warn-status 3"


@pytest.fixture(autouse=True)
def store(monkeypatch, tmp_path):
    monkeypatch.setenv("PERFSTREAM_DB", str(tmp_path / "perf.db"))


@pytest.fixture
def pushes():
    """Two measured pushes on the branch `topic`, which is checked out."""
    sh("git init -q -b main")
    commit()
    sh("git checkout -q -b topic")
    ids = commit(2)
    for value, head in enumerate(ids, 1):
        record(result(value, pr=7, commit=head, branch="topic"))
    return ids


@pytest.mark.parametrize("change", [
    "commit -q --allow-empty -m next",
    "commit -q --allow-empty --amend -m other",
    f"checkout -q --detach; {GIT} commit -q --allow-empty -m next"])
def test_push_that_was_never_measured_is_an_error(pushes, change):
    assert sh(HISTORY).err == ""
    sh(f"{GIT} {change}")
    done = sh(HISTORY, status=2)
    assert "nothing is stored" in done.err and pushes[1][:12] in done.err
    sh("perfstream-table", done.stream, status=2)
    assert values("--label pr=7 --all-pushes") == [1, 2]


def test_checkout_of_something_else_says_nothing(pushes):
    sh("git checkout -q -b stacked")
    commit()
    assert values("--label pr=7") == [2]
    sh(f"git checkout -q --detach main; {GIT} merge -q --no-ff -m trial topic")
    assert values("--label pr=7") == [2]
    sh("git checkout -q -B main; git branch -q -D topic")
    commit()
    assert values("--label pr=7") == [2]
    sh("git checkout -q -b later")
    commit()
    assert values("--label pr=7") == [2]


def test_checkout_at_an_earlier_push_gets_that_one_and_a_warning(pushes):
    sh(f"git reset -q --hard {pushes[0]}")
    assert values("--label pr=7") == [1]
    assert warns(HISTORY, "seems to be newer")


def test_ci_says_which_push_is_current_without_a_checkout():
    record(of_pr(1, commit="a" * 40))
    job = {"GITLAB_CI": "true", "CI_MERGE_REQUEST_IID": "7", "CI_COMMIT_SHA": "b" * 40}
    assert "nothing is stored" in sh(HISTORY, env=job, status=2).err
    sh(HISTORY, env=job | {"CI_COMMIT_SHA": "a" * 40})
    sh(HISTORY, env=job | {"CI_MERGE_REQUEST_IID": "8"})


def test_checkout_chooses_between_two_repositories_requests():
    record(of_pr(1, commit="a", repository="https://example.org/a"),
           of_pr(2, commit="b", repository="https://example.org/b"))
    assert "--label repository=" in sh(HISTORY, status=2).err
    sh("git init -q -b main; git remote add origin git@example.org:a.git")
    commit()
    assert values("--label pr=7") == [1]
    sh("perfstream-remove --label commit=a")
    assert "the checkout is of" in sh(HISTORY).err


def test_contradicting_labels_are_a_warning():
    record(of_pr(1, commit="a", commit_time="2026-05-02"))
    record(of_pr(2, commit="b", commit_time="2026-05-01"))
    assert warns(HISTORY, "dated before")


def test_absent_bots_are_warnings():
    on_main(10)
    on_main(10, host="retired", time="2001-01-01")
    record(of_pr(10, commit="one"))
    sh(JUDGE)
    on_main(10, host="arm")
    assert warns(CHECK, "host=arm measures main")
    record(of_pr(10, commit="one", host="arm"))
    sh(JUDGE)
    record(of_pr(10, commit="two"))
    assert warns(CHECK, "host=arm measured another push")
    assert sh(f"{HISTORY} --label host=mac").err == ""


def test_shard_that_never_came_is_a_warning():
    Path("suite.toml").write_text('runs = 1\nadapter = "csv-to-subunit"\n' + "".join(
        f"[[test]]\nname = '{name}'\ncommand = 'printf \"test,value\\n{name},10\\n\"'\n"
        for name in "ab"))
    run = "perfstream-run suite.toml {} | perfstream-label host=mac {} | perfstream-record --quiet"
    sh(run.format("", "commit=base branch=main"))
    sh(run.format("--shard 1/2", "commit=push pr=7"))
    assert warns(CHECK, "shard 2")
    sh(run.format("--shard 2/2", "commit=push pr=7"))
    sh(JUDGE)


def test_doubts_of_a_request_are_stored_until_a_check_replaces_them():
    on_main(10)
    Path("run").write_bytes(stream(of_pr(10, commit="c0", time="2026-05-01")))
    shown = f"{HISTORY} | perfstream-table --warn-status 3"
    sh("perfstream-record --quiet run")
    sh(shown)
    sh("perfstream-check run | perfstream-record --quiet")
    assert warns(HISTORY, "another run of commit 'c0' itself")
    record(result(10, commit="older", commit_depth=-1, branch="main"))
    sh("perfstream-check run | perfstream-record --quiet")
    assert len(results(sh(HISTORY).stream)) == 1
    sh(shown)
