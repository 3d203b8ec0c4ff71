"""A store behind Caddy's HTTPS, and a device that is reached by ssh."""

import getpass
import os
from pathlib import Path

from daemons import daemon, free_port
from harness_support import measured, wait_until
from serving import TOKEN, serving
from support import SAMPLES, need, results, sh


def test_a_store_behind_https():
    need("caddy")
    port = free_port()
    with serving("perf.db") as server:
        Path("Caddyfile").write_text(f"""{{
              admin off
              skip_install_trust
              auto_https disable_redirects
              default_bind 127.0.0.1
            }}
            https://localhost:{port} {{
              tls internal
              reverse_proxy 127.0.0.1:{server.port}
            }}\n""")
        home = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], os.getcwd())
        with daemon(["caddy", "run"], port, env={**os.environ, **home}):
            wait_until(lambda: list(Path("caddy").rglob("localhost.crt")))
            env = {"PERFSTREAM_DB": f"https://localhost:{port}", "PERFSTREAM_TOKEN": TOKEN}
            record = f"csv-to-subunit {SAMPLES}/manual/main.csv | perfstream-record --quiet"
            assert "certificate" in sh(record, env=env, status=2).err
            env["CURL_CA_BUNDLE"] = str(next(Path("caddy").rglob("root.crt")))
            sh(record, env=env)
            assert len(results(sh("perfstream-history", env=env).stream)) == 10


def test_a_benchmark_over_ssh_and_a_connection_that_drops():
    need("sshd", "ssh")
    port = free_port()
    sh("for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done")
    if os.getuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    here = Path.cwd()
    Path("sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {here}/host\nAuthorizedKeysFile {here}/user.pub\n"
        "StrictModes no\nPidFile none\nPasswordAuthentication no\nUsePAM yes\n")
    Path("known").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    ssh = (f"ssh -F none -i {here}/user -o UserKnownHostsFile={here}/known -o BatchMode=yes "
           f"-p {port} {getpass.getuser()}@127.0.0.1")
    Path("bench").write_text("echo test,value,unit; echo blur,4.5,ms")
    run = "perfstream-run --runs 2 --name device --adapter csv-to-subunit --command"
    with daemon(["/usr/sbin/sshd", "-D", "-e", "-f", f"{here}/sshd_config"], port):
        found = measured(sh(f"{run} '{ssh} sh {here}/bench'").stream)
        assert [one["metrics"][0]["samples"] for one in found if one["test"] == "device.blur"] == [
            [4.5]] * 2
        Path("bench").write_text("echo test,value,unit; echo blur,4.5,ms; kill -9 $PPID")
        assert "status 255" in sh(f"{run} '{ssh} exec sh {here}/bench'", status=1).err
