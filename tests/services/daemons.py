"""Servers that a test starts on loopback, and ends."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

# For what refuses to run as root, or must be shown to work without it.
AS_USER = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] * (os.getuid() == 0)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(address):
    """`address` is a port or a socket's path."""
    is_port = isinstance(address, int)
    with socket.socket(socket.AF_INET if is_port else socket.AF_UNIX) as client:
        return client.connect_ex(("127.0.0.1", address) if is_port else address) == 0


@contextmanager
def open_folder():
    """One that any user may write in."""
    with tempfile.TemporaryDirectory(prefix="perfstream-service-", dir="/tmp") as name:
        os.chmod(name, 0o777)
        yield Path(name)


@contextmanager
def daemon(command, address, **options):
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 120
            while not answers(address):
                alive = process.poll() is None and time.monotonic() < deadline
                assert alive, Path(log.name).read_text()
                time.sleep(0.2)
            yield
        finally:
            process.terminate()
            process.wait(120)
