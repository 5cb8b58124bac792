"""What every facslab command does: migrate when needed, show progress, and fail with one message."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError
from filelock import FileLock, Timeout

from annotation.backups import copies
from annotation.core.errors import explained
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.management.progress import progress_bar, progress_lines


def only_server() -> AbstractContextManager:
    """Keeps `serve`, and what must not run beside it, to one at a time on a data folder."""
    try:
        return FileLock(settings.HOME / "locks" / "serve").acquire(blocking=False)
    except Timeout:
        raise UserError(f"facslab is already running on the data folder {settings.HOME}.") from None


class FacslabCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }
    runs_own_jobs = True

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            copies.migrate()
            with jobs.without_workers() if self.runs_own_jobs else nullcontext():
                return super().execute(*args, **options)
        except Exception as error:
            if known := explained(error):
                raise CommandError(known) from error
            if isinstance(error, OSError) and error.filename:
                raise CommandError(f"{error.filename}: {error.strerror}.") from error
            if isinstance(error, OperationalError):
                raise CommandError(f"The database cannot be used: {error}") from error
            raise

    def progress(self, title: str) -> AbstractContextManager[Progress]:
        """On standard error, so that standard output holds only the result."""
        return progress_bar(title) if self.stderr.isatty() else nullcontext(progress_lines(title))
