import threading
import webbrowser
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from annotation.accounts import accounts
from annotation.backups.upkeep import keep_up
from annotation.domain.errors import UserError
from annotation.management.base import FacslabCommand, only_server
from project.workers import keep_workers

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MAX_REQUEST_BYTES = 2**30


class Command(FacslabCommand):
    help = "Start the site and its background workers, and open the browser."
    runs_own_jobs = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets the lab's network in")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-browser", action="store_true")
        parser.add_argument("--no-workers", action="store_true", help="leave jobs to `facslab worker`")

    def handle(self, *, host: str, port: int, no_browser: bool, no_workers: bool, **options: Any) -> None:
        with only_server():
            server = _listen(host, port)
            self._announce(host, port, no_browser)
            if not no_workers:
                threading.Thread(target=keep_workers, daemon=True).start()
            threading.Thread(target=keep_up, daemon=True).start()
            # After the first page can be served, and before the first clip is opened.
            threading.Thread(target=import_module, args=["annotation.media.stills"], daemon=True).start()
            server.run()

    def _announce(self, host: str, port: int, no_browser: bool) -> None:
        name = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        address = settings.PUBLIC_URL or f"http://{name}:{port}"
        self.stdout.write(f"facslab is running at {address}/ (Ctrl+C stops it)")
        self.stdout.write(f"Data folder: {settings.HOME}")
        first_account = accounts.first_account_path()
        if first_account:
            self.stdout.write(f"Make the first account with this one-time link:\n  {address}{first_account}")
        self.stdout.flush()
        if not no_browser:
            threading.Thread(
                target=webbrowser.open, args=[address + (first_account or "/")], daemon=True
            ).start()


def _listen(host: str, port: int) -> Any:
    if host not in LOOPBACK and not settings.PUBLIC_URL:
        # Colleagues reach a lab machine by names and addresses that it does not know itself.
        settings.ALLOWED_HOSTS = ["*"]
    behind_proxy = {"trusted_proxy": host, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    get_resolver().url_patterns  # noqa: B018  (load the pages now, not during the first request)
    try:
        return waitress.create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=12,
            # Every paused video player holds a connection open.
            connection_limit=400,
            # The default of 8 kB triples the work of an upload.
            recv_bytes=2**18,
            max_request_body_size=MAX_REQUEST_BYTES,
            ident="facslab",
            **(behind_proxy if settings.PUBLIC_URL and host in LOOPBACK else {}),
        )
    except (OSError, ValueError, OverflowError) as error:
        raise UserError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
