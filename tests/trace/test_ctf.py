"""ctf-to-subunit, on real traces of Mir and on small ones whose every event is chosen."""

import math
import random
import shutil
import statistics
import struct
from pathlib import Path

import pytest

from support import SAMPLES, results, rows, sh

XTEST = f"--process host=29351 --process nested=29545 {SAMPLES}/ctf/xtest"
EVDEV = f"--process host=28188 --process nested=28217 {SAMPLES}/ctf/evdev"

MIR_RULES = """
window = { from = { SENT }, to = { SENT }, to_offset = "50 ms" }
[metric]
client = { from = { SENT }, to = "probe:received" }
host = { from = "host/began_frame", to = "host/finished_frame", by = "id" }
nested = { from = "nested/began_frame", to = "finished_frame" }
host_whole = { from = "host/began_frame", to = "host/finished_frame", window = {} }
nested_whole = { from = "nested/began_frame", to = "nested/finished_frame", window = {} }
frame.chain = [
  { SENT },
  { event = "received", pick = "in_order" },
  { event = "nested/sw_buffer_committed" },
  { event = "nested/buffers_in_frame", by = { buffer_ids = "buffer_id" } },
  { event = "nested/began_frame", pick = "previous" },
  { event = "host/sw_buffer_committed" },
  { event = "host/buffers_in_frame", by = { buffer_ids = "buffer_id" } },
  { event = "host/finished_frame" },
]
"""
FROM_KERNEL = 'event = "received_event_from_kernel", time = "when"'

METADATA = """/* CTF 1.8 */
typealias integer { size = 64; align = 8; signed = true; } := long;
trace { major = 1; minor = 8; byte_order = le; };
clock { name = "ticks"; freq = 1000; };
typealias integer { size = 64; align = 8; map = clock.ticks.value; } := stamp;
stream {
  event.header := struct { integer { size = 8; } id; stamp timestamp; };
  event.context := struct { long vpid; };
};
"""
EVENT = """event { id = %d; name = "app:%s";
  fields := struct { long id; struct { floating_point { exp_dig = 11; mant_dig = 53; align = 8; }
                                       size; } data; string path; }; };
"""
NAMES = ["start", "stop", "never"]


def write_trace(events, directory="trace"):
    """Each event is (milliseconds, name, pid, id), and has data.size = id / 2 and a path."""
    Path(directory).mkdir(parents=True)
    Path(directory, "metadata").write_text(METADATA + "".join(EVENT % e for e in enumerate(NAMES)))
    Path(directory, "stream").write_bytes(b"".join(
        struct.pack("<BQqqd", NAMES.index(name), time, pid, key, key / 2) + b"/file%d\0" % key
        for time, name, pid, key in events))


def measure(rules, trace="trace", status=0):
    Path("rules.toml").write_text(rules)
    return sh(f"ctf-to-subunit --rules rules.toml {trace}", status=status)


def samples(rules, trace="trace"):
    done = measure(rules, trace)
    (result,) = results(done.stream)
    assert result["status"] == "success", done.err
    return {metric["name"]: metric["samples"] for metric in result["metrics"]}


def failure(rules, trace="trace"):
    done = measure(rules, trace)
    assert [result["status"] for result in results(done.stream)] == ["fail"]
    sh("perfstream-table", done.stream, status=1)
    return done.err


def summary(values):
    p95 = sorted(values)[math.ceil(0.95 * len(values)) - 1]
    return round(statistics.median(values), 3), round(p95, 3), len(values)


def test_mir_with_xtest_gives_the_known_figures():
    found = samples(MIR_RULES.replace("SENT", 'event = "injected"'), XTEST)
    assert {name: summary(values) for name, values in found.items()} == {
        "client": (0.478, 0.761, 100), "frame": (15.357, 35.402, 99),
        "host": (4.875, 10.269, 99), "nested": (11.438, 29.740, 99),
        "host_whole": (11.742, 37.484, 236), "nested_whole": (20.538, 76.109, 147)}


def test_mir_with_evdev_gives_the_known_figures():
    rules = MIR_RULES + 'read = { from = { SENT }, to = "received_event_from_kernel" }'
    found = samples(rules.replace("SENT", FROM_KERNEL), EVDEV)
    assert {name: summary(values) for name, values in found.items()} == {
        "read": (0.724, 2.766, 100), "client": (1.190, 3.443, 100), "frame": (25.714, 38.575, 96),
        "host": (6.967, 11.752, 96), "nested": (19.683, 33.757, 96),
        "host_whole": (11.663, 29.873, 247), "nested_whole": (22.146, 85.432, 149)}


def test_without_rules_events_are_counted():
    table = rows(sh(f"ctf-to-subunit {EVDEV}").stream)
    counts = {row["metric"]: float(row["median"]) for row in table}
    assert sum(counts.values()) == 2680
    assert counts["mir_server_compositor:scheduled"] == 295 + 158


