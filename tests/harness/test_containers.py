import os
import shutil
from pathlib import Path

import pytest

from harness_support import interrupt, measured, private_directories, run, value
from support import ROOT, need, rows, sh

__all__ = ["private_directories"]


@pytest.fixture
def image():
    """The name of an image that `make-image` makes."""
    need("podman", "/bin/busybox")
    name = f"localhost/perfstream-test-{os.getpid()}"
    Path("make-image").write_text("""mkdir -p tree/bin; cp /bin/busybox tree/bin
        for tool in sh sleep touch; do ln -s busybox tree/bin/$tool; done
        touch tree/only-in-the-image
        tar -C tree -c . | "$ENGINE" import - "$IMAGE"
        """)
    yield name
    left = sh(f"podman ps --all --quiet --filter ancestor={name}").out
    sh(f"podman rmi --force {name}", status=None)
    assert not left


def suite(image, test):
    return f"""[[version]]
        name = "boxed"
        image = "{image}"
        build = "sh -e make-image"
        engine_options = ["--network=none"]
        env = {{ GREETING = "hello there" }}
        [[test]]
        name = "t"
        {test}
        """


def test_an_image_is_made_once_and_timed_from_the_inside(image):
    text = suite(image, """parameters = { n = [7] }
        prepare = "perfstream-generate make project"
        command = '''test -f /only-in-the-image; test "$GREETING $n" = "hello there 7"
            test -f "$KEPT_DIR/project/Makefile"; test -f "$SUITE_DIR/suite.toml"
            test ! -f mine; : > mine'''""")
    assert "building boxed" in run(text, "--runs 1").err
    done = run(text, "--runs 20")
    assert "building" not in done.err
    found = measured(done.stream)
    digest = "sha256:" + sh(f"podman image inspect --format '{{{{.Id}}}}' {image}").out.strip()
    assert [result["labels"]["image_digest"] for result in found] == [digest] * 20
    # Podman itself takes a quarter of a second, and tens of megabytes.
    assert min(map(value, found)) < 0.1 and value(found[0], "peak_memory") < 8e6


def test_a_hang_in_a_container_fails(image):
    done = run(suite(image, "timeout = 2\ncommand = 'echo stuck; sleep 600'"), status=1)
    assert "timed out" in done.err and "| stuck" in done.err


def test_an_interrupt_leaves_no_container(image):
    Path("suite.toml").write_text(suite(image, "command = 'touch started; sleep 600'"))
    scratch = Path(os.environ["TMPDIR"])
    assert interrupt(["suite.toml"], lambda: any(scratch.glob("perfstream-*/run/started")))[0] == 2


def test_the_buildstream_example_runs_the_real_bst():
    need("bst")
    shutil.copy(ROOT / "examples/buildstream/suite.toml", ".")
    stream = sh("perfstream-run suite.toml --only-version installed --set files=10 --runs 1").stream
    assert {row["test"] for row in rows(stream) if row["status"] == "success"} == {
        f"bst.{name}(files=10)" for name in ("show", "build.cold", "build.cached", "checkout")}


@pytest.mark.parametrize("options", ["", '"--privileged"'])
def test_a_profile_in_a_container_is_sampled_or_its_absence_is_explained(image, options):
    done = run(f"""runs = 1
        profile = "always"
        [[version]]
        image = "{image}"
        build = "sh make-image"
        engine_options = [{options}]
        [[test]]
        name = "t"
        command = "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"
        """)
    (result,) = measured(done.stream)
    assert result["status"] == "success"
    if "refuses to sample" in done.err and not options:
        assert "'t' has no profile" in done.err and "valgrind" in done.err
    else:
        # Unwinding takes the program's tables, and it is at this path only in the image.
        assert "[busybox];[busybox]" in sh("perfstream-profile --format folded", done.stream).out
