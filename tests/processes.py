"""Runs facslab as users do: real processes on a data folder of their own."""

import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
SHARED = MANAGE.parent.parent / "shared"
PASSWORD = "a long test phrase"
# .ci/windows names another Python, to run the product under Wine.
PYTHON = os.environ.get("FACSLAB_TEST_PYTHON", sys.executable)


def lacking(what):
    """Skip the test, except under .ci/run, which must not pass for want of something that it needs."""
    (pytest.fail if os.environ.get("FACSLAB_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")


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
            # Or each of the many processes would compile Django and SciPy again.
            "PYTHONDONTWRITEBYTECODE": "",
            "FACSLAB_HOME": str(home),
            "FACSLAB_DATABASE_URL": "",
            "FACSLAB_BROKER_URL": "",
            **variables,
        }

    def run(self, *arguments, stdin="", check=True):
        command = [PYTHON, MANAGE, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, input=stdin, capture_output=True, text=True, errors="replace", timeout=600
        )
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, *arguments):
        with self.log.open("a") as log:
            command = [PYTHON, MANAGE, *map(str, arguments)]
            return subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def output(self):
        return self.log.read_text(errors="replace")

    def start_server(self, *arguments):
        self.log.touch()
        starts = self.output().count("Data folder")
        server = self.start("serve", "--no-browser", "--port", self.port, *arguments)
        wait_until(lambda: server.poll() is not None or self.output().count("Data folder") > starts)
        assert server.poll() is None, self.output()
        return server

    @contextmanager
    def serving(self, *arguments):
        server = self.start_server(*arguments)
        try:
            yield server
        finally:
            server.kill()
            server.wait()
