"""The jobs of examples/ci, on a real repository whose benchmark prints what its commit says."""

import os
import re
import shutil
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from standin import TOKEN, running
from support import ROOT, need, sh

JOBS = ROOT / "examples/ci"


def commit(branch, milliseconds, then="true"):
    Path("app/benchmark").write_text(
        '#!/bin/sh\necho \'{"test": "blur", "metrics": [{"name": "time", "unit": "ms", '
        f'"samples": [{milliseconds}]}}]}}\'\n{then}\n')
    sh(f"cd app; chmod +x benchmark; git checkout -qB {branch}; git add -A;"
       "git -c user.name=test -c user.email=test@example.org commit --allow-empty -qm change")


@pytest.fixture(autouse=True)
def repository(scratch_directory, tmp_path, monkeypatch):
    monkeypatch.setenv("PERFSTREAM_DB", str(tmp_path / "history.db"))
    monkeypatch.setenv("DEVICE", "linux")
    shutil.copytree(JOBS / "perf", "app/perf")
    Path("app/.gitignore").write_text("perf-results\n*.results\n")
    sh("git init -qb main app")
    commit("main", 100)


@pytest.mark.parametrize("milliseconds, then, status, failures", [
    (100, "true", 0, 0), (103, "true", 3, 0), (150, "true", 1, 1), (100, "exit 1", 2, 0)])
def test_gate(milliseconds, then, status, failures):
    sh("cd app; perf/record.sh")
    commit("change", milliseconds, then)
    assert "blur" in sh("cd app; perf/gate.sh", status=status).out
    assert len(ElementTree.parse("app/perf-results/junit.xml").findall(".//failure")) == failures
    assert "blur" in Path("app/perf-results/report/index.html").read_text()


@pytest.mark.parametrize("values, measurements, status", [
    ("100", 1, 0), ("110 96", 2, 0), ("110", 2, 1)])
def test_gate_measures_again_while_it_is_unsure(values, measurements, status):
    """With one value for each commit, as on a shared runner."""
    def measure(script):
        Path("app/perf/measure.sh").write_text(
            f"#!/bin/sh\necho >> ../count\n{script}\n"
            "printf 'test,value\\nblur,%s\\n' $1 | csv-to-subunit | perfstream-label --git\n")

    for value in 100, 103, 97, 101, 106, 96, 102, 99, 104, 98, 95, 100:
        measure(f"set -- {value}")
        commit("main", 0)
        sh("cd app; perf/measure.sh | perfstream-record --quiet")
    Path("count").unlink()
    measure(f"set -- {values}; if [ $# = 2 ] && [ $(wc -l < ../count) -gt 1 ]; then shift; fi")
    commit("change", 0)
    done = sh("cd app; perf/gate.sh", status=status)
    assert measurements <= len(Path("count").read_text()) <= (3 if measurements > 1 else 1)
    assert ("Measuring again (1 of 2)" in done.err) == (measurements > 1)


def test_gate_reads_the_policy_of_the_change_and_fails_without_history():
    sh("cd app; perf/gate.sh", status=2)
    sh("cd app; perf/record.sh")
    Path("app/perf/policy.toml").write_text("warn = 60\nfail = 70\n")
    commit("change", 150)
    sh("cd app; perf/gate.sh")


def test_record_draws_the_history_and_stores_no_run_that_broke_off():
    for milliseconds in 101, 102, 103:
        commit("main", milliseconds)
        sh("cd app; perf/record.sh")
    assert "Performance history" in Path("app/perf-results/report/index.html").read_text()
    commit("main", 104, "exit 1")
    sh("cd app; perf/record.sh", status=1)
    assert sh("perfstream-query --format csv 'SELECT count(*) FROM results'").out.split()[1] == "15"


def github_commands(job):
    steps = yaml.safe_load((JOBS / "github-actions.yml").read_text())["jobs"][job]["steps"]
    return [step["run"] for step in steps if "perf/" in step.get("run", "")]


def gitlab_commands(*jobs):
    pipeline = yaml.safe_load((JOBS / "gitlab-ci.yml").read_text())
    return [line for job in jobs for line in pipeline[f"performance-{job}"]["script"]]


