"""A field that is added to perfstream.proto must not be lost on its way.

These tests fill every field that the .proto has, so a new one makes them fail until the codec,
merging and the JSON carry it, or until it is listed here with the reason why it need not be.
"""

import io
import re

import pytest
from subunit import ByteStreamToStreamResult, StreamResultToBytes
from testtools import StreamToDict

from support import ROOT, sh

FOLDER = ROOT / "libperfstream/model"
MESSAGES = {
    name: re.findall(r"^  (?:optional|repeated) (\w+) (\w+) = ", body, re.M)
    for name, body in re.findall(
        r"^message (\w+) \{(.*?)^\}", (FOLDER / "perfstream.proto").read_text(), re.M | re.S)
}
LABELS = r'"\n\006\n\001k\022\001v"'
BY_TYPE = {"string": '"text"', "bytes": LABELS, "double": "0.5", "uint64": "7", "bool": "true",
           "Status": "STATUS_SUCCESS", "Role": "ROLE_BASELINE", "Better": "BETTER_HIGHER",
           "Grade": "GRADE_WARN"}

# Success is the default, and is not written. The other two appear only by merging.
NOT_FILLED = {"status", "parts", "route"}
OF_MARKERS = {"scope", "doubts", "overall"}
# A merged result leaves these to its parts.
OF_ONE_RUN = {"run", "ordinal", "round", "metrics.samples", "metrics.summary", "profiles"}
# A part takes these from the merged result.
OF_THE_WHOLE = {"labels", "role", "metrics.verdict", "explanation"}


def filled(message="Result", path="", without=()):
    """Text format, with every field set. A path is such as metrics.summary.n."""
    for kind, name in MESSAGES[message]:
        if path + name in NOT_FILLED or path + name in without:
            continue
        if kind in MESSAGES:
            yield f"{name} {{ {' '.join(filled(kind, f'{path}{name}.', without))} }}"
        else:
            yield f"{name}: {BY_TYPE[kind]}"


def protoc(action, data):
    return sh(f"protoc -I{FOLDER} --{action}=perfstream.wire.Result perfstream.proto", data).stream


def encode(fields):
    return protoc("encode", " ".join(fields))


def values(encoded, without=()):
    """The set fields, as pairs of a path and a value."""
    found, path = set(), []
    for line in protoc("decode", encoded).decode().splitlines():
        name, _, value = line.strip().partition(": ")
        if name == "}":
            path.pop()
        elif name.endswith(" {"):
            path.append(name[:-2])
        else:
            found.add((".".join([*path, name]), value))
    return {(name, value) for name, value in found
            if not any(f"{name}.".startswith(f"{other}.") for other in without)}


def through(command, *encoded):
    """The attachment of the one test that comes out."""
    stream = io.BytesIO()
    for each in encoded:
        StreamResultToBytes(stream).status(
            "t", "success", file_name="perfstream", file_bytes=each, eof=True,
            mime_type="application/x-protobuf")
    tests = []
    reader = StreamToDict(tests.append)
    reader.startTestRun()
    ByteStreamToStreamResult(io.BytesIO(sh(command, stream.getvalue()).stream)).run(reader)
    test = [test for test in tests if test["id"] == "t"][0]
    return b"".join(test["details"]["perfstream"].iter_bytes())


def parts_of(encoded):
    return [value[1:-1].encode().decode("unicode_escape").encode("latin-1")
            for name, value in values(encoded) if name == "parts"]


@pytest.fixture
def result():
    return encode(filled(without=OF_MARKERS))


@pytest.fixture
def plain_run():
    return encode([f'labels: {LABELS} role: ROLE_BASELINE run: "other" suite: "text"',
                   'origin: "text" metrics { name: "text" unit: "text" better: BETTER_HIGHER',
                   "ungated: true samples: 0.5 }"])


def test_a_filter_keeps_every_field():
    whole = encode(filled())
    assert len(values(whole)) > 60
    assert values(through("perfstream-aggregate", whole)) == values(whole)


@pytest.mark.parametrize("then", ["cat", "perfstream-aggregate", "perfstream-select --metric text"])
def test_merging_keeps_every_field_even_of_a_later_run(result, plain_run, then):
    merged = through(f"perfstream-aggregate | {then}", plain_run, result)
    assert values(result, OF_ONE_RUN) <= values(merged)
    assert values(result, OF_THE_WHOLE) in [values(part) for part in parts_of(merged)]


@pytest.mark.parametrize("merged", [False, True])
def test_json_keeps_every_field(result, plain_run, merged):
    command = "perfstream-table --format json | json-to-subunit"
    if merged:
        back = through(f"perfstream-aggregate | {command}", result, plain_run)
    else:
        back = through(command, result)
    # json-to-subunit adds the label `time` to a result that has none.
    assert values(result, {"labels"}) <= values(back)
    assert b"\x01k\x12\x01v" in back
