"""perfstream-comment against stand-ins. Every case names one as the API, or is a dry run."""

import json
import time
from pathlib import Path

import pytest

from standin import ACTIONS, SOMEBODY, TOKEN, running
from streams import change
from support import sh

MARKER = "<!-- perfstream -->"
READ_ONLY = 403, {"message": "Resource not accessible by integration"}, {}


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    with running(request.param) as forge:
        yield forge


@pytest.fixture
def github():
    with running("github") as forge:
        yield forge


@pytest.fixture
def passing():
    return change({"blur": 10}, {"blur": 10})


@pytest.fixture
def failing():
    return change({"blur": 10}, {"blur": 15})


def post(forge, stream, options="", status=0, token=TOKEN, repo="acme/app", **env):
    done = sh(f"perfstream-comment --api-url {forge.url} --repo '{repo}' {options}", stream, status,
              {"GITLAB_TOKEN" if forge.gitlab else "GITHUB_TOKEN": token, **env})
    assert TOKEN not in done.out + done.err
    return done


def once(method, answer):
    answers = [answer]
    return lambda request: answers.pop() if answers and request.method == method else None


def test_posts_what_a_dry_run_prints(forge, failing):
    printed = post(forge, failing, "--dry-run", status=1).out
    assert not forge.requests
    assert post(forge, failing, status=1).out == ""
    assert forge.bodies() == [printed]


def test_one_comment_stands_whatever_the_verdict(forge, passing, failing):
    post(forge, passing)
    post(forge, failing, "--exit-zero")
    (body,) = forge.bodies()
    assert "FAIL" in body


def test_two_keys_keep_two_comments(forge, passing, failing):
    for key in "size", "size-->", "size":
        post(forge, passing, f"--key '{key}'")
    post(forge, failing, "--key 'size-->'", status=1)
    assert ["FAIL" in body for body in forge.bodies()] == [False, True]
    assert forge.bodies()[1].splitlines()[-1].count("--") == 2


def test_finds_its_comment_on_a_later_page(forge, passing, failing):
    for number in range(500):
        forge.add(f"remark {number}", SOMEBODY)
        if number == 250:
            post(forge, passing)
    post(forge, failing, status=1)
    assert len(forge.comments) == 501 and "FAIL" in forge.bodies()[251]


def test_leaves_alone_quotations_and_other_peoples_markers(forge, passing):
    forge.add(f"mine\n{MARKER}", SOMEBODY)
    forge.add(f"> PASS\n> {MARKER}", forge.user)
    before = forge.bodies()
    post(forge, passing)
    post(forge, passing)
    assert forge.bodies()[:-1] == before


def test_the_token_of_actions_knows_its_comment_without_knowing_itself(github, passing, failing):
    github.user = ACTIONS
    github.add(f"mine\n{MARKER}", SOMEBODY)
    github.add(f"saved from a browser\r\n{MARKER}\r\n", ACTIONS)
    post(github, failing, status=1)
    assert ["FAIL" in body for body in github.bodies()] == [False, True]


def test_posts_anew_if_its_comment_has_just_been_deleted(github, passing):
    post(github, passing)
    github.intercept = lambda request: request.method == "PATCH" and github.comments.clear()
    post(github, passing)
    assert len(github.comments) == 1


def test_sends_githubs_headers_and_outlives_their_version(github, passing):
    github.intercept = lambda request: (
        (410, {"message": "This API version is no longer supported"}, {})
        if request.headers["X-GitHub-Api-Version"] == "2022-11-28" else None)
    post(github, passing)
    assert github.methods() == ["GET", "GET", "POST"]
    assert github.requests[-1].headers["Accept"] == "application/vnd.github+json"


def test_enterprise_url(github, passing):
    github.prefix = "/api/v3"
    post(github, passing, GITLAB_TOKEN="other")
    assert len(github.comments) == 1


