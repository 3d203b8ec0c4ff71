"""Endless input meets a limit, within a cap on memory and processor time."""

import pytest

from support import sh

ENDLESS_LINE = "tr '\\0' x < /dev/zero"


@pytest.mark.parametrize("source, program, message", [
    (ENDLESS_LINE, "csv-to-subunit", "limit of 256 MiB"),
    (ENDLESS_LINE, "log-to-subunit --preset time", "limit of 256 MiB"),
    ("printf 'test,value\\n\"'; yes 'an open quote'", "csv-to-subunit", "limit of 16 MiB"),
    ("yes 'a title'", "csv-to-subunit", "no header"),
    ("echo '{\"test\": '; yes '['", "json-to-subunit", "100"),
    ("yes '# a comment'", "perfstream-check --policy /dev/stdin /dev/null", "limit of 16 MiB"),
    ("printf 'runs = '; yes '[' | head -n 99999", "perfstream-run /dev/stdin", "nested"),
])
def test_it_is_refused(source, program, message):
    capped = f"({source}) | (ulimit -v 2000000; ulimit -t 60; {program})"
    assert message in sh(capped, status=2).err
