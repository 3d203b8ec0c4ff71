"""Endless input meets a limit, within a cap on memory and processor time."""

from pathlib import Path

import pytest

from support import sh

ENDLESS_LINE = "tr '\\0' x < /dev/zero"
PACKETS = """
import itertools, sys
from subunit.v2 import StreamResultToBytes
out = StreamResultToBytes(sys.stdout.buffer)
for n in itertools.count():
    out.status({})
"""
MEGABYTE = "file_name='log', file_bytes=bytes(1 << 20)"


def refusal(source, program):
    return sh(f"({source}) | (ulimit -v 4000000; ulimit -t 60; {program})", status=2).err


@pytest.mark.parametrize("source, program, message", [
    (ENDLESS_LINE, "csv-to-subunit", "limit of 256 MiB"),
    (ENDLESS_LINE, "log-to-subunit --preset time", "limit of 256 MiB"),
    ("printf 'test,value\\n\"'; yes 'an open quote'", "csv-to-subunit", "limit of 16 MiB"),
    ("yes 'a title'", "csv-to-subunit", "no header"),
    ("echo '{\"test\": '; yes '['", "json-to-subunit", "100"),
    ("yes '# a comment'", "perfstream-check --policy /dev/stdin /dev/null", "limit of 16 MiB"),
    ("printf 'runs = '; yes '[' | head -n 99999", "perfstream-run /dev/stdin", "nested"),
    ("cat /dev/zero", "perfstream-table", "the damage exceeds the limit"),
    ("echo 'test: a'; seq -f 'tags: t%.0f' 1 inf", "perfstream-table", "limit of 10,000"),
    ("printf 'test: a\\nerror: a [ multipart\\n'; yes 'Content-Type: a\nname\n0'",
     "perfstream-table", "limit of 10,000 parts"),
])
def test_it_is_refused(source, program, message):
    assert message in refusal(source, program)


@pytest.mark.parametrize("packet", [
    f"test_id='one', {MEGABYTE}",
    f"test_id=str(n), {MEGABYTE}",
    "test_id='one', test_tags={str(n).ljust(1 << 20)}"])
def test_tests_that_never_end_are_refused_at_once(packet):
    Path("endless.py").write_text(PACKETS.format(packet))
    said = refusal("/usr/bin/python3 endless.py 2> /dev/null", "perfstream-table")
    assert said.count("\n") == 1 and "exceed the limit of 1024 MiB" in said