@pytest.mark.parametrize("status, headers", [
    (429, lambda: {"Retry-After": 1}),
    (403, lambda: {"Retry-After": 1}),
    (403, lambda: {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 1}),
])
def test_waits_out_a_rate_limit(github, passing, status, headers):
    github.intercept = once("POST", (status, {}, headers()))
    start = time.monotonic()
    assert "waiting 1 s" in post(github, passing).err
    assert time.monotonic() - start >= 1 and len(github.comments) == 1


@pytest.mark.parametrize("seconds, tries", [(3000, 1), (0, 4)])
def test_gives_up_on_a_long_or_endless_rate_limit(forge, passing, seconds, tries):
    forge.intercept = lambda request: (429, {}, {"Retry-After": seconds})
    done = post(forge, passing, status=2)
    assert f"rate limited for another {seconds} s" in done.err and "PASS" in done.out
    assert len(forge.requests) == tries


def test_a_post_whose_answer_was_lost_is_not_repeated(github, passing):
    def lose_answer(request):
        if request.method == "POST":
            github.answer(request)
            return 502, b"<html>Bad Gateway</html>", {}
    github.intercept = lose_answer
    post(github, passing)
    assert len(github.comments) == 1


@pytest.mark.parametrize("stream, status", [("passing", 0), ("failing", 1)])
def test_a_fork_without_a_write_token_keeps_its_verdict(github, request, stream, status):
    github.intercept = lambda request: READ_ONLY if request.method != "GET" else None
    Path("summary").write_text("earlier\n")
    done = post(github, request.getfixturevalue(stream), status=status,
                GITHUB_STEP_SUMMARY="summary")
    assert "not posted" in done.err and "fork" in done.err
    assert github.methods() == ["GET", "POST"]
    assert MARKER in done.out and Path("summary").read_text() == "earlier\n" + done.out


def test_no_token_is_an_error_except_in_a_fork(passing):
    with running("gitlab") as gitlab:
        assert "set GITLAB_TOKEN" in post(gitlab, passing, status=2, token="",
                                          GITHUB_TOKEN=TOKEN).err
        done = post(gitlab, passing, token="", GITLAB_CI="true", CI_MERGE_REQUEST_PROJECT_ID="55",
                    CI_MERGE_REQUEST_SOURCE_PROJECT_ID="56")
        assert "not posted" in done.err and MARKER in done.out and not gitlab.requests


@pytest.mark.parametrize("arguments, message", [
    ({"token": "stale"}, "status 401 (Bad credentials); GIT"),
    ({"token": "a\nX-Injected: 1"}, "holds a line break"),
    ({"repo": "acme/private"}, "status 404 (Not Found); check --api-url, --repo and --pr"),
    ({"repo": "acme/../app"}, "is not OWNER/NAME"),
    ({"options": "--pr 7/x"}, "the pull request '7/x' is not a number"),
])
def test_mistakes_are_explained_and_the_text_is_kept(forge, passing, arguments, message):
    done = post(forge, passing, status=2, **arguments)
    assert message in done.err and MARKER in done.out and not forge.comments


@pytest.mark.parametrize("answer, message", [
    ((200, b"<html>Sign in</html>", {}), "the answer is not JSON"),
    ((400, {"message": f"bad token {TOKEN}"}, {}), "bad token ***"),
    ((307, {}, {"Location": "/loop"}), "more than 5 redirects"),
])
def test_strange_answers_are_errors(github, passing, answer, message):
    github.intercept = lambda request: answer
    assert message in post(github, passing, status=2).err


def test_follows_a_renamed_repository(github, passing):
    def moved(request):
        if "/acme/old/" in request.path:
            location = request.path.replace("repos/acme/old", "repositories/55")
            return 301 if request.method == "GET" else 307, {}, {"Location": location}
    github.intercept = moved
    post(github, passing, repo="acme/old")
    assert MARKER in github.bodies()[0]


