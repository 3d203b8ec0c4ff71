"""The GitLab jobs on gitlab-ci-local. GitLab's API is a stand-in, and a request is not merged."""

from pathlib import Path

import pytest

from harness_support import git
from standin import TOKEN, running
from story import REQUESTS, tell
from support import ROOT, need, sh


def pipeline(job, **variables):
    need("gitlab-ci-local", "rsync")
    options = " ".join(f"--variable '{name}={value}'" for name, value in variables.items())
    return sh(f"gitlab-ci-local {job} --shell-isolation --force-shell-executor --needs {options} "
              "2>&1", status=None)


def assert_the_story_ends_rightly(job, kind, **variables):
    for name, passes in REQUESTS.items():
        git(f"git checkout -q {name}")
        if kind == "branch":
            request = {"CI_OPEN_MERGE_REQUESTS": "acme/app!7", "CI_PROJECT_ID": 55}
        else:
            request = {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_MERGE_REQUEST_IID": 7,
                       "CI_MERGE_REQUEST_PROJECT_ID": 55,
                       "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": 99 if name == "fork" else 55,
                       "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
                       "CI_MERGE_REQUEST_DIFF_BASE_SHA": git(f"git merge-base main {name}")}
        with running("gitlab") as forge:
            token = {} if name == "fork" else {"GITLAB_TOKEN": TOKEN}
            done = pipeline(job, CI_API_V4_URL=forge.url, CI_PROJECT_PATH="acme/app", **request,
                            **token, **variables)
        assert (done.status == 0) == passes, done.out
        if name in ("innocent", "slower"):
            assert forge.bodies(), done.out
            assert forge.bodies()[0].startswith("✅" if passes else "❌"), forge.bodies()


@pytest.mark.parametrize("kind", ["branch", "merge request"])
def test_hosted_runners(kind, tmp_path_factory):
    tell({".gitlab-ci.yml": (ROOT / "examples/ci/hosted/gitlab-ci.yml").read_text()})
    git(f"git remote add origin {Path.cwd()}")
    assert_the_story_ends_rightly("performance", kind, PERFSTREAM_SOURCE=f"file://{ROOT}",
                                  PERFSTREAM_REPORT="stdout",
                                  XDG_CACHE_HOME=tmp_path_factory.mktemp("cache"))


@pytest.mark.parametrize("kind", ["branch", "merge request"])
def test_own_bots_with_a_store(kind, tmp_path_factory):
    store = {"PERFSTREAM_DB": tmp_path_factory.mktemp("store") / "perf.db"}

    def push():
        done = pipeline("performance-record", **store)
        assert done.status == 0, done.out

    tell({".gitlab-ci.yml": (ROOT / "examples/ci/gitlab-ci.yml").read_text()}, push)
    assert_the_story_ends_rightly("performance-comment", kind, **store)
