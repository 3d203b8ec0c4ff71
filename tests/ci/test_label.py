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
        "commit_subject": "base",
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


def github(commits, name, event):
    """A job that GitHub runs on main."""
    Path("event").write_text(json.dumps(event))
    return {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": name, "GITHUB_SHA": commits["base"],
            "GITHUB_REF": "refs/heads/main", "GITHUB_REPOSITORY": "acme/app",
            "GITHUB_EVENT_PATH": str(Path("event").resolve())}


def detached_at(commit, given=None, **env):
    """The labels in a checkout that has no reference but origin/main."""
    return labels(f"""git init -q work; cd work
        git fetch -q ../upstream main:refs/remotes/origin/main {commit}
        git checkout -q --detach {commit}; perfstream-label --git""", given, **env)


def event_of(name, commits):
    request = {"number": 7, "head": {"sha": commits["head"], "ref": "topic"},
               "base": {"sha": commits["fork"], "ref": "main"}}
    return {
        "issue_comment": {"issue": {"number": 7, "pull_request": {"url": "u"}}},
        "pull_request_target": {"pull_request": request},
        "workflow_run": {"workflow_run": {"event": "pull_request", "head_sha": commits["head"],
                                          "head_branch": "topic", "pull_requests": [request]}},
    }[name]


RUN_ON_MAIN = ["issue_comment", "pull_request_target", "workflow_run"]


@pytest.mark.parametrize("name", RUN_ON_MAIN)
def test_a_request_that_a_workflow_on_main_checks_out_is_not_mains(commits, name):
    found = detached_at(commits["head"], **github(commits, name, event_of(name, commits)))
    assert request_of(found)[:3] == ["7", commits["head"], commits["head"]]
    assert found.get("branch") != "main"


@pytest.mark.parametrize("name", RUN_ON_MAIN)
def test_a_workflow_that_stays_on_main_does_not_pass_for_the_request(commits, name):
    done = sh("cd upstream; perfstream-label --git", stream(runs("t", 1)),
              env=github(commits, name, event_of(name, commits)))
    assert request_of(results(done.stream)[0]["labels"]) == [
        None, commits["base"], None, None, None, "main"]
    assert "for pull request 7, but it has checked out 'main'" in done.err


def test_githubs_own_merge_is_known_by_its_message(commits):
    merge = sh("cd upstream; git checkout -qb trial main; git merge -q topic -m "
               f"'Merge {commits['head']} into {commits['base']}'; git rev-parse HEAD",
               env=AUTHOR).out.strip()
    job = github(commits, "issue_comment", event_of("issue_comment", commits))
    assert request_of(detached_at(merge, **job))[:4] == [
        "7", merge, commits["head"], commits["base"]]


@pytest.mark.parametrize("tested, branch", [("head", None), ("fork", "main"), ("base", "main")])
@pytest.mark.parametrize("commit, job", [
    ("GITHUB_SHA", {"GITHUB_ACTIONS": "true", "GITHUB_REF": "refs/heads/main"}),
    ("CI_COMMIT_SHA", {"GITLAB_CI": "true", "CI_COMMIT_BRANCH": "main"}),
    ("GIT_COMMIT", {"GIT_BRANCH": "origin/main"}),
    ("BUILDBOT_REVISION", {"BUILDBOT_BRANCH": "main"})])
def test_the_jobs_branch_is_given_only_to_its_own_commits(commits, commit, job, tested, branch):
    assert detached_at(commits[tested], **job, **{commit: commits["base"]}).get("branch") == branch


@pytest.mark.parametrize("fetched", [True, False])
def test_a_merge_that_the_author_pushed_is_the_head(commits, fetched):
    merge = sh("cd upstream; git checkout -q topic; git merge -q --no-edit main -m "
               f"\"{'Catch up' if fetched else 'Merge main into topic'}\"; git rev-parse HEAD",
               env=AUTHOR).out.strip()
    job = {"CHANGE_ID": "7", "CHANGE_TARGET": "main", "CHANGE_BRANCH": "topic", "GIT_COMMIT": merge}
    found = in_clone("topic", **job) if fetched else detached_at(merge, **job)
    assert request_of(found)[:4] == ["7", merge, merge, commits["base"]]


def test_a_merge_on_the_target_is_not_the_requests(commits):
    sh("cd upstream; git merge -q --ff-only forge")
    event = {"pull_request": {"number": 8, "head": {"sha": "1" * 40}}}
    job = {**github(commits, "pull_request", event), "GITHUB_SHA": "2" * 40,
           "GITHUB_REF": "refs/pull/8/merge", "GITHUB_BASE_REF": "main"}
    assert request_of(detached_at(commits["forge"], **job)) == [
        None, commits["forge"], None, None, None, "main"]


def test_a_back_fill_keeps_its_commits_and_gains_what_is_true_of_them(commits):
    named = [commits["fork"][:9], commits["head"], "elsewhere", commits["base"][:9]]
    table = "test,value,commit\n" + "".join(f"t,1,{commit}\n" for commit in named)
    done = sh("cd upstream; echo 2 > f; csv-to-subunit | perfstream-label --git", table)
    assert [[result["labels"].get(key) for key in ("commit", "commit_depth", "branch", "dirty")]
            for result in results(done.stream)] == [
        [named[0], "1", "main", None], [named[1], "2", None, None], [named[2], None, None, None],
        [commits["base"], "2", "main", "true"]]
    assert done.err.count("keep it") == 1


def test_both_sides_of_a_request_keep_their_commits(commits):
    table = f"test,value,commit\nt,1,{commits['base']}\nt,1,{commits['head']}\n"
    sh("git clone -q -b forge upstream work")
    done = sh("cd work; csv-to-subunit | perfstream-label --git",
              table, env={"CHANGE_ID": "7", "CHANGE_TARGET": "main", "CHANGE_BRANCH": "topic"})
    assert [request_of(result["labels"]) for result in results(done.stream)] == [
        [None, commits["base"], None, None, None, "main"],
        expected_request(commits, "head", "base")]


def test_the_checkout_corrects_a_commit_that_was_only_copied_from_the_job(commits):
    job = github(commits, "workflow_dispatch", {})
    found = detached_at(commits["head"], {"commit": commits["base"], "branch": "main"}, **job)
    assert (found["commit"], found.get("branch")) == (commits["head"], None)


def test_a_commit_given_by_name_has_its_own_depth(commits):
    found = labels(f"cd upstream; perfstream-label --git commit={commits['fork']}")
    assert (found["commit"], found["commit_depth"]) == (commits["fork"], "1")


@pytest.mark.parametrize("given", ["time=28/04/2026", "commit_time=46152"])
def test_a_date_that_is_not_understood_is_refused(given):
    done = sh(f"perfstream-label {given}", stream(runs("t", 1)), status=2)
    assert given.split("=")[1] in done.err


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
