"""Rules of the source tree that no compiler checks."""

import collections
import re

from support import ROOT


def test_no_two_headers_define_a_type_of_one_name():
    """The linker would silently give both the same destructor."""
    places = collections.defaultdict(set)
    for header in (ROOT / "libperfstream").rglob("*.h"):
        namespaces = []
        for line in header.read_text().splitlines():
            if opened := re.fullmatch(r"namespace (\S+) \{", line):
                namespaces.append(opened[1])
            elif line.startswith("}  // namespace"):
                namespaces.pop()
            elif defined := re.match(r"(?:struct|class|enum class) (\w+) (?:final|:|\{)", line):
                places["::".join([*namespaces, defined[1]])].add(header)
    assert len(places) > 100
    assert {name: headers for name, headers in places.items() if len(headers) > 1} == {}
