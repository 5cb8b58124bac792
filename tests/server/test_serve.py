import re
import socket
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest

from tests.processes import PASSWORD, wait_until
from tests.remote import Remote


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

        wait_until(lambda: list(installation.home.glob("database-copies/[0-9]*-daily.sqlite3")))
        workers = wait_until(psutil.Process(server.pid).children)
    wait_until(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers))


@pytest.mark.slow
def test_a_port_that_is_taken_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in installation.run("serve", "--no-browser", "--port", port, check=False).stderr


def test_the_https_deployment_passes_djangos_checks(installation):
    installation.env["FACSLAB_URL"] = "https://facslab.example.org"
    assert "no issues" in installation.run("check", "--deploy", "--fail-level=WARNING").stdout


@pytest.mark.services
def test_requests_and_jobs_go_on_after_postgresql_drops_its_connections(installation):
    if not (url := installation.env["FACSLAB_DATABASE_URL"]):
        pytest.skip("needs PostgreSQL, as under .ci/services")
    import psycopg

    def back_up():
        job = remote.post("backup/")["id"]
        wait_until(lambda: remote.get(f"jobs/{job}/")["state"] == "done")

    installation.run("adduser", "lead", "--password-stdin", stdin=PASSWORD)
    with installation.serving():
        remote = Remote(installation, "lead")
        back_up()
        with psycopg.connect(url) as database:
            dropped = database.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            ).fetchall()
        assert dropped
        back_up()
