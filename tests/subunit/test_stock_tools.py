"""Our streams in python-subunit and its tools, and theirs in ours."""

import datetime
import importlib
import io
import random
import xml.etree.ElementTree as ElementTree

import pytest
import subunit
import testtools

from gating import check, runs, stream
from support import BUILD, rows, sh


def decode(data):
    tests = []
    collector = testtools.StreamToDict(tests.append)
    collector.startTestRun()
    subunit.ByteStreamToStreamResult(io.BytesIO(data)).run(collector)
    collector.stopTestRun()
    return [
        {
            **test,
            "details": {
                name: b"".join(content.iter_bytes()) for name, content in test["details"].items()
            },
        }
        for test in tests
        if not test["id"].startswith("perfstream.marker(")
    ]


def encode(*events):
    data = io.BytesIO()
    for event in events:
        subunit.StreamResultToBytes(data).status(**event)
    return data.getvalue()


def random_events(generator, number):
    def time():
        return datetime.datetime.fromtimestamp(
            generator.randrange(2**31) + 0.25, datetime.timezone.utc
        )

    common = {
        "test_id": f"tëst.{number}(³)",
        "route_code": generator.choice([None, "0", "1/2"]),
        "test_tags": generator.choice([None, {"slow"}, {"a", "b"}]),
    }
    yield {**common, "test_status": "inprogress", "timestamp": time()}
    for _ in range(generator.randrange(4)):
        yield {
            **common,
            "file_name": generator.choice(["log", "core"]),
            "mime_type": "application/octet-stream",
            "file_bytes": generator.randbytes(generator.choice([1, 50, 70, 17000])),
        }
    yield {
        **common,
        "timestamp": time(),
        "test_status": generator.choice(["success", "fail", "skip", "xfail", "uxsuccess"]),
    }


@pytest.fixture
def checked():
    def side(a, b, c):
        return runs("s.slow(x=0.5)", a, a, a) + runs("s.bit", b) + runs("s.same", c)

    return check(
        side(100, 100, 100), side(150, 102, 100) + runs("s.odd", status="skip"), status=1
    ).stream


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "program", ["perfstream-select --test '*'", "perfstream-aggregate", "perfstream-label a=b"]
)
def test_random_interleaved_foreign_streams_pass_through(seed, program):
    generator = random.Random(seed)
    queues = [list(random_events(generator, number)) for number in range(25)]
    events = []
    while queues := [queue for queue in queues if queue]:
        events.append(generator.choice(queues).pop(0))
    before, after = encode(*events), sh(program, encode(*events)).stream
    assert sorted(decode(after), key=lambda test: test["id"]) == sorted(
        decode(before), key=lambda test: test["id"]
    )


def test_stock_tools_see_the_verdicts(checked):
    tests = {test["id"]: test for test in decode(checked)}
    assert {name: (test["status"], test["tags"]) for name, test in tests.items()} == {
        "s.slow(x=0.5)": ("fail", set()),
        "s.bit": ("success", {"perf-warn"}),
        "s.same": ("success", set()),
        "s.odd": ("skip", set()),
    }
    assert "Failed tests: 1 Skipped tests: 1" in " ".join(
        sh("subunit-stats", checked, status=1).out.split()
    )
    [case] = ElementTree.fromstring(sh("subunit2junitxml", checked, status=1).out).findall(
        "testcase[failure]"
    )
    assert (case.get("classname"), case.get("name")) == ("s", "slow(x=0.5)")
    assert "rose 50.0%" in case[0].text and "[[accept]]" in case[0].text


@pytest.mark.parametrize(
    "trip",
    [
        "subunit-filter -s",
        "subunit-tags x",
        "subunit-2to1 | subunit-1to2",
        "stestr init >&2; stestr load >&2; stestr last --subunit",
    ],
)
def test_results_survive_stock_filters(checked, trip):
    assert rows(sh(trip, checked, status=None).stream) == rows(checked)


def test_stestr_remembers_the_failure_of_an_id_with_several_results():
    done = check(
        runs("t", 1, host="a") + runs("t", 1, host="b"),
        runs("t", 9, host="a") + runs("t", 1, host="b"),
    )
    assert (
        sh("stestr init; stestr load >&2; stestr failing --list", done.stream, status=None).out
        == "t\n"
    )


def test_loose_text_and_packets_without_a_test_go_to_standard_error():
    data = "make: m³ done\n".encode() + encode({"file_name": "stdout", "file_bytes": b"hello\n"})
    done = sh("perfstream-select --test t", data + stream(runs("t", 1)) + b"\x1b[1mbye\x1b[0m\n")
    assert done.err == "make: m³ done\nhello\nbye\n"
    assert [test["id"] for test in decode(done.stream)] == ["t"]


@pytest.mark.parametrize(
    "program",
    [
        "perfstream-label a=b",
        "perfstream-select --metric time",
        "perfstream-aggregate",
        "perfstream-check --allow-no-baseline",
    ],
)
def test_the_installed_proto_reads_results_and_unknown_fields_survive(program, monkeypatch):
    sh(f"protoc --python_out=. -I{BUILD}/share/perfstream perfstream.proto")
    monkeypatch.syspath_prepend(".")
    wire = importlib.import_module("perfstream_pb2")
    future = b"\xfa\x07\x05later"
    events = []
    for run in "ab":
        result = wire.Result(run=run, metrics=[wire.Metric(name="time", samples=[1.5])])
        result.metrics[0].MergeFromString(future)
        events.append(
            {
                "test_id": "t",
                "test_status": "success",
                "file_name": "perfstream",
                "eof": True,
                "file_bytes": result.SerializeToString() + future,
                "test_tags": {"mine"},
            }
        )
    tests = decode(sh(program, encode(*events)).stream)
    assert all(test["tags"] == {"mine"} for test in tests)
    assert sum(test["details"]["perfstream"].count(future) for test in tests) == 4
    first = wire.Result.FromString(tests[0]["details"]["perfstream"])
    assert (wire.Result.FromString(first.parts[0]) if first.parts else first).metrics[
        0
    ].samples == [1.5]
