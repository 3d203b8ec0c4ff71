"""perfstream-scenario on the real Mir. Nothing here depends on how fast the machine is."""

import os
import shutil
import signal
import statistics
import subprocess
import tempfile
from pathlib import Path

import pytest

from scenarios import EXAMPLES, LATENCY, SMALL, Running, lighter, need_mir, start, until
from support import BUILD, ROOT, need, results, rows, sh

REFERENCE = (EXAMPLES / "input-latency.toml").read_text()
FEW_EVENTS = '[input]\ncount = 10\ninterval = "20 ms"\n'
ENDLESS = SMALL + "[input]\ncount = 100000\n" + LATENCY


def hash_of(text):
    """The label of a scenario that fails at once, for want of any program."""
    Path("s.toml").write_text(text)
    program = shutil.which("perfstream-scenario")
    return results(sh(f"PATH=/none {program} s.toml", status=1).stream)[0]["labels"]["scenario"]


def test_the_reference_scenario_and_its_kept_trace():
    run = start('timeout = "200 s"\n' + REFERENCE, "--keep", "kept").finish()
    found = run.samples()
    assert len(found["input_to_client"]) == 100
    assert min(found["input_to_frame"]) > min(found["input_to_client"]) > 0
    assert min(found["frame_time"]) > 0
    assert found["input_to_client_p95"] == [sorted(found["input_to_client"])[94]]

    again = sh(f"ctf-to-subunit --rules {EXAMPLES}/input-latency.toml kept")
    assert results(again.stream) == results(run.stream)
    assert "handled 100" in Path("kept/logs/app.log").read_text()
    assert sh("babeltrace2 kept | grep -c input_received").out == "100\n"


def test_two_at_once_and_20_ms_of_work_fails_the_gate():
    small = lighter(REFERENCE)
    small += 'drawing = { from = "app/input_received", to = "app/frame_committed" }\n'
    runs = [start(small), start(small.replace("[input]", 'work = "20 ms"\n[input]'))]
    quick, slow = [run.finish().samples() for run in runs]
    assert len(quick["input_to_client"]) == len(slow["input_to_client"]) == 100
    # A busy machine only ever adds time, so the least is what can be relied on.
    assert min(slow["drawing"]) - min(quick["drawing"]) == pytest.approx(20, abs=3)
    assert min(slow["input_to_frame"]) > 20

    Path("quick.subunit").write_bytes(runs[0].stream)
    Path("policy.toml").write_text('[[rule]]\nstatistic = "min"\n')
    checked = sh("perfstream-check --policy policy.toml --baseline quick.subunit", runs[1].stream,
                 status=1).stream
    assert {row["metric"]: row["verdict"] for row in rows(checked)}["input_to_frame"] == "fail"
    hashes = [results(run.stream)[0]["labels"]["scenario"] for run in runs]
    assert hashes[0] != hashes[1]
    assert hashes[0] in sh("perfstream-table", checked, status=1).out


def test_scenarios_use_a_display_that_exists_and_take_turns_on_it():
    need_mir()
    with subprocess.Popen("exec Xvfb -displayfd 1 -nolisten tcp -noreset -r", shell=True,
                          stdout=subprocess.PIPE) as xvfb:
        try:
            env = {"DISPLAY": f":{int(xvfb.stdout.readline())}"}
            runs = [start(SMALL + FEW_EVENTS + LATENCY, "--keep", name, env=env) for name in "ab"]
            assert [len(run.finish().samples()["latency"]) for run in runs] == [10, 10]
        finally:
            xvfb.terminate()
    for name in "ab":
        assert Path(name, "logs/app.log").read_text().endswith("handled 10\n")
        assert not Path(name, "logs/Xvfb.log").exists()


@pytest.mark.parametrize("keys, code", [
    ('kind = "button"', 272),
    ('command = ["xdotool", "key{direction}", "b"]', 48),
])
def test_other_input(keys, code):
    need("xdotool")
    found = start(f"""{SMALL}{FEW_EVENTS}{keys}\n{LATENCY}
        pressed.count = {{ event = "input_received", where = {{ code = {code}, pressed = 1 }} }}
        """).finish().samples()
    assert (len(found["latency"]), found["pressed"]) == (10, [5])


def test_keys_that_bunch_up_are_not_lost_as_key_repeat():
    run = start(SMALL + 'behavior = "idle"\n[input]\ninterval = "0 ms"\n' + LATENCY)
    assert len(run.finish().samples()["latency"]) == 100


