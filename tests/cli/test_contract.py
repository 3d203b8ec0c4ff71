"""What holds for every program: a broken pipeline never passes, results flow, and so on."""

import os
import select
import subprocess
from pathlib import Path

import pytest

from gating import runs, stream
from support import SAMPLES, on_terminal, rows, sh

GLMARK2 = SAMPLES / "glmark2"


@pytest.fixture(autouse=True)
def good_stream(scratch_directory):
    sh(f"glmark2-to-subunit {GLMARK2}/default.txt > good")


@pytest.mark.parametrize("end", ["perfstream-table --exit-zero", "subunit-stats"])
@pytest.mark.parametrize(
    "start",
    [
        "true | perfstream-label a=b",
        "true | glmark2-to-subunit",
        "head -c 1000 good | perfstream-aggregate",
        "head -c 1000 good | cat - good | perfstream-select --metric fps",
        "tr 4 5 < good | perfstream-label a=b",
        "perfstream-check --baseline absent good",
        "head -c 1000 good > cut; perfstream-check --baseline cut good",
        "perfstream-check good",
        "perfstream-check --polcy x good | perfstream-select --test nothing",
        "perfstream-select --test nothing good",
        "perfstream chek good",
        f"glmark2-to-subunit {GLMARK2}/killed.txt"
        " | perfstream-check --baseline good --missing pass",
        f"glmark2-to-subunit --expect 3 {GLMARK2}/mir-server-died.txt"
        " | perfstream-select --metric fps",
    ],
)
def test_a_broken_pipeline_never_passes(start, end):
    assert sh(f"{start} | {end}", status=1 if end == "subunit-stats" else 2).err


@pytest.mark.parametrize(
    "end", ["perfstream-table", "subunit-stats", "subunit-filter -s | perfstream-table"]
)
def test_a_cut_between_packets_fails_even_when_a_whole_stream_follows(end):
    whole = stream(runs("a", 1))
    cut = whole[: whole.rindex(b"perfstream.marker(")].rpartition(b"\xb3")[0]
    assert sh(end, cut + stream(runs("a", 1)), status=None).status != 0
    sh(end, whole + whole)


def test_results_before_and_after_damage_are_kept():
    done = sh(
        "perfstream-label k=v", stream(runs("a", 1)) + b"\x00\x01" + stream(runs("b", 1)), status=2
    )
    assert "binary bytes stand between packets" in done.err
    assert {"a", "b"} < {row["test"] for row in rows(done.stream)}


@pytest.mark.parametrize("program", ["perfstream-label a=b", "perfstream-table --format json"])
def test_a_closed_pipe_is_quiet_and_a_full_disk_is_an_error(program):
    Path("long").write_bytes(Path("good").read_bytes() * 100)
    assert sh(f"{program} long | head -c 1").err == ""
    assert "No space left on device" in sh(f"{program} long > /dev/full", status=2).err


def test_a_scene_flows_through_the_pipeline_as_it_ends():
    with subprocess.Popen(
        "glmark2-to-subunit | perfstream-label a=b | perfstream-select --metric fps"
        " | perfstream-table --format json",
        shell=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as pipeline:
        os.write(
            pipeline.stdin.fileno(),
            b"[build] <default>: FPS: 230 FrameTime: 4.352 ms\n[texture] <default>:",
        )
        arrived = select.select([pipeline.stdout], [], [], 60)[0] and pipeline.stdout.readline()
        pipeline.communicate()
    assert b"glmark2.build" in arrived


def test_a_terminal_gets_the_table():
    shown = on_terminal("perfstream-label a=b good")
    assert "glmark2.terrain" in shown and "marker" not in shown
    assert "no input" in on_terminal("perfstream-aggregate")


def test_a_file_of_another_format_names_its_adapter():
    assert (
        "convert it with glmark2-to-subunit"
        in sh(f"perfstream-table {GLMARK2}/default.txt", status=2).err
    )
    assert "this is subunit already" in sh("csv-to-subunit good", status=2).err


def test_misuse_is_explained():
    assert (
        "unknown option '--fromat'; did you mean '--format'?"
        in sh("perfstream-table --fromat csv", status=2).err
    )
    assert "--fail takes a number, not 'x'" in sh("perfstream-check --fail x", status=2).err
    assert "--by is given twice" in sh("perfstream-aggregate --by a --by b", status=2).err


@pytest.mark.parametrize("command", [
    "perfstream-check good --baseline good --policy",
    "perfstream-check good --allow-no-baseline --db",
    "perfstream-report good --output out --policy",
    "perfstream-record good --db"])
def test_an_unset_variable_does_not_pass_for_an_option_left_out(command):
    done = sh(f'{command} "$UNSET"', status=2, env={"PERFSTREAM_DB": "other.db"})
    assert f"{command.split()[-1]} takes a " in done.err and "but is empty" in done.err


@pytest.mark.parametrize("command", [
    "perfstream-comment --dry-run checked",
    "perfstream-check good --allow-no-baseline"])
def test_a_password_is_never_on_the_command_line_of_a_child(command):
    """Programs look for each other in their own directory first."""
    sh("perfstream-label branch=main good > main;"
       "perfstream-check --baseline main good > checked;"
       f"mkdir bin; cp $(command -v {command.split()[0]}) bin")
    Path("bin/perfstream-history").write_text(
        '#!/bin/sh\necho "$*" > words; echo "$PERFSTREAM_DB" > db; cat good\n')
    sh(f"chmod +x bin/*; bin/{command} --db postgresql://me:secret@localhost/perf")
    assert "secret" in Path("db").read_text() and "secret" not in Path("words").read_text()


def test_perfstream_lists_and_runs_the_programs():
    listing = sh("perfstream").out
    assert "check" in listing and "Read glmark2's text" in listing
    assert (
        sh(f"perfstream glmark2-to-subunit {GLMARK2}/default.txt | perfstream table").out
        == sh("perfstream-table good").out
    )
    assert "did you mean 'table'?" in sh("perfstream tabel", status=2).err
