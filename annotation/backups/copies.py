"""The copies of the database that facslab takes by itself: each day, and before each migration."""

from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from annotation.backups import snapshots
from annotation.media.files import atomic_write

DAILY, BEFORE_MIGRATION, BEFORE_RESTORE = "daily", "before-migration", "before-restore"
KEPT = {DAILY: 7, BEFORE_MIGRATION: 3, BEFORE_RESTORE: 3}


def folder() -> Path:
    return settings.HOME / "database-copies"


def listed() -> list[Path]:
    return sorted(folder().glob("[0-9]*.sqlite3"), reverse=True)


def migrate() -> None:
    with FileLock(settings.HOME / "locks" / "migrate"):
        executor = MigrationExecutor(connection)
        snapshots.refuse_newer(executor.loader, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if executor.loader.applied_migrations:
                take(BEFORE_MIGRATION)
            call_command("migrate", verbosity=0, skip_checks=True)


def take(reason: str) -> None:
    with _lock():
        with atomic_write(folder() / f"{timezone.now():%Y-%m-%d-%H%M%S}-{reason}.sqlite3") as partial:
            snapshots.write(partial)
        older = [path for path in listed() if path.stem.endswith(reason)][KEPT[reason] :]
        for path in [*older, *folder().glob(".partial-*")]:
            path.unlink()


def take_daily() -> None:
    with _lock():
        if not any(folder().glob(f"{timezone.now():%Y-%m-%d}-*-{DAILY}.sqlite3")):
            take(DAILY)


def start_afresh() -> None:
    """After an erasure: one new copy takes the place of all those that hold what was erased."""
    with _lock():
        for path in folder().glob("*"):
            path.unlink()
        take(DAILY)


def _lock() -> FileLock:
    return FileLock(settings.HOME / "locks" / "copies", is_singleton=True)