def test_motion_and_an_idle_client():
    found = start(SMALL + 'behavior = "idle"\n' + FEW_EVENTS + """kind = "motion"
        [metric]
        moves = { count = { event = "input_received", where = { kind = "motion" } } }
        frames = { count = "frame_committed" }""").finish().samples()
    assert found["moves"][0] >= 10 and found["frames"] == [0]


def test_the_schedule_does_not_drift_after_a_late_event():
    late = """command = ["sh", "-c", "test {index} != 0 || sleep 2"]"""
    found = start(SMALL + f"""command = ["sleep", "1000"]
        [input]\ncount = 10\ninterval = "200 ms"\n{late}
        [metric]\ngaps = {{ interval = "input_sent" }}""").finish().samples()
    # The rest were due during the first, and follow at once.
    assert found["gaps"][0] > 2000 and min(found["gaps"]) < 150


def test_uinput_by_a_stand_in():
    sh(f"cc -shared -fPIC $(pkg-config --cflags libevdev) {ROOT}/tests/scenario/uinput_stand_in.c "
       "-o uinput.so; touch node")
    server = """"sh", "-c", 'exec miral-kiosk "$@" 7<node', "sh\""""
    text = SMALL.replace('"miral-kiosk"', server) + """command = ["sleep", "1000"]
        [input]\nmethod = "uinput"\ncount = 2\nkey = "Space"
        [metric]\nsent = { count = "input_sent" }"""
    env = {"LD_PRELOAD": os.path.abspath("uinput.so"), "UINPUT_NODE": os.path.abspath("node")}
    assert start(text, env=env).finish().samples() == {"sent": [2]}
    assert Path("node").read_text().split() == ["1,57,1", "0,0,0", "1,57,0", "0,0,0"]


def test_another_compositor_needs_only_its_preset():
    need("weston")
    found = start("""timeout = "200 s"
        server.inner = { preset = "weston", host = "outer" }
        server.outer = { preset = "weston", size = "200x150" }
        client.app = { behavior = "continuous", work = "2 ms" }
        """ + FEW_EVENTS + LATENCY + """
        work = { from = "frame_began", to = "frame_committed", window.from_offset = "-1 h" }
        """).finish().samples()
    assert len(found["latency"]) == 10
    assert len(found["work"]) > 2 and statistics.median(found["work"]) >= 2


def test_an_ordinary_user_with_a_dead_display_can_run_one():
    user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(dir="/tmp") as prefix:
        Path(prefix, "s.toml").write_text(SMALL + FEW_EVENTS + LATENCY)
        sh(f"""cd {BUILD}; cp -rL --parents bin/perfstream-scenario bin/perfstream-client \\
            libexec/perfstream share/perfstream/compositors {prefix}; chmod -R a+rX {prefix}""")
        run = Running(f"{prefix}/bin/perfstream-scenario", "s.toml", cwd=prefix,
                      env={"HOME": prefix, "DISPLAY": "dead"}, **user)
        assert len(run.finish().samples()["latency"]) == 10


@pytest.mark.parametrize("text, causes", [
    (SMALL.replace("size =", 'arguments = ["--no-such-flag"]\nsize =') + FEW_EVENTS + LATENCY,
     ["host ended early: it exited with status 1", "--no-such-flag"]),
    (SMALL + 'command = ["no-such-client"]\nadapter = "cat"',
     ["app did not start", "no-such-client"]),
    (SMALL + FEW_EVENTS + '[metric]\nread = { interval = "host/received_event_from_kernel" }',
     ["read has no samples", "'host/received_event_from_kernel'", "mirserver"]),
    ("""timeout = "1 s"
        server.mute = { native = true, command = ["sh", "-c", "trap '' TERM; sleep 1000"] }
        client.app = { command = ["true"], adapter = "cat" }""",
     ["mute did not answer on its Wayland socket within the timeout of 1 s"]),
], ids=["dies", "absent", "silent", "never-ready"])
def test_a_failure_is_a_failed_test_with_its_cause_and_log(text, causes):
    run = start(text).finish(status=1)
    assert [result["status"] for result in results(run.stream)] == ["fail"]
    stock = sh("subunit2pyunit 2>&1", run.stream, status=1).out
    for cause in causes:
        assert cause in stock and cause in run.err


def test_lost_events_fail_the_result():
    Path("flood.py").write_text("""import os, time
open("waiting", "w")
while not os.path.exists("go"): time.sleep(0.1)
for _ in range(10000): bytes(1000)
open("done", "w")""")
    run = start(SMALL + """command = ["/usr/bin/python3", "flood.py"]
        environment.LD_PRELOAD = "liblttng-ust-libc-wrapper.so.1"
        finishes = true
        [trace]\nbuffer_kib = 16\nevents = ["lttng_ust_libc:*"]
        [metric]\ncalls = { count = "calloc" }""")
    until(Path("waiting").exists)
    # With the consumer held up, the buffer is sure to overflow.
    consumer = run.processes()["lttng-consumerd"]
    os.kill(consumer, signal.SIGSTOP)
    Path("go").touch()
    until(Path("done").exists)
    os.kill(consumer, signal.SIGCONT)
    assert "the tracer lost" in run.finish(status=1).err


