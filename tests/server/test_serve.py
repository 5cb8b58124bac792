import re
import socket
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest

from tests.processes import wait_until


def test_serve_starts_safely_from_nothing_and_leaves_nothing_behind(installation):
    with installation.serving() as server:
        link = wait_until(lambda: re.search(r"http\S+/accounts/first/\S+", installation.log.read_text()))[0]
        page = urlopen(link)
        assert "Make the first account" in page.read().decode()
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert urlopen(f"{installation.url}/static/site.css").status == 200
        listening = [c.laddr.ip for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"]
        assert listening == ["127.0.0.1"]
        assert (installation.home / "secret-key").stat().st_mode & 0o077 == 0
        with pytest.raises(HTTPError, match="400"):
            urlopen(Request(link, headers={"Host": "rebound.example"}))

        second = installation.run("serve", "--no-browser", check=False)
        assert (second.returncode, second.stderr.count("\n")) == (1, 1)
        assert "already running" in second.stderr

        workers = wait_until(psutil.Process(server.pid).children)
    wait_until(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers))


def test_a_port_that_is_taken_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in installation.run("serve", "--no-browser", "--port", port, check=False).stderr


def test_the_https_deployment_passes_djangos_checks(installation):
    installation.env["FACSLAB_URL"] = "https://facslab.example.org"
    assert "no issues" in installation.run("check", "--deploy", "--fail-level=WARNING").stdout
