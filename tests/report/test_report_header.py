"""<perfstream/report.h>, through reporter.cpp."""

import json
import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from support import ROOT, need, results, rows, sh

SOURCE = Path(__file__).with_name("reporter.cpp")
STRICT = "-std=c++11 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -fno-exceptions"
EACH_FORM = [("one", "time", "s", "lower", [0.1]),
             ("many", "time", "s", "lower", [1.5, 1 / 3, 2e-9]),
             ("one", "speed", "MB/s", "higher", [812]),
             ('a "<b>" & \\ \n µ ÿ', "quality", "dB", "higher", [41.5, 42.5])]


@pytest.fixture(scope="module")
def reporter(tmp_path_factory):
    program = tmp_path_factory.mktemp("report") / "reporter"
    sh(f"g++ {STRICT} {SOURCE} -o {program} -pthread")
    return lambda target, use="", **env: sh(
        f"{program} {use}",
        env={"PERFSTREAM_REPORT": target, "PROGRAM": program, "LC_ALL": "C", **env})


def figures(stream):
    return [(result["test"], metric["name"], metric["unit"], metric["better"], metric["samples"])
            for result in results(stream) for metric in result.get("metrics", [])]


def read(text):
    return figures(sh("json-to-subunit", text).stream)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            listener.posts.append((self.path, self.headers, body))
            self.send_response(listener.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.posts, listener.status = [], 200
        listener.url = f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=(0.05,), daemon=True).start()
        yield listener
        listener.shutdown()


def test_it_does_nothing_unless_asked(reporter):
    done = reporter("")
    assert (done.out, done.err, os.listdir()) == ("", "", [])


def test_a_process_is_one_run(reporter):
    out = reporter("stdout").out
    assert read(out) == EACH_FORM
    both = [json.loads(line) for line in (out + reporter("stdout").out).splitlines()]
    assert [result["ordinal"] for result in both] == [0, 1, 2, 3] * 2
    assert len({result["run"] for result in both}) == 2
    assert both[0]["labels"].keys() >= {"host", "time"}


def test_the_locale_has_no_effect(reporter):
    need("localedef", "/usr/share/i18n/locales/de_DE")
    sh("localedef -i de_DE -f ISO-8859-1 ./de_DE")
    assert read(reporter("stdout", "comma", LOCPATH=os.getcwd(), LC_ALL="de_DE").out) == EACH_FORM


def test_what_is_no_measurement_never_passes(reporter):
    done = reporter("stdout", "oddities")
    assert done.err.count("cannot report") == 2
    assert [json.loads(line)["status"] for line in done.out.splitlines()] == ["success", "fail"]
    assert rows(sh("json-to-subunit", done.out.splitlines()[0]).stream)[0]["median"] in ("nan", "")


def test_threads_and_processes_share_a_file(reporter):
    reporter("file:out.json", "threads & $PROGRAM threads & $PROGRAM threads; wait")
    lines = [json.loads(line) for line in Path("out.json").read_text().splitlines()]
    assert len({(line["run"], line["ordinal"]) for line in lines}) == len(lines) == 240


def test_the_timer_gives_seconds_per_call(reporter):
    [(*_, seconds)] = read(reporter("stdout", "timer").out)
    assert len(seconds) == 3 and 0.002 <= min(seconds) < 1


def test_ctest_keeps_unit_direction_and_samples(reporter):
    program = reporter("", '; echo "$PROGRAM"').out.strip()
    Path("CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\n"
                                      f"include(CTest)\nadd_test(NAME t COMMAND {program})\n")
    stream = sh("cmake -B b >&2; PERFSTREAM_REPORT=ctest ctest --test-dir b -T Test >&2;"
                "ctest-to-subunit b/Testing", env={"LC_ALL": "C"}).stream
    assert sorted(figure for figure in figures(stream) if figure[0] != "t") == sorted(EACH_FORM)


def test_posting(reporter, server):
    done = reporter(server.url + "/", PERFSTREAM_TOKEN="sesame")
    assert (done.out, done.err) == ("", "")
    assert {(path, headers["Authorization"], headers["Content-Type"]) for path, headers,
            _ in server.posts} == {
        ("/api/results", "Bearer sesame", "application/json")}
    assert read(b"".join(body for *_, body in server.posts)) == EACH_FORM