def test_a_server_that_is_killed_gets_the_blame():
    run = start(ENDLESS)
    run.await_input()
    os.kill(run.processes()["miral-kiosk"], signal.SIGKILL)
    assert "host ended early: it was killed by signal 9" in run.finish(status=1).err


def test_ctrl_c_leaves_nothing_and_does_not_pass():
    run = start(ENDLESS, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    run.await_input()
    assert {"Xvfb", "miral-kiosk", "lttng-sessiond", "lttng-consumerd"} <= set(run.processes())
    run.process.send_signal(signal.SIGINT)
    assert "interrupted" in run.finish(status=2).err
    sh("subunit-stats", run.stream, status=1)


def test_even_sigkill_leaves_no_process():
    run = start(lighter(REFERENCE).replace("= 100", "= 100000"))
    run.await_input()
    run.process.kill()
    run.process.wait()
    until(lambda: not run.processes())
    for directory in run.directories:
        shutil.rmtree(directory)
    sh("subunit-stats", run.finish(status=-9).stream, status=1)


def test_the_hash_follows_meaning_not_layout():
    usual = hash_of(REFERENCE)
    assert hash_of('timeout = "5 s" # shorter\n' + REFERENCE.replace('"50 ms"', '"0.05s"')) == usual
    preset = (ROOT / "libperfstream/scenario/compositors/mir.toml").read_text()
    Path("mine.toml").write_text(preset)
    own = REFERENCE.replace('"mir"', '"mine.toml"')
    assert hash_of(own) == usual
    Path("mine.toml").write_text(preset.replace('"false"', '"true"'))
    changed = [own, REFERENCE.replace("= 100", "= 102"), REFERENCE.replace(', by = "id"', "", 1),
               REFERENCE.replace("swap_on_input", "idle")]
    assert len({usual, *map(hash_of, changed)}) == 5


@pytest.mark.parametrize("old, new, message", [
    ("count =", "cuont =", "s.toml:19:"),
    ("= 100", "= 99", "must be even"),
    ("= 100", "= 0", "from 1 to"),
    ('"50 ms"', "50", "a time with its unit"),
    ('"50 ms"', '"-50 ms"', "negative"),
    ('host = "host"', 'host = "hots"', "did you mean 'host'"),
    ('host = "host"', 'host = "nested"', "in a circle"),
    ('"swap_on_input"', '"swap-on-input"', "did you mean 'swap_on_input'"),
    ('preset = "mir"', 'preset = "sway"', "no preset 'sway'"),
    ('preset = "mir"', 'command = "miral-shell --debug"', "a list of words"),
    ("[client.app]", '[client."../app"]', "is no name"),
    ("[client.app]", "[client.host]", "a server is named 'host' too"),
    ("app/frame_committed", "ap/frame_committed", "did you mean 'app'"),
    ('[input]\ncount = 100\ninterval = "50 ms"', "", "needs [input], a 'duration'"),
])
def test_a_mistake_in_the_file_is_found_before_anything_runs(old, new, message):
    Path("s.toml").write_text(REFERENCE.replace(old, new))
    assert message in sh("perfstream-scenario s.toml", status=2).err


def test_keep_refuses_a_directory_that_holds_something():
    Path("precious").touch()
    done = sh(f"perfstream-scenario --keep . {EXAMPLES}/input-latency.toml", status=2)
    assert "is not empty" in done.err


def test_the_client_says_what_is_wrong():
    assert "swap_on_input|continuous|idle" in sh("perfstream-client --behavior x", status=2).err
    assert "cannot connect" in sh("WAYLAND_DISPLAY=$PWD/none perfstream-client", status=2).err


def test_the_manual_shows_the_reference_scenario():
    assert REFERENCE in (ROOT / "man/perfstream-scenario.5.md").read_text()


def test_a_profile_has_the_server_and_its_own_functions():
    need_mir()
    Path("small.toml").write_text(f"{SMALL}[input]\ncount = 40\n{LATENCY}")
    stream = sh("perfstream-scenario --profile small.toml").stream
    stacks = sh("perfstream-profile --format folded", stream).out.splitlines()
    assert any(stack.startswith("[host];") and "mir" in stack for stack in stacks)
    assert all(stack.startswith(("[host];", "[app];")) for stack in stacks)
