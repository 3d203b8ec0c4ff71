"""The GitHub workflows on act, with Gitea for the API.

act would have to fetch the actions for caches and artifacts, so stand-ins copy the files.
"""

import json
import os
import shutil
import subprocess
import urllib.request
from pathlib import Path

import pytest

from daemons import AS_USER, daemon, free_port, open_folder
from harness_support import git
from serving import TOKEN, serving
from story import REQUESTS, tell
from support import BUILD, ROOT, need, sh

READ_ONLY = "read:issue,read:user"
STAND_INS = {
    "upload-artifact": 'cp "$FROM" "$SHELF/artifacts"',
    "download-artifact": 'cp "$SHELF"/artifacts/* .',
    "cache/save": 'cp -a "$FROM" "$SHELF/$KEY"',
    "cache/restore": 'if [ -d "$SHELF/$KEY" ]; then cp -a "$SHELF/$KEY" "$FROM"; '
                     'echo hit=true >> "$GITHUB_OUTPUT"; fi'}


class Gitea:
    def __init__(self, port, tokens):
        self.api = f"http://127.0.0.1:{port}/api/v1"
        self.tokens = tokens

    def call(self, path, body=None):
        request = urllib.request.Request(
            self.api + path, body and json.dumps(body).encode(),
            {"Authorization": f"token {self.tokens['all']}", "Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)

    def comments(self, number):
        return [one["body"] for one in self.call(f"/repos/acme/app/issues/{number}/comments")]


@pytest.fixture(scope="module")
def gitea():
    need("gitea", "act")
    port = free_port()
    with open_folder() as folder:
        shutil.copy(shutil.which("gitea"), folder)
        (folder / "app.ini").write_text(
            f"[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nOFFLINE_MODE = true\n"
            "DISABLE_SSH = true\n[security]\nINSTALL_LOCK = true\n[database]\nDB_TYPE = sqlite3\n"
            "[cron.update_checker]\nENABLED = false\n")
        if AS_USER:
            shutil.chown(folder / "app.ini", "nobody")
        program = [*AS_USER, f"{folder}/gitea", "-w", str(folder), "-c", f"{folder}/app.ini"]
        options = {"env": {**os.environ, "HOME": str(folder)}, "cwd": folder}

        def run(words):
            return subprocess.check_output(program + words.split(), text=True, **options).strip()

        run("migrate")
        run("admin user create --username acme --random-password --email acme@example.org "
            "--must-change-password=false")
        tokens = {scopes: run(f"admin user generate-access-token -u acme -t {len(scopes)} --raw "
                              f"--scopes {scopes}") for scopes in ("all", READ_ONLY)}
        with daemon([*program, "web"], port, **options):
            server = Gitea(port, tokens)
            server.call("/user/repos", {"name": "app", "auto_init": True})
            yield server


class Act:
    def __init__(self, gitea, folder):
        self.gitea = gitea
        self.folder = folder
        self.path = os.environ["PATH"]
        (folder / "artifacts").mkdir()
        sh(f"mkdir {folder}/source; cd {ROOT}; git ls-files -zco --exclude-standard |"
           f"xargs -0 cp -a --parents -t {folder}/source")
        for name, script in STAND_INS.items():
            (folder / name).mkdir(parents=True)
            (folder / name / "action.yml").write_text(json.dumps({
                "inputs": {"path": {}, "key": {}, "name": {}, "pattern": {}, "merge-multiple": {}},
                "outputs": {"cache-hit": {"value": "${{ steps.only.outputs.hit }}"}},
                "runs": {"using": "composite", "steps": [{
                    "id": "only", "shell": "bash", "run": script, "env": {
                        "FROM": "${{ inputs.path }}", "KEY": "${{ inputs.key }}",
                        "SHELF": str(folder)}}]}}))

    def run(self, event, payload, token="", secrets=""):
        (self.folder / "event.json").write_text(json.dumps(payload))
        actions = " ".join(f"--local-repository actions/{name}@v4={self.folder}/{name}"
                           for name in ("upload-artifact", "download-artifact", "cache"))
        return sh(f"""rm -f {self.folder}/artifacts/*
            act {event} -e {self.folder}/event.json --action-offline-mode --no-cache-server \\
              -P self-hosted=-self-hosted -P ubuntu-latest=-self-hosted {actions} {secrets} \\
              --local-repository OWNER/perfstream@main={self.folder}/source \\
              --container-daemon-socket - --artifact-server-addr 127.0.0.1 \\
              --env GITHUB_API_URL={self.gitea.api} --env GITHUB_REPOSITORY=acme/app \\
              -s GITHUB_TOKEN={token} 2>&1""", status=None, timeout=1800,
                  env={"ACT_DISABLE_VERSION_CHECK": "1", "PATH": self.path,
                       "HOME": str(self.folder), "XDG_CACHE_HOME": str(self.folder)})

    def request(self, name):
        """Runs on a trial merge, as GitHub does. Returns the run and the request's comments."""
        number = self.gitea.call("/repos/acme/app/issues", {"title": name})["number"]
        git(f"git checkout -q --detach main; git merge -q --no-ff -m merge {name}")
        source = "stranger/app" if name == "fork" else "acme/app"
        # GitHub names the base as it was when the request was opened.
        done = self.run("pull_request", {"number": number, "pull_request": {
            "number": number, "base": {"ref": "main", "sha": git("git rev-parse main~")},
            "head": {"ref": name, "sha": git(f"git rev-parse {name}"),
                     "repo": {"full_name": source}}}},
            self.gitea.tokens[READ_ONLY if name == "fork" else "all"])
        return done, self.gitea.comments(number)

    def queue(self, name):
        git(f"git checkout -qB gh-readonly-queue/main/{name} main; git merge -q -m merge {name}")
        return self.run("merge_group", {"merge_group": {"base_sha": git("git rev-parse main")}},
                        self.gitea.tokens["all"])


@pytest.fixture
def act(gitea, tmp_path_factory):
    return Act(gitea, tmp_path_factory.mktemp("act"))


def assert_the_story_ends_rightly(act):
    for name, passes in REQUESTS.items():
        done, comments = act.request(name)
        assert (done.status == 0) == passes, done.out
        if name == "fork":
            assert comments == [] and "unchanged" in done.out, done.out
        elif name != "crash":
            assert len(comments) == 1, done.out
            assert comments[0].startswith("✅" if passes else "❌"), comments[0]
            assert "improved" not in comments[0] and "missing" not in comments[0]
    for name in "innocent", "slower":
        done = act.queue(name)
        assert (done.status == 0) == REQUESTS[name], done.out


def tell_hosted():
    workflow = (ROOT / "examples/ci/hosted/github.yml").read_text()
    tell({".github/workflows/performance.yml":
          workflow.replace("./benchmark", "PERFSTREAM_REPORT=stdout ./benchmark")})
    git(f"git remote add origin {Path.cwd()}")


def test_hosted_runners(act):
    tell_hosted()
    assert_the_story_ends_rightly(act)


def test_the_action_installs_perfstream_once(act):
    tell_hosted()
    act.path = act.path.replace(f"{BUILD / 'bin'}:", "")
    for builds in True, False:
        done, comments = act.request("innocent")
        assert done.status == 0 and comments[0].startswith("✅"), done.out
        assert ("Linking" in done.out) == builds


def test_own_bots_with_a_store(act):
    def push():
        done = act.run("push", {"ref": "refs/heads/main"}, secrets=f"-s PERFSTREAM_TOKEN={TOKEN}")
        assert done.status == 0, done.out

    with serving(act.folder / "perf.db") as server:
        workflow = (ROOT / "examples/ci/github-actions.yml").read_text()
        tell({".github/workflows/performance.yml":
              workflow.replace("http://perfstream.example:8080", server.url)}, push)
        assert server.rows("SELECT DISTINCT device FROM results ORDER BY 1") == [
            ["arm"], ["linux"], ["macos"]]
        assert_the_story_ends_rightly(act)
        # GitHub would take a gating job that is skipped for one that passed.
        assert "A bot could not measure this request" in act.request("crash")[0].out
