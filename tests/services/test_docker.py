"""Images on a real Docker daemon of the test's own, which only root can start."""

import os
import shutil

import pytest

from daemons import AS_USER, daemon, open_folder
from harness_support import measured
from support import BUILD, need, sh

SUITE = """runs = 2
engine = "docker"
[[version]]
image = "perfstream-test"
[[test]]
name = "writes at home"
command = 'touch "$HOME/file" "$RUN_DIR/file"; test -e "$SUITE_DIR/suite.toml"'
"""


@pytest.mark.parametrize("user", [[], AS_USER], ids=["root", "another user"])
def test_any_user_has_a_home_and_any_path_can_be_mounted(user):
    need("dockerd", "/bin/busybox")
    if os.getuid() != 0:
        pytest.skip("dockerd needs root")
    with open_folder() as folder:
        socket = f"{folder}/docker.sock"
        # Its mounts then end with it.
        with daemon(["unshare", "--mount",
                     "dockerd", "-H", f"unix://{socket}", "--data-root", f"{folder}/data",
                     "--exec-root", f"{folder}/x", "--pidfile", f"{folder}/pid", "--group",
                     "nogroup", "--iptables=false", "--bridge=none", "--storage-driver=vfs"],
                    socket):
            env = {"DOCKER_HOST": f"unix://{socket}", "HOME": str(folder / "home")}
            sh("""mkdir -p tree/bin tree/root; cp /bin/busybox tree/bin
                for tool in sh touch; do ln -s busybox tree/bin/$tool; done
                tar -C tree -c . | docker import - perfstream-test""", env=env)
            project = folder / 'build 12:30, "b"'
            (project / "bin").mkdir(parents=True)
            shutil.copy(BUILD / "bin/perfstream-run", project / "bin")
            shutil.copytree(BUILD / "libexec", project / "libexec")
            (project / "suite.toml").write_text(SUITE)
            done = sh(f"cd '{project}'; {' '.join(user)} bin/perfstream-run suite.toml", env=env)
            assert [result["status"] for result in measured(done.stream)] == ["success"] * 2
            assert sh("docker ps --all --quiet", env=env).out == ""