@pytest.mark.parametrize("kind", ["github", "gitlab"])
def test_the_commands_of_a_workflow_end_in_one_comment_on_all_bots(kind):
    record, measure, comment = (
        github_commands("measure") + github_commands("comment") if kind == "github"
        else gitlab_commands("record", "measure", "comment"))
    for bot in "linux", "macos", "windows":
        sh(f"cd app; {record}", env={"DEVICE": bot})
    commit("change", 150)
    with running(kind) as forge:
        job = {
            "github": {"GITHUB_ACTIONS": "true", "GITHUB_API_URL": forge.url, "GITHUB_TOKEN": TOKEN,
                       "GITHUB_REPOSITORY": "acme/app", "GITHUB_REF": "refs/pull/7/merge",
                       "GITHUB_EVENT_NAME": "pull_request", "GITHUB_BASE_REF": "main"},
            "gitlab": {"GITLAB_CI": "true", "CI_API_V4_URL": forge.url, "GITLAB_TOKEN": TOKEN,
                       "CI_MERGE_REQUEST_PROJECT_ID": "55", "CI_MERGE_REQUEST_IID": "7",
                       "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}}[kind]
        for bot in "linux", "macos":
            sh(f"cd app; {measure}", env={**job, "DEVICE": bot})
        sh(f"cd app; {comment}", status=1, env=job)
    (body,) = forge.bodies()
    assert re.findall("#### ❌ (.*)", body) == ["linux", "macos"] and "no failure: windows" in body


@pytest.mark.parametrize("name, script", [("gate", "gate.sh"), ("daily", "record.sh")])
def test_the_shell_of_a_jenkinsfile_leaves_what_it_archives(name, script):
    sh("cd app; perf/record.sh")
    commit("change", 100)
    text = (JOBS / f"Jenkinsfile.{name}").read_text()
    commands = re.findall(r"\bsh(?: |\(script: )'(.*?)'", text)
    assert commands[0] == f"perf/{script}"
    sh("\n".join(["cd app", *commands]))
    patterns = re.findall(r'(?:archiveArtifacts|junit) "(.*)"', text)
    assert patterns and all(list(Path("app").glob(pattern.replace("${DEVICE}", "linux")))
                            for pattern in patterns)


def test_a_request_that_is_not_merged_is_not_blamed_for_mains_later_gain():
    sh("cd app; perf/record.sh; git branch old")
    commit("main", 50)
    sh("cd app; perf/record.sh; git checkout -q old")
    commit("change", 100)
    job = {"GITLAB_CI": "true", "CI_COMMIT_BRANCH": "change", "CI_PROJECT_PATH": "acme/app"}
    script = "\n".join(["cd app", *gitlab_commands("measure", "comment")])
    assert "1 unchanged" in sh(script, env=job).out
    with running("gitlab") as forge:
        sh(script, env={**job, "CI_OPEN_MERGE_REQUESTS": "acme/app!7", "CI_PROJECT_ID": "55",
                        "CI_API_V4_URL": forge.url, "GITLAB_TOKEN": TOKEN})
    assert "1 unchanged" in forge.bodies()[0]


@pytest.mark.parametrize("milliseconds, then, status", [
    (100, "true", 0), (150, "true", 1), (100, "exit 1", 1)])
def test_the_hosted_jenkinsfile_needs_no_store(milliseconds, then, status):
    shutil.copy(JOBS / "hosted/compare.sh", "app/perf")
    Path("app/Makefile").write_text("all:\n")
    commit("main", 100)
    sh("git -C app update-ref refs/remotes/origin/main HEAD")
    commit("change", milliseconds, then)
    (command,) = re.findall(r"\bsh '(.*)'", (JOBS / "hosted/Jenkinsfile").read_text())
    sh(f"cd app; {command.replace('--build', '--runs 5 --no-explain --build')}", status=status,
       env={"CHANGE_ID": "7", "CHANGE_TARGET": "main", "XDG_CACHE_HOME": str(Path.cwd())})
    assert bool(ElementTree.parse("app/perf-results/junit.xml").findall(".//failure")) == status
    assert Path("app/perf-results/summary.md").read_text().startswith("❌" if status else "✅")
    assert not Path("history.db").exists()


@contextmanager
def daemon(*command):
    with open(f"{command[0]}.log", "w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        try:
            yield
        finally:
            os.killpg(process.pid, 9)
            process.wait()


def finished_build(number):
    """Waits for it, and gives its result and the summary of its last step."""
    for _ in range(600):
        with closing(sqlite3.connect("master/state.sqlite", timeout=60)) as db:
            found = db.execute(
                "SELECT builds.results, steps.state_string FROM builds JOIN steps ON buildid = "
                "builds.id WHERE builds.id = ? AND builds.results IS NOT NULL "
                "ORDER BY steps.number DESC", [number]).fetchone()
        if found and found[1] != "running":  # a summary is stored a moment after its build ends
            return ["success", "warnings", "failure", "skipped", "exception"][found[0]], found[1]
        time.sleep(0.5)
    pytest.fail("".join(log.read_text()[-3000:] for log in Path().rglob("*.log")))


def test_buildbot_records_main_and_gates_other_branches(tmp_path, monkeypatch):
    need("buildbot", "buildbot-worker")
    monkeypatch.setenv("PERF_REPOSITORY", str(tmp_path / "app"))
    monkeypatch.setenv("PERF_WORKER_PASSWORD", "password")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    Path("master").mkdir()
    # The example as it stands, but on loopback and with less patience.
    config = (JOBS / "master.cfg").read_text().replace("pollInterval=60", "pollInterval=1")
    Path("master/master.cfg").write_text(
        config + f"BuildmasterConfig['protocols']['pb']['port'] = 'tcp:{port}:interface=127.0.0.1'")
    sh("buildbot create-master -q master;"
       f"buildbot-worker create-worker -q --maxdelay 1 worker 127.0.0.1:{port} linux password")
    with daemon("buildbot", "start", "--nodaemon", "master"):
        with daemon("buildbot-worker", "start", "--nodaemon", "worker"):
            # The first poll only notes where the branches stand.
            for _ in range(600):
                with closing(sqlite3.connect("master/state.sqlite", timeout=60)) as db:
                    if db.execute("SELECT 1 FROM object_state WHERE name = 'lastRev'").fetchone():
                        break
                time.sleep(0.5)
            commit("main", 100.1)
            assert finished_build(1)[0] == "success"
            # Buildbot leaves origin/main where the first clone found it, so when main has become
            # faster, a branch must still be compared with that.
            for number, (branch, milliseconds, result) in enumerate(
                    [("change", 100, "success"), ("change", 103, "warnings"),
                     ("change", 150, "failure"), ("main", 50, "success"),
                     ("later", 90, "failure")], 2):
                if branch == "main":
                    sh("git -C app checkout -q main")
                commit(branch, milliseconds)
                outcome, summary = finished_build(number)
                assert outcome == result
                words = "1 failure" if result == "failure" else "passed"
                assert branch == "main" or words in summary
