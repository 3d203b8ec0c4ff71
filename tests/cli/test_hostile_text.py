"""Users' text stays text: no program lets it steer a terminal or command a CI service."""

import io
import json
import re
from pathlib import Path

import pytest
from subunit import StreamResultToBytes

from support import ROOT, on_terminal, results, sh

PROGRAMS = sorted(
    source.stem for folder in ("adapters", "filters") for source in (ROOT / folder).glob("*.cpp"))
HOSTILE = "::error::a\x1b[31m\x9b31m\u202eb\u2066\r::set-env::\n  ::stop-commands::c ##[error]d"
HARM = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|^\s*::|##[a-z]*\[", re.M)


def assert_harmless(text):
    assert not HARM.search(text), text


def run(script, stdin=b""):
    """What a person would see. A stream is shown as a table."""
    done = sh(script, stdin, status=None, env={"HOSTILE": HOSTILE})
    is_stream = done.stream.startswith(b"\xb3")
    return done.err + (run("perfstream-table", done.stream) if is_stream else done.out)


def result(commit, value, **more):
    return {"test": HOSTILE, "labels": {"host": HOSTILE, "k": HOSTILE, "commit": f"c{commit}",
                                        "commit_depth": str(commit), "branch": "main"},
            "metrics": [{"name": HOSTILE, "unit": HOSTILE, "samples": [value]}], **more}


def save(name, objects):
    Path(name).write_bytes(sh("json-to-subunit", json.dumps(objects)).stream)


@pytest.fixture
def streams():
    save("history", [result(i, (100 if i < 8 else 200) + i % 3 * 4) for i in range(16)])
    save("base", [result(1, 100)])
    save("new", [result(2, 200), result(2, 1, test=HOSTILE + "2", status="fail", reason=HOSTILE)])
    sh("perfstream-check --baseline base new > checked", status=1)


@pytest.mark.parametrize("program", PROGRAMS)
def test_as_an_argument(program):
    shown = run(f'{program} "--$HOSTILE"')
    assert "error" in shown
    assert_harmless(shown)


@pytest.mark.parametrize("program", [name for name in PROGRAMS if name.endswith("-to-subunit")])
def test_as_an_adapters_file_and_its_contents(program):
    Path(HOSTILE).write_text(HOSTILE)
    options = "--preset time" if program == "log-to-subunit" else ""
    shown = run(f'{program} {options} "$HOSTILE"')
    assert "stop-commands" in shown
    assert_harmless(shown)


@pytest.mark.parametrize("script", [
    *(f"perfstream-table --format {name} checked"
      for name in ("text", "markdown", "csv", "json", "junit")),
    "COLUMNS=20 perfstream-table --columns k checked",
    *(f"perfstream-changes --format {name} history" for name in ("text", "csv", "json")),
    "perfstream-calibrate history",
    "echo 'fail = 1' > p.toml; perfstream-calibrate --policy p.toml history",
    "perfstream-check --baseline base new",
    "perfstream-aggregate checked | perfstream-label a=b | perfstream-import",
    'perfstream-select --test "x$HOSTILE" checked',
    "perfstream-v1 checked",
    "perfstream-comment --dry-run checked",
    *(f"perfstream-record --db p.db history > /dev/null; {then}" for then in (
        "perfstream-history --db p.db",
        "perfstream-query --db p.db 'SELECT test, metric, labels FROM results'",
        "perfstream-query --db p.db --format csv 'SELECT test, host FROM results'",
        'perfstream-query --db p.db "SELECT * FROM \\"$HOSTILE\\""')),
    "perfstream-run --runs 1 --command 'echo \"$HOSTILE\" >&2; exit 1'",
    'perfstream-run --list --command "$HOSTILE"',
])
def test_as_names_labels_and_reasons(streams, script):
    shown = run(script)
    assert "error" in shown or "::" in shown
    assert_harmless(shown)


def test_on_a_terminal(streams):
    assert_harmless(on_terminal("NO_COLOR=1 perfstream-label a=b checked").replace("\r\n", "\n"))


def test_as_loose_text_in_a_stream(streams):
    pieces = io.BytesIO()
    for character in "\n" + HOSTILE:
        StreamResultToBytes(pieces).status(file_name="stdout", file_bytes=character.encode())
    base = Path("base").read_bytes()
    for stream in (base + HOSTILE.encode() + base, base + pieces.getvalue(),
                   f"test: t\nsuccess: t\n{HOSTILE}\n".encode()):
        shown = sh("perfstream-table", stream).err
        assert "stop-commands" in shown
        assert_harmless(shown)


def test_json_reads_back_exactly(streams):
    assert results(Path("base").read_bytes())[0]["test"] == HOSTILE
