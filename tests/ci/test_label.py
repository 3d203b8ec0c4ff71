"""perfstream-label. CI services are stood in for by their variables, on real checkouts."""

import json
import socket
from pathlib import Path

import pytest

from gating import check, runs, stream
from support import results, sh

AUTHOR = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in [
        ("NAME", "a"),
        ("EMAIL", "a@example.org"),
        ("DATE", "2026-05-10T10:30:00+02:00"),
    ]
}


def labels(command, given=None, **env):
    return results(sh(command, stream(runs("t", 1, **(given or {}))), env=env).stream)[0]["labels"]


@pytest.fixture
def commits():
    """main is fork, base; topic is fork, head; and each has been merged into the other on trial."""
    out = sh(
        """git init -q -b main upstream; cd upstream; echo 1 > f; git add f
        git commit -qm fork; git branch fork
        git checkout -qb topic; git commit -q --allow-empty -m head
        git checkout -q main; git commit -q --allow-empty -m base
        git checkout -qb forge; git merge -q --no-edit topic
        git checkout -qb jenkins topic; git merge -q --no-edit main
        git checkout -q main; git rev-parse fork main topic forge jenkins""",
        env=AUTHOR,
    ).out
    return dict(zip(["fork", "base", "head", "forge", "jenkins"], out.split()))


def in_clone(branch, options="", **env):
    return labels(
        f"git clone -q {options} -b {branch} file://$PWD/upstream work;"
        "cd work; perfstream-label --git",
        **env,
    )


def expected_request(commits, tested, base):
    return ["7", commits[tested], commits["head"], commits[base], "main", "topic"]


def request_of(found):
    return [found.get(key) for key in ("pr", "commit", "pr_head", "pr_base", "pr_target", "branch")]


def test_labels_are_set_replaced_and_removed():
    found = labels(
        "perfstream-label a=2 b= url=http://x/?q=1 time=2026-05-10T10:30+02:00",
        {"a": "1", "b": "1"},
    )
    assert found == {"a": "2", "url": "http://x/?q=1", "time": "2026-05-10T08:30:00Z"}
    assert "write 'a_b' for 'a.b'" in sh("perfstream-label a.b=1", status=2).err


def test_every_run_of_a_merged_result_is_labelled():
    data = sh(
        "perfstream-aggregate | perfstream-label runner=r k=v", stream(runs("t", 1, 2))
    ).stream
    assert [result["labels"] for result in results(data)] == [{"k": "v", "runner": "r"}] * 2


def test_a_plain_checkout(commits):
    found = labels(
        "cd upstream; git remote add origin https://me:secret@example.org/o/n.git; echo 2 > f;"
        "perfstream-label --git",
        {"time": "2026-01-01T00:00:00Z"},
    )
    assert found == {
        "commit": commits["base"],
        "commit_time": "2026-05-10T08:30:00Z",
        "commit_depth": "2",
        "branch": "main",
        "dirty": "true",
        "repository": "https://example.org/o/n",
        "time": "2026-01-01T00:00:00Z",
    }


def test_no_checkout_is_an_error():
    assert (
        "--git finds no commit" in sh("perfstream-label --git", stream(runs("t", 1)), status=2).err
    )


def test_github_takes_the_base_from_the_trial_merge_even_in_a_shallow_clone(commits):
    Path("event").write_text(
        json.dumps(
            {
                "pull_request": {
                    "number": 7,
                    "head": {"sha": commits["head"]},
                    "base": {"sha": commits["fork"]},
                }
            }
        )
    )
    found = in_clone(
        "forge",
        "--depth 1",
        GITHUB_ACTIONS="true",
        GITHUB_SHA=commits["forge"],
        GITHUB_REF="refs/pull/7/merge",
        GITHUB_HEAD_REF="topic",
        GITHUB_BASE_REF="main",
        GITHUB_EVENT_PATH=str(Path("event").resolve()),
    )
    assert request_of(found) == expected_request(commits, "forge", "base")
    assert "commit_depth" not in found


@pytest.mark.parametrize(
    "branch, tested, base",
    [("jenkins", "jenkins", "base"), ("forge", "forge", "base"), ("topic", "head", "fork")],
)
def test_jenkins(commits, branch, tested, base):
    found = in_clone(
        branch,
        JENKINS_URL="http://ci",
        BRANCH_NAME="PR-7",
        CHANGE_ID="7",
        CHANGE_TARGET="main",
        CHANGE_BRANCH="topic",
    )
    assert request_of(found) == expected_request(commits, tested, base)


def test_jenkins_without_a_checkout():
    found = labels(
        "perfstream-label --git --host",
        JENKINS_URL="http://ci",
        GIT_COMMIT="abc",
        GIT_BRANCH="origin/release/2",
        NODE_NAME="n4",
    )
    assert (found["commit"], found["branch"], found["host"]) == (
        "abc",
        "release/2",
        "n4",
    ) and "time" in found


@pytest.mark.parametrize(
    "branch, tested, base", [("forge", "forge", "base"), ("topic", "head", "fork")]
)
def test_gitlab(commits, branch, tested, base):
    request = {
        "IID": "7",
        "SOURCE_BRANCH_NAME": "topic",
        "TARGET_BRANCH_NAME": "main",
        "DIFF_BASE_SHA": commits["fork"],
        "SOURCE_BRANCH_SHA": commits["head"] if branch == "forge" else "",
    }
    found = in_clone(
        branch,
        "--depth 1",
        GITLAB_CI="true",
        **{f"CI_MERGE_REQUEST_{key}": value for key, value in request.items()},
    )
    assert request_of(found) == expected_request(commits, tested, base)


def test_buildbot(commits):
    found = in_clone("forge", BUILDBOT_BRANCH="refs/pull/7/merge", BUILDBOT_BASENAME="main")
    assert request_of(found)[:5] == expected_request(commits, "forge", "base")[:5]


def test_throw_away_runners_find_their_baseline():
    def on(name, value):
        env = {"GITHUB_ACTIONS": "true", "RUNNER_ENVIRONMENT": "github-hosted", "RUNNER_NAME": name}
        return sh("perfstream-label --host", stream(runs("t", value)), env=env).stream

    assert (
        check(on("runner 1", 100), on("runner 2", 150), status=1).by_test["t"]["runner"]
        == "runner 2"
    )


def test_a_machine_is_known_by_stable_facts():
    first, second = labels("perfstream-label --host"), labels("perfstream-label --host")
    assert socket.gethostname() in (first["host"], first.get("runner"))
    assert {**first, "time": ""} == {**second, "time": ""} and {"cores", "memory", "arch"} < set(
        first
    )
