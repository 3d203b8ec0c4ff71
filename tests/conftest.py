"""Puts the built programs on PATH, and each test in a scratch directory outside any CI job."""

import os
import re

import pytest

from support import BUILD

CI_VARIABLES = re.compile(
    r"(GITHUB|GITLAB|CI|RUNNER|JENKINS|HUDSON|BUILDBOT|BUILD|CHANGE|GIT|PERFSTREAM|KUBERNETES)_"
    r"|GERRIT_|ghprb|gitlab"
    r"|(BRANCH_NAME|NODE_NAME|COLUMNS|NO_COLOR)$")

for name in [name for name in os.environ if CI_VARIABLES.match(name)]:
    del os.environ[name]
# Debian's tools come first, since they need Debian's Python.
os.environ["PATH"] = f"{BUILD / 'bin'}:/usr/bin:{os.environ['PATH']}"


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
