"""Clearing the data folder of what killed processes and forgotten uploads have left."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

from annotation.media import leftovers
from annotation.media.files import partial_path, remove
from annotation.models import Recording, Upload

ABANDONED_AFTER_DAYS = 7
_UNSAVED = "unsaved"


@contextmanager
def until_saved(staged: Path, place: Path) -> Iterator[None]:
    """Mark a recording's folder from before it is moved into place until its row has been committed.

    Without the mark it is never removed: after going back to an older database it may be the only copy.
    """
    mark = partial_path(staged / _UNSAVED)
    mark.touch()
    yield
    (place / mark.name).unlink(missing_ok=True)


def sweep_if_needed() -> None:
    """Costs next to nothing unless a process has ended since the last time."""
    if ended := leftovers.ended_writers(settings.HOME / "locks"):
        sweep()
        for lock in ended:
            with suppress(OSError):
                lock.unlink()


def sweep() -> None:
    for partial in list(settings.HOME.rglob(f"{leftovers.PARTIAL}*")):
        # Someone else may be sweeping too.
        with suppress(FileNotFoundError):
            if leftovers.is_abandoned(partial, settings.HOME / "locks"):
                _remove(partial)
    for received in (settings.HOME / "uploads").glob("[0-9a-f]*/original"):
        with suppress(OSError):
            if time.time() - received.stat().st_mtime > ABANDONED_AFTER_DAYS * 86400:
                shutil.rmtree(received.parent)


def _remove(partial: Path) -> None:
    folder = partial.parent
    is_mark = partial.name.endswith(f"-{_UNSAVED}") and folder.parent == settings.HOME / "clips"
    if not is_mark or Recording.objects.filter(pk=folder.name).exists():
        remove(partial)
    elif not Upload.objects.filter(key=folder.name).exists():  # or its job takes the folder back
        remove(folder)