@pytest.mark.parametrize("status, header, form", [
    (307, "Location", "{}/x"), (200, "Link", '<{}/x>; rel="next"')])
def test_the_token_goes_to_no_other_origin(github, passing, status, header, form):
    with running("github") as other:
        github.intercept = lambda request: (status, [], {header: form.format(other.url)})
        assert "another site" in post(github, passing, status=2).err
        assert not other.requests


def test_a_password_in_the_url_is_not_printed(github, passing):
    github.site = github.site.replace("//", "//me:hunter2@")
    done = post(github, passing, status=2, repo="acme/private")
    assert "127.0.0.1" in done.err and "hunter2" not in done.err


ACTIONS_JOB = {"GITHUB_ACTIONS": "true", "GITHUB_API_URL": "https://git.example/api/v3",
               "GITHUB_REPOSITORY": "a/b", "GITHUB_EVENT_PATH": "event.json"}
IN_ACTIONS = "https://git.example/api/v3/repos/a/b/issues/{}/comments"


@pytest.mark.parametrize("env, event, url", [
    (ACTIONS_JOB, {"pull_request": {"number": 12, "head": {"repo": None}}}, IN_ACTIONS.format(12)),
    (ACTIONS_JOB, {"issue": {"number": 13, "pull_request": {}}}, IN_ACTIONS.format(13)),
    (ACTIONS_JOB, {"workflow_run": {"pull_requests": [{"number": 14}]}}, IN_ACTIONS.format(14)),
    ({**ACTIONS_JOB, "GITHUB_REF": "refs/pull/15/merge"}, {}, IN_ACTIONS.format(15)),
    (ACTIONS_JOB, {"issue": {"number": 16}}, IN_ACTIONS.format(7)),
    ({"GITLAB_CI": "true", "CI_API_V4_URL": "https://lab.example/api/v4", "CI_PROJECT_ID": "9",
      "CI_MERGE_REQUEST_PROJECT_ID": "55", "CI_MERGE_REQUEST_IID": "3"}, {},
     "https://lab.example/api/v4/projects/55/merge_requests/3/notes"),
    ({"CHANGE_ID": "4", "CHANGE_URL": "https://github.com/a/b/pull/4"}, {},
     "https://api.github.com/repos/a/b/issues/4/comments"),
    ({"CHANGE_ID": "4", "CHANGE_URL": "https://a.ghe.com/a/b/pull/4"}, {},
     "https://api.a.ghe.com/repos/a/b/issues/4/comments"),
    ({"CHANGE_ID": "4", "CHANGE_URL": "https://git.example/a/b/pull/4"}, {}, IN_ACTIONS.format(4)),
    ({"CHANGE_ID": "5", "CHANGE_URL": "https://lab.example/a/b/c/-/merge_requests/5"}, {},
     "https://lab.example/api/v4/projects/a%2Fb%2Fc/merge_requests/5/notes"),
])
def test_finds_its_place_from_the_ci(passing, env, event, url):
    Path("event.json").write_text(json.dumps(event))
    done = sh("perfstream-comment --dry-run", passing, env=env)
    assert done.err == f"perfstream-comment: would post to {url}\n"


@pytest.mark.parametrize("told", [False, True])
def test_from_jenkins_it_finds_a_gitlab_under_a_path(passing, told):
    with running("gitlab") as forge:
        forge.prefix = "/tools/gitlab/api/v4"
        forge.intercept = lambda request: (
            None if request.path.startswith(forge.prefix) else (404, "<h1>Not Found</h1>", {}))
        page = f"{forge.site}/tools/gitlab/acme/app/-/merge_requests/7"
        sh(f"perfstream-comment {'--api-url ' + forge.url if told else ''}", passing,
           env={"CHANGE_ID": "7", "CHANGE_URL": page, "GITLAB_TOKEN": TOKEN})
    assert len(forge.bodies()) == 1
    assert all(request.path.startswith(forge.prefix) for request in forge.requests
               if request.headers["Authorization"])
