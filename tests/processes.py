"""Runs facslab as users do: real processes on a data folder of their own."""

import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
SHARED = MANAGE.parent.parent / "shared"
PASSWORD = "a long test phrase"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Gave up waiting"
        time.sleep(0.05)
    return result


def lab_services():
    """The variables for a new database on the PostgreSQL server of .ci/services, and its Redis; or none."""
    if not (url := os.environ.get("FACSLAB_TEST_DATABASE_URL")):
        return {}
    import psycopg

    name = f"facslab_{secrets.token_hex(4)}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return {
        "FACSLAB_DATABASE_URL": f"{url.rpartition('/')[0]}/{name}",
        "FACSLAB_BROKER_URL": os.environ["FACSLAB_TEST_BROKER_URL"],
    }


class Installation:
    def __init__(self, home, **variables):
        self.home = Path(home)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.home.with_name(f"{self.home.name}.log")
        self.env = {
            **os.environ,
            "DJANGO_SETTINGS_MODULE": "project.settings",
            "DJANGO_ALLOW_ASYNC_UNSAFE": "",
            "FACSLAB_HOME": str(home),
            "FACSLAB_DATABASE_URL": "",
            "FACSLAB_BROKER_URL": "",
            **variables,
        }

    def run(self, *arguments, stdin="", check=True):
        command = [sys.executable, MANAGE, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True, timeout=600)
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, *arguments):
        with self.log.open("a") as log:
            command = [sys.executable, MANAGE, *map(str, arguments)]
            return subprocess.Popen(command, env=self.env, stdout=log, stderr=log)

    def start_server(self, *arguments):
        self.log.touch()
        starts = self.log.read_text().count("Data folder")
        server = self.start("serve", "--no-browser", "--port", self.port, *arguments)
        wait_until(lambda: server.poll() is not None or self.log.read_text().count("Data folder") > starts)
        assert server.poll() is None, self.log.read_text()
        return server

    @contextmanager
    def serving(self, *arguments):
        server = self.start_server(*arguments)
        try:
            yield server
        finally:
            server.kill()
            server.wait()
