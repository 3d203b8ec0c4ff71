"""Subunit v1, out to Buildbot's own observer and in from other tools."""

import json
from pathlib import Path
from unittest.mock import Mock

import pytest

from support import need, results, rows, sh


def stream(**tests):
    return sh("json-to-subunit", "\n".join(
        json.dumps({"test": test, **(value if isinstance(value, dict) else {
            "metrics": [{"name": "time", "unit": "ms", "samples": [value]}]})})
        for test, value in tests.items())).stream


def observe(text):
    need("buildbot")
    from buildbot.steps.subunit import SubunitLogObserver
    observer = SubunitLogObserver()
    observer.step = Mock()
    observer.outReceived(text)
    return observer


def test_buildbot_counts_verdicts_and_shows_their_text():
    Path("base").write_bytes(stream(same=100, worse=100, slow=100))
    new = stream(same=100, worse=103, slow=150, gpu={"status": "skip", "reason": "no GPU"})
    done = sh("perfstream-check --baseline base | perfstream-v1", new, status=1)
    seen = observe(done.out)
    assert (seen.testsRun, len(seen.failures), len(seen.errors)) == (4, 1, 0)
    assert seen.failures[0][0].id() == "slow" and "50" in seen.failures[0][1]
    assert [(test.id(), reason.strip()) for test, reason in seen.skipped] == [("gpu", "no GPU")]
    assert seen.seen_tags == {"perf-warn"}
    assert b"worse" in seen.warningio.getvalue()


def test_text_cannot_pass_for_the_protocol():
    reason = "first\n]\ntest: fake\rsuccess: fake\n]"
    done = sh("perfstream-v1 --exit-zero", stream(**{
        "a\nsuccess: a": {"status": "fail", "reason": reason},
        "b [": {"status": "skip", "reason": reason}, "c" * 5000: 1}))
    seen = observe(done.out)
    assert (seen.testsRun, len(seen.failures), len(seen.skipped)) == (3, 1, 1)
    assert "first\n]\ntest: fake" in seen.failures[0][1]


@pytest.mark.parametrize("kept", [0, 0.5, 0.95])
def test_a_cut_stream_is_an_error(kept):
    whole = stream(a=1, b=2)
    assert observe(sh("perfstream-v1", whole[:int(len(whole) * kept)], status=2).out).errors


def test_a_full_disk_is_an_error():
    assert "No space" in sh("perfstream-v1 >/dev/full", stream(a=1), status=2).err


V1 = """make: building
progress: 6
tags: all
time: 2026-05-10 08:30:00.5Z
test: passes
tags: own
test -f looks like a start
success: passes
test: fails
failure: fails [
expected 1
 ]
]
testing: breaks
error: breaks
test skips
skip skips [
no GPU
]
test: known
xfail: known
test: fixed
uxsuccess: fixed
"""


@pytest.mark.parametrize("saved", [V1.encode(), V1.replace("\n", "\r\n").encode("utf-8-sig")])
def test_filters_read_v1(saved):
    done = sh("perfstream-label host=a", saved)
    found = {result["test"]: result for result in results(done.stream)}
    assert {test: result["status"] for test, result in found.items()} == {
        "passes": "success", "fails": "fail", "breaks": "fail", "skips": "skip", "known": "xfail",
        "fixed": "uxsuccess"}
    assert found["skips"]["reason"] == "no GPU"
    assert (found["passes"]["tags"], found["known"]["tags"]) == (["all", "own"], ["all"])
    assert "make: building" in done.err and "test -f" in done.err
    assert "expected 1\n ]\n" in sh("perfstream-v1", done.stream, status=1).out


@pytest.mark.parametrize("text", [
    "test: a\n", "test: a\nsuccess: a [\ncut", "test: a\ntest: b\nsuccess: b\n",
    "test: a\nsuccess: a [ multipart\nContent-Type: text/plain\nlog\n10\r\nshort",
    "test: a\nsuccess: a [ multipart\nContent-Type: text/plain\nlog\nFFFFFFFFFFFF\r\n"])
def test_an_unfinished_v1_test_never_passes(text):
    assert sh("perfstream-table", text, status=None).status in (1, 2)


def test_metrics_survive_a_trip_through_v1():
    need("subunit-2to1")
    original = stream(a=1.5, b=10)
    assert rows(sh("subunit-2to1", original).stream) == rows(original)
