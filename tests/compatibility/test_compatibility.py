"""What any release saved or offered, this one reads whole and still offers."""

import json
import shutil

import pytest

from compatibility.promises import HERE, interface
from postgres import postgres  # noqa: F401
from support import need, results, rows, sh

# Findings that a release got wrong. From 3 ms to 2 ms is one step of the last digit, not a gain.
CORRECTED = {("resize", "time", "pass", "improved"): ("resize", "time", "pass", "unchanged")}


@pytest.fixture(params=sorted(HERE.glob("[0-9]*")), ids=lambda release: release.name)
def release(request):
    return request.param


def holds(new, old):
    """Whether `new` has all that `old` has. A later release may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def assert_whole(stream, release, without=()):
    def ordered(found):
        kept = [result for result in found if result["status"] not in without]
        return sorted(kept, key=lambda result: (result["test"], result.get("run", "")))

    saved = [json.loads(line) for line in (release / "stream.jsonl").read_text().splitlines()]
    assert len(saved) > 10 and holds(ordered(results(stream)), ordered(saved))


def test_no_command_option_column_or_field_disappears(release):
    assert set((release / "interface.txt").read_text().splitlines()) - interface(release) == set()


def test_stream_and_json(release):
    assert_whole((release / "stream.subunit").read_bytes(), release)
    assert_whole(sh(f"json-to-subunit {release}/stream.jsonl").stream, release)


def test_sqlite_store(release):
    shutil.copy(release / "store.sqlite", "perf.db")
    assert_whole(sh("perfstream-history --db perf.db").stream, release, without=["missing"])


def test_postgresql_store(release, postgres):  # noqa: F811
    url = postgres.new_database()
    postgres.sql(url, (release / "store.pgsql").read_text())
    assert_whole(sh(f"perfstream-history --db '{url}'").stream, release, without=["missing"])


def test_policy(release):
    def findings(stream):
        return {
            (row["test"], row["metric"], row["verdict"], row["finding"])
            for row in rows(stream)
            if row.get("commit") == "c2"
        }

    again = sh(
        f"""json-to-subunit {release}/input.jsonl > all
        perfstream-select --label commit=c1 all > base
        perfstream-select --label commit=c2 all |
          perfstream-check --baseline base --policy {release}/policy.toml""",
        status=1,
    )
    saved = findings((release / "stream.subunit").read_bytes())
    assert findings(again.stream) == {CORRECTED.get(finding, finding) for finding in saved}


def test_suite(release):
    found = rows(sh(f"perfstream-run {release}/suite.toml").stream)
    assert {row["status"] for row in found} == {"success"}
    assert {
        (row["test"], row["version"], row["median"]) for row in found if row["metric"] == "size"
    } == {
        (f"count.lines(lines={lines})", version, str(lines * factor))
        for lines in (1, 10)
        for version, factor in (("old", 1), ("new", 2))
    }


def test_scenario(release):
    need("miral-kiosk", "lttng", "Xvfb")
    found = rows(sh(f"perfstream-scenario {release}/scenario.toml").stream)
    assert {row["metric"]: row["n"] for row in found}["input_to_client"] == "10"