def test_percentiles_are_shown_and_a_policy_gates_one():
    rules = 'percentiles = [95]\nmetric.wait = { from = "start", to = "stop" }'
    for name, slowest in ("before", 10), ("after", 40):
        write_trace([event for i in range(20) for event in (
            (100 * i, "start", 1, 0), (100 * i + (slowest if i < 2 else 10), "stop", 1, 0))], name)
        Path(f"{name}.subunit").write_bytes(measure(rules, name).stream)
    assert samples(rules, "after")["wait_p95"] == [40]
    sh("perfstream-check --baseline before.subunit after.subunit")
    Path("policy.toml").write_text('[[rule]]\nmetric = "wait"\nstatistic = "p95"\n')
    sh("perfstream-check --policy policy.toml --baseline before.subunit after.subunit", status=1)


def test_each_trace_is_a_run_and_a_copy_is_not():
    rules = 'metric.frame = { from = "began_frame", to = "finished_frame" }'
    stream = measure(rules, f"{XTEST} {SAMPLES}/ctf/evdev").stream + measure(rules, XTEST).stream
    assert [(row["runs"], row["n"]) for row in rows(stream)] == [("2", str(236 + 147 + 247 + 149))]


def test_the_forms():
    write_trace([(0, "start", 1, 7), (1, "start", 1, 8), (3, "stop", 1, 8), (10, "stop", 1, 7),
                 (20, "start", 2, 7), (25, "stop", 2, 7), (2000, "start", 1, 7)])
    assert samples("""[metric]
        ordered = { from = "start", to = "stop" }
        keyed = { from = "app:start", to = "st?p", by = "path", unit = "us" }
        gaps = { interval = "start" }
        gaps_by_id = { interval = "start", by = "id", per_process = false }
        sevens = { count = { event = "start", where = { id = 7, path = "/file*" } } }
        of_one = { count = "2/*" }
        none = { count = "never" }
        rate = { rate = "start" }
        sizes = { value = "stop", field = "data.size", unit = "kB" }
        late = { count = "*", window = { from_offset = "10 ms", to_offset = "-1 s" } }
        """) == {name: pytest.approx(values) for name, values in {
            "ordered": [3, 9, 5], "keyed": [10000, 2000, 5000], "gaps": [1, 1999],
            "gaps_by_id": [20, 1980], "sevens": [3], "of_one": [2], "none": [0], "rate": [2],
            "sizes": [4, 3.5, 3.5], "late": [3]}.items()}


def test_traces_below_a_directory_are_merged():
    write_trace([(5, "start", 1, 0), (50, "start", 1, 0)], "trace/a")
    write_trace([(7, "stop", 2, 0), (53, "stop", 2, 0)], "trace/b/c")
    assert samples('metric.m = { from = "start", to = "stop" }')["m"] == pytest.approx([2, 3])


@pytest.mark.parametrize("seed", range(3))
def test_random_overlapping_spans_are_recovered(seed):
    chance = random.Random(seed)
    spans = [(chance.randrange(5000), chance.randrange(1, 300), pid, key)
             for pid in range(1, 4) for key in range(200)]
    write_trace(sorted([(start, "start", pid, key) for start, _, pid, key in spans] +
                       [(start + length, "stop", pid, key) for start, length, pid, key in spans]))
    found = samples("""[metric]
        pair = { from = "start", to = "stop", by = "id" }
        chain = { chain = [{ event = "start" }, { event = "stop", by = ["path", "id"] }] }""")
    assert sorted(found["pair"]) == sorted(found["chain"]) == pytest.approx(
        sorted(length for _, length, _, _ in spans))


@pytest.mark.parametrize("lost", [[0], [4], [8, 9]])
def test_a_missing_answer_does_not_shift_the_pairs_silently(lost):
    write_trace(sorted([(50 * i, "start", 1, 0) for i in range(10)] +
                       [(50 * i + 1, "stop", 2, 0) for i in range(10) if i not in lost]))
    assert "cannot be paired in order" in failure('metric.m = { from = "start", to = "stop" }')


@pytest.mark.parametrize("metric, cause", [
    ('from = "received_event_from_kernel", to = "received"',
     "no event 'received_event_from_kernel'"),
    ('count = "begun_frame"', "did you mean 'began_frame'"),
    ('interval = "host/injected"', "no event 'host/injected'"),
    ('interval = "injected", window = { from_offset = "1 h" }', "within the window"),
    ('chain = [{ event = "received" }, { event = "added_display" }]', "never linked"),
    ('chain = [{ event = "received" }, { event = "injected", pick = "previous" }]',
     "before it starts"),
])
def test_a_metric_without_samples_fails(metric, cause):
    assert cause in failure(f"metric.m = {{ {metric} }}", XTEST)


