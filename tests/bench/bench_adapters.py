"""Whether each adapter's time grows in step with its input, beside Python's parser for the file."""

import json
from pathlib import Path

from measure import measure, scratch, show

PYTHON = "/usr/bin/python3 -c 'import json, xml.etree.ElementTree as xml; {}'".format
JSON = PYTHON('json.load(open("input"))')
LINES = PYTHON('all(map(json.loads, open("input")))')
XML = PYTHON('xml.parse("input")')
SPLIT = PYTHON('all(map(str.split, open("input")))')
TIMES = [1.0625 + index / 7 for index in range(20)]

# A file is its start, the repeated item with @ for its number, what separates those, and its end.
Shape = tuple[str, str, str, str]
CASES: list[tuple[str, str, Shape]] = [
    ("json", LINES, ("", json.dumps({"test": "t@", "labels": {"host": "a"}, "metrics": [
        {"name": "time", "unit": "ms", "samples": TIMES[:5]}]}), "\n", "")),
    ("gobench", SPLIT, ("pkg: p\n", "log line @\n" * 20 + "BenchmarkA-8\t100\t@ ns/op\t5 B/op",
                        "\n", "\nPASS\n")),
    ("gbench", JSON, ('{"benchmarks": [', json.dumps({
        "name": "t@", "run_type": "iteration", "iterations": 1000, "real_time": TIMES[1],
        "cpu_time": TIMES[2], "time_unit": "ns", "bytes_per_second": TIMES[3]}), ",", "]}")),
    ("hyperfine", JSON, ('{"results": [', json.dumps({
        "command": "t@", "times": TIMES}), ",", "]}")),
    ("jmh", JSON, ("[", json.dumps({"benchmark": "t@", "mode": "avgt", "primaryMetric": {
        "scoreUnit": "ns/op", "rawData": [TIMES, TIMES]}}), ",", "]")),
    ("pytest-benchmark", JSON, ('{"benchmarks": [', json.dumps({
        "fullname": "t@", "stats": {"data": TIMES}}), ",", "]}")),
    ("junit", XML, ("<testsuite>", '<testcase name="t@" time="1.5"><properties>'
                    '<property name="fps" value="60"/></properties></testcase>', "\n",
                    "</testsuite>")),
    ("ctest", XML, ("<Site><Testing>", '<Test Status="passed"><Name>t@</Name><Results><Measurement>'
                    "<Value>" + "working\n" * 20 + "Manually-tuned time: 1.5ms</Value>"
                    "</Measurement></Results></Test>", "\n", "</Testing></Site>"))]


def write(shape: Shape, megabytes: int) -> None:
    start, item, separator, end = shape
    count = megabytes * 10**6 // len(item.replace("@", "123456"))
    items = (item.replace("@", f"{index:06}") for index in range(count))
    Path("input").write_text(start + separator.join(items) + end)


def main() -> None:
    rows = []
    with scratch():
        for adapter, peer, shape in CASES:
            size = 100 if peer in (LINES, SPLIT) else 20
            write(shape, size // 10)
            small = measure(f"{adapter}-to-subunit input")
            write(shape, size)
            large = measure(f"{adapter}-to-subunit input")
            rows.append([adapter, size, large.cpu, large.cpu / small.cpu, round(small.megabytes),
                         round(large.megabytes), measure(peer).cpu])
    show("Adapters, on an input and on a tenth of it",
         ["adapter", "input MB", "CPU s", "times the tenth's", "peak MB, tenth", "peak MB",
          "Python parsing alone, CPU s"], rows)


if __name__ == "__main__":
    main()
