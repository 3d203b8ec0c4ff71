"""The examples of examples/mir, shortened, on the real Mir and glmark2."""

import shutil
from pathlib import Path

from scenarios import EXAMPLES, Running, lighter, start
from support import need, rows, sh


def copy_examples(**changes):
    """Each keyword is the stem of a file, and its value a function that changes the file's text."""
    shutil.copytree(EXAMPLES, "mir", ignore=shutil.ignore_patterns("mir-build"))
    for stem, change in changes.items():
        (path,) = Path("mir").glob(stem.replace("_", "-") + ".*")
        path.write_text(change(path.read_text()))


def test_the_glmark2_gate_keeps_devices_apart():
    need("glmark2-es2-wayland")
    copy_examples(glmark2=lighter, scenes=lambda _: "build:duration=0.3\ntexture:duration=0.3\n")
    desktop = Running("mir/measure.sh", "desktop", env={"RUNS": "2"}).finish().stream
    # As on a phone, the server runs already; `env` stands where adb would.
    phone = start(lighter("""[server.host]\npreset = "mir"
        [client.shell]\ncommand = ["mir/measure.sh", "n4", "env"]\nadapter = "cat"
        """), env={"RUNS": "1"}).finish().stream
    Path("main.subunit").write_bytes(desktop + phone)
    checked = sh("perfstream-check --policy mir/policy.toml --baseline main.subunit main.subunit")
    gated = [(row["test"].split("(")[0], row["device"], row["runs"], row["verdict"])
             for row in rows(checked.stream) if row["metric"] == "fps"]
    assert sorted(gated) == [(f"glmark2.{scene}", device, runs, "pass")
                             for scene in ("build", "texture")
                             for device, runs in (("desktop", "2"), ("n4", "1"))]


def test_two_builds_are_compared_in_one_command():
    copy_examples(input_latency=lighter, two_builds=lambda text: text.replace("= 5", "= 1"))
    mine = Path("mir/mir-build/bin/miral-kiosk")
    mine.parent.mkdir(parents=True)
    mine.write_text(f'#!/bin/sh\necho "$WAYLAND_DISPLAY" >>{Path.cwd()}/started\n'
                    '/usr/bin/miral-kiosk "$@"\n')
    mine.chmod(0o755)
    table = rows(Running("perfstream-run", "mir/two-builds.toml").finish().stream)
    assert Path("started").read_text().split() == ["host", "nested"]
    latency = [row for row in table if row["metric"] == "input_to_client"]
    assert sorted((row["test"], row["version"], row["n"]) for row in latency) == [
        ("mir.input-latency", "installed", "100"), ("mir.input-latency", "mine", "100")]
    assert len({row["scenario"] for row in latency}) == 1
