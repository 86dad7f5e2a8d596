"""Starting a server of a test's own, and waiting for it."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import requests


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, 15)


def first_reply(method, address, within_s, **options):
    for _ in range(2 * within_s):
        with suppress(requests.ConnectionError):
            return requests.request(method, address, **options)
        time.sleep(0.5)
    raise TimeoutError(f"nothing answered at {address}")