def test_a_refusal_keeps_the_token_secret_and_the_results_in_the_log(reporter, server):
    server.status = 401
    done = reporter(server.url, PERFSTREAM_TOKEN="sesame")
    assert "answered 401" in done.err and "sesame" not in done.err
    assert read(done.err) == EACH_FORM


def test_a_token_cannot_add_a_header(reporter, server):
    assert "cannot be sent" in reporter(server.url, PERFSTREAM_TOKEN="a\r\nX: b").err
    assert not server.posts


@pytest.mark.parametrize("listens, message", [(False, "refused"), (True, "timed out")])
def test_a_dead_server_is_tried_once(reporter, listens, message):
    with socket.create_server(("127.0.0.1", 0)) if listens else socket.socket() as dead:
        if not listens:
            dead.bind(("127.0.0.1", 0))
        done = reporter(f"http://127.0.0.1:{dead.getsockname()[1]}")
    assert (done.err.count(message), done.err.count("failed a moment ago")) == (1, 3)


@pytest.mark.parametrize("target, message", [
    ("1", "should be file:PATH"), ("https://127.0.0.1", "should be file:PATH"),
    ("http://", "should look like"), ("http://127.0.0.1:99999", "should look like"),
    ("http://me:sesame@127.0.0.1", "should look like"), ("file:no/such", "No such file"),
    ("file:/dev/full", "No space"), ("file:fifo", "No such device")])
def test_trouble_is_only_a_warning(reporter, target, message):
    os.mkfifo("fifo")
    done = reporter(target)
    assert message in done.err and "sesame" not in done.err


def test_signals_from_a_failed_write_do_not_kill(reporter):
    program = reporter("", '; echo "$PROGRAM"').out.strip()
    closed, pipe = os.pipe()
    os.close(closed)
    subprocess.run([program], stdout=pipe, env={"PERFSTREAM_REPORT": "stdout"}, check=True)
    os.close(pipe)
    assert "too large" in reporter("", "; ulimit -f 0; PERFSTREAM_REPORT=file:out $PROGRAM").err