@pytest.mark.parametrize("lost, status, message", [
    ([9], 0, ""), ([4], 0, "'m' leaves out 1 of 10"), (range(6), 3, "'m' leaves out 6 of 10")])
def test_pairs_without_an_end_are_named(lost, status, message):
    write_trace(sorted([(50 * i, "start", 1, i) for i in range(10)] +
                       [(50 * i + 1, "stop", 1, i) for i in range(10) if i not in lost]))
    done = measure('metric.m = { from = "start", to = "stop", by = "id" }')
    assert message in done.err and bool(message) == bool(done.err)
    sh("perfstream-table --warn-status 3", done.stream, status=status)


def test_a_count_of_zero_that_may_be_a_mistake_is_no_clean_pass():
    write_trace([(0, "start", 1, 7), (5, "stop", 1, 7)])
    assert measure('metric.m = { count = "1/never", better = "lower" }').err == ""
    wrong_pid = measure('metric.m = { count = "2/start" }')
    assert "no event at all of the process '2'" in wrong_pid.err
    sh("perfstream-table --warn-status 3", wrong_pid.stream, status=3)
    assert "the field 'id' holds a number" in failure(
        'metric.m = { count = { event = "start", where = { id = "SEVEN" } } }')
    assert "the field 'data' holds no number" in failure(
        'metric.m = { value = "start", field = "data" }')


def test_directions_follow_the_name_or_are_flagged():
    write_trace([(0, "start", 1, 7), (5, "stop", 1, 7)])
    done = measure("""[metric]
        errors = { rate = "stop" }
        frames = { rate = "stop" }
        depth = { value = "stop", field = "id" }""")
    assert {row["metric"]: row["better"] for row in rows(done.stream)} == {
        "errors": "lower", "frames": "higher", "depth": "lower"}
    assert "taking lower as better for 'depth'" in done.err and "frames" not in done.err


def test_a_time_is_no_finer_than_the_clock_and_a_name_is_used_once():
    write_trace([(0, "start", 1, 7), (5, "stop", 1, 7)])
    (result,) = results(measure("""[metric]
        wait = { from = "start", to = "stop", unit = "us", percentiles = [95] }
        wait_p95 = { count = "stop" }""").stream)
    assert [(metric["name"], metric.get("resolution")) for metric in result["metrics"]] == [
        ("wait", pytest.approx(1000)), ("wait_p95", None)]


def test_lost_events_fail():
    shutil.copytree(SAMPLES / "ctf/xtest", "trace", ignore=shutil.ignore_patterns("index"))
    # An empty packet after the last, whose events_discarded has gone up.
    stream = Path("trace/ch_1").read_bytes()
    end, _, _, number = struct.unpack_from("<4Q", stream, 40)
    Path("trace/ch_1").write_bytes(
        stream + stream[:32] + struct.pack("<6QI", end, end + 1, 84 * 8, 84 * 8, number + 1, 12, 1))
    assert "lost 12 events" in failure('metric.m = { count = "received" }')


@pytest.mark.parametrize("rules, message", [
    ("", "rules.toml:1: there is no [metric.NAME]"),
    ('\nmetric.m = { form = "a", to = "b" }', "rules.toml:2:"),
    ('metric.m = { from = "a" }', "'to'"),
    ('metric.m = { count = "a", by = "id" }', "'by'"),
    ('metric.m = { interval = "a", unit = "kB" }', "not a unit of time"),
    ('metric.m = { count = "a", window = { from_offset = 2 } }', "a time with its unit"),
    ('metric.m = { count = "a", window = { from_offset = "2,5 s" } }', "a time with its unit"),
    ('metric.m = { chain = [{ event = "a" }] }', "at least two"),
    ('metric.m = { count = "hots/a" }', "did you mean 'host'"),
    ('metric.m = { value = "received", field = "sek" }', "did you mean 'seq'"),
    ('metric.m = { value = "received", field = "procname" }', "holds text"),
])
def test_bad_rules_are_errors(rules, message):
    done = measure(rules, XTEST, status=2)
    assert message in done.err
    sh("perfstream-table", done.stream, status=2)


@pytest.mark.parametrize("damage, message", [
    ("rm -r trace", "no such directory"),
    ("rm trace/metadata", "no CTF trace here"),
    ("truncate -s 5000 trace/metadata", "damaged or cut"),
    ("truncate -s 30000 trace/ch_0", "damaged or cut"),
])
def test_damaged_traces_are_errors(damage, message):
    shutil.copytree(SAMPLES / "ctf/xtest", "trace")
    assert message in sh(f"{damage}; ctf-to-subunit trace", status=2).err
