"""Writing a file so that a crash leaves the old one or the new one, and telling one file from another."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from annotation.media.leftovers import partial_prefix

SECONDS_TO_CLOSE = 30 if os.name == "nt" else 0


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, and rename it to `path` if nothing went wrong."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(path)
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        once_closed(lambda: partial.replace(path))
    finally:
        partial.unlink(missing_ok=True)


def partial_path(path: Path) -> Path:
    """Whatever has such a name is removed soon after this process has ended."""
    return path.with_name(partial_prefix() + path.name)


def remove(path: Path) -> None:
    """A file or a folder, if it is there."""
    once_closed(lambda: shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True))


def once_closed(action: Callable[[], object]) -> None:
    """Windows can neither delete nor replace a file while any process reads it, so wait for the reader."""
    deadline = time.monotonic() + SECONDS_TO_CLOSE
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            action()
            return
        time.sleep(0.1)
    action()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