@pytest.mark.parametrize("env, expected", [
    ({"PERFSTREAM_LABELS": "llvm=20,cpu=Apple M1, 8 cores host=mac-1"},
     {"llvm": "20", "cpu": "Apple M1, 8 cores", "host": "mac-1"}),
    ({"GITHUB_ACTIONS": "true", "GITHUB_SHA": "m", "GITHUB_REF": "refs/pull/7/merge",
      "RUNNER_NAME": "r 12",
      "GITHUB_HEAD_REF": "fix", "GITHUB_BASE_REF": "main", "GITHUB_EVENT_PATH": "event.json"},
     {"commit": "m", "branch": "fix", "pr": "7", "pr_head": "h", "pr_base": "b",
      "pr_target": "main",
      "runner": "r 12"}),
    ({"GITHUB_ACTIONS": "true", "GITHUB_REF": "refs/heads/main", "RUNNER_NAME": "mac-1",
      "RUNNER_ENVIRONMENT": "self-hosted"}, {"branch": "main", "pr": None, "host": "mac-1"}),
    ({"GITLAB_CI": "true", "CI_COMMIT_SHA": "h", "CI_MERGE_REQUEST_IID": "3",
      "CI_MERGE_REQUEST_DIFF_BASE_SHA": "b", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"},
     {"commit": "h", "pr": "3", "pr_head": "h", "pr_base": "b", "pr_target": "main"}),
    ({"GIT_COMMIT": "c", "GIT_BRANCH": "origin/release/1", "NODE_NAME": "n4"},
     {"commit": "c", "branch": "release/1", "host": "n4"}),
    ({"BUILDBOT_GOT_REVISION": "h", "BUILDBOT_BRANCH": "refs/pull/9/head",
      "BUILDBOT_BASENAME": "main",
      "BUILDBOT_WORKERNAME": "arm-1"},
     {"pr": "9", "pr_head": "h", "pr_target": "main", "branch": None, "host": "arm-1"})])
def test_labels(reporter, env, expected):
    Path("event.json").write_text(json.dumps({"sha": "x", "pull_request": {
        "body": '"head": {"sha": "x"} \\', "labels": [{"head": {"sha": "x"}}],
        "base": {"repo": {"sha": "x"}, "sha": "b"}, "head": {"n": 1, "sha": "h"}}}))
    labels = json.loads(reporter("stdout", **env).out.splitlines()[0])["labels"]
    assert {key: labels.get(key) for key in expected} == expected


def on_github(name, event, ref="refs/heads/main", **more):
    return {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": name, "GITHUB_SHA": "s",
            "GITHUB_REF": ref, "GITHUB_REPOSITORY": "acme/app", "GITHUB_RUN_ID": "5",
            "GITHUB_EVENT_PATH": "event.json", "EVENT": event and json.dumps(event), **more}


def workflow_run(cause, requests, source="acme/app", branch="fix"):
    return on_github("workflow_run", {"workflow_run": {
        "event": cause, "head_sha": "h", "head_branch": branch, "pull_requests": requests,
        "head_repository": {"full_name": source}}})


REQUEST = {"number": 7, "head": {"sha": "h", "ref": "fix"}, "base": {"sha": "b", "ref": "main"}}
REFS = {"GITHUB_HEAD_REF": "fix", "GITHUB_BASE_REF": "main"}
JENKINS = {"JENKINS_URL": "http://ci", "GIT_COMMIT": "s", "GIT_BRANCH": "origin/main",
           "GIT_URL": "https://me:secret@example.org/Acme/app.git", "BUILD_URL": "http://ci/1"}
GITLAB = {"GITLAB_CI": "true", "CI_COMMIT_SHA": "s", "CI_PROJECT_URL": "https://example.org/a/b"}
GERRIT = {"GERRIT_CHANGE_NUMBER": "7", "GERRIT_PATCHSET_REVISION": "h", "GERRIT_BRANCH": "main"}


@pytest.mark.parametrize("env, expected", [  # commit, branch, pr, pr_head, pr_base, pr_target
    (on_github("push", {"ref": "refs/heads/main", "commits": [{"id": "s"}]}), "s main - - - -"),
    (on_github("push", "", "refs/tags/v1"), "s - - - - -"),
    (on_github("pull_request", {"pull_request": REQUEST}, "refs/pull/7/merge", **REFS),
     "s fix 7 h b main"),
    (on_github("pull_request", "", "refs/pull/7/head", **REFS), "s fix 7 s - main"),
    (on_github("pull_request_review", {"pull_request": REQUEST}, "refs/pull/7/merge"),
     "s fix 7 h b main"),
    (on_github("pull_request_target", {"pull_request": {**REQUEST, "merged": False}}, **REFS),
     "h fix 7 h b main"),
    (on_github("pull_request", {"pull_request": {**REQUEST, "merged": True}}, **REFS),
     "s main - - - -"),
    (on_github("issue_comment", {"issue": {"number": 7, "pull_request": {"url": "u"}}}),
     "- - 7 - - -"),
    (on_github("issue_comment", {"issue": {"number": 7, "body": '"pull_request": {"a": 1}'}}),
     "s main - - - -"),
    (on_github("issue_comment", {"issue": {"number": 7, "pull_request": {}}}), "- - 7 - - -"),
    (on_github("issue_comment", {"issue": {"number": 7, "pull_request": None}}), "s main - - - -"),
    (on_github("issue_comment", ""), "- - - - - -"),
    (workflow_run("pull_request", [{**REQUEST, "head": {"sha": "newer"}}]), "h fix 7 h b main"),
    (workflow_run("pull_request", [REQUEST, {**REQUEST, "number": 8}]), "h fix - - - -"),
    (workflow_run("pull_request", [], "fork/app", "main"), "h fork:main - - - -"),
    (workflow_run("push", [REQUEST], branch="main"), "h main - - - -"),
    ({**GITLAB, "CI_COMMIT_REF_NAME": "main"}, "s main - - - -"),
    ({**GITLAB, "CI_COMMIT_REF_NAME": "v1", "CI_COMMIT_TAG": "v1"}, "s - - - - -"),
    ({**GITLAB, "CI_COMMIT_REF_NAME": "refs/merge-requests/7/head"}, "s - 7 s - -"),
    ({**GITLAB, "CI_MERGE_REQUEST_IID": "7", "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "h",
      "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "b", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "fix",
      "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}, "s fix 7 h b main"),
    (JENKINS, "s main - - - -"),
    ({**JENKINS, "GIT_URL": "git@example.org:Acme/app.git", "CHANGE_ID": "7",
      "CHANGE_BRANCH": "fix", "CHANGE_TARGET": "main"}, "s fix 7 - - main"),
    ({**JENKINS, "ghprbPullId": "7", "ghprbActualCommit": "h", "ghprbSourceBranch": "fix",
      "ghprbTargetBranch": "main"}, "s fix 7 h - main"),
    ({**JENKINS, "gitlabMergeRequestIid": "7", "gitlabMergeRequestLastCommit": "h",
      "gitlabSourceBranch": "fix", "gitlabTargetBranch": "main"}, "s fix 7 h - main"),
    ({**JENKINS, **GERRIT}, "s - 7 h - main"),
    ({**JENKINS, **GERRIT, "GERRIT_EVENT_TYPE": "change-merged"}, "s main - - - -"),
    ({"BUILDBOT_REVISION": "s", "BUILDBOT_BRANCH": "main", "BUILDBOT_REPOSITORY": "/srv/app"},
     "s main - - - -"),
    ({"BUILDBOT_GOT_REVISION": "s", "BUILDBOT_BRANCH": "refs/pull/7/merge",
      "BUILDBOT_BASENAME": "main", "BUILDBOT_REPOSITORY": "ssh://git@example.org:22/a/b.git"},
     "s - 7 - - main")])
def test_it_reads_a_job_as_perfstream_label_does(reporter, env, expected):
    if env.get("EVENT"):
        Path("event.json").write_text(env["EVENT"])
    own = json.loads(reporter("stdout", **env).out.splitlines()[0])["labels"]
    labelled = sh("csv-to-subunit | perfstream-label --git", "test,value\nt,1\n", env=env)
    theirs = results(labelled.stream)[0]["labels"]
    code = ["commit", "branch", "pr", "pr_head", "pr_base", "pr_target"]
    assert [own.get(key, "-") for key in code] == expected.split()
    for key in [*code, "repository", "build_url"]:
        assert own.get(key) == theirs.get(key), key
    assert "secret" not in str(own)


@pytest.mark.parametrize("pod", ["", "10.0.0.1"])
@pytest.mark.parametrize("job", [
    {},
    {"GITHUB_ACTIONS": "true", "RUNNER_NAME": "r 12"},
    {"GITHUB_ACTIONS": "true", "RUNNER_NAME": "mac-1", "RUNNER_ENVIRONMENT": "self-hosted"},
    {"GITLAB_CI": "true"},
    {"GITLAB_CI": "true", "CI_SHARED_ENVIRONMENT": "true"},
    {"JENKINS_URL": "http://ci", "NODE_NAME": "n4"},
    {"JENKINS_URL": "http://ci", "NODE_NAME": "0123456789ab"},
    {"BUILDBOT_WORKERNAME": "arm-1"}])
def test_it_names_a_machine_as_perfstream_label_does(reporter, job, pod):
    env = {**job, "KUBERNETES_SERVICE_HOST": pod}
    own = json.loads(reporter("stdout", **env).out.splitlines()[0])["labels"]
    labelled = sh("csv-to-subunit | perfstream-label --host", "test,value\nt,1\n", env=env)
    theirs = results(labelled.stream)[0]["labels"]
    assert (own["host"], own.get("runner")) == (theirs["host"], theirs.get("runner"))


def test_clang_two_sources_and_another_variable():
    need("clang++")
    Path("other.cpp").write_text("#include <perfstream/report.h>\n")
    sh(f"""clang++ {STRICT} '-DPERFSTREAM_REPORT_VARIABLE="HL_PERF"' \
           -I{ROOT}/libperfstream/include {SOURCE} other.cpp -pthread""")
    assert not sh("PERFSTREAM_REPORT=stdout LC_ALL=C ./a.out").out
    assert read(sh("HL_PERF=stdout LC_ALL=C ./a.out").out) == EACH_FORM


@pytest.mark.parametrize("options", ["-o reporter.exe", "-include windows.h -fsyntax-only"])
def test_mingw_builds_it_without_a_library(options):
    need("x86_64-w64-mingw32-g++-posix")
    sh(f"x86_64-w64-mingw32-g++-posix {STRICT} {SOURCE} {options}")
