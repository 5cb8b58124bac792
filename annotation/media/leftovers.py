"""Telling what a killed process left half written from what a live one is still writing.

Each process holds a lock for as long as it lives, and puts the lock's name into those of its partial files.
Their age would not tell, as a laptop may sleep in the middle of a job.
"""

import atexit
import os
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

PARTIAL = ".partial-"
MAX_UNSIGNED_SECONDS = 24 * 3600
# In the environment, so that the processes of a pool sign as the parent with which they end.
_WRITER = "FACSLAB_WRITER"


def sign_in(locks: Path) -> None:
    """Once, as the process starts."""
    os.environ[_WRITER] = secrets.token_hex(4)
    lock = FileLock(_lock_file(locks, os.environ[_WRITER]), thread_local=False)
    with _register(locks):
        lock.acquire()
    atexit.register(lock.release)


def partial_prefix() -> str:
    return f"{PARTIAL}{os.environ.get(_WRITER, '')}{secrets.token_hex(3)}-"


def is_abandoned(partial: Path, locks: Path) -> bool:
    if signed := re.match(rf"{PARTIAL}([0-9a-f]{{8}})[0-9a-f]{{6}}-", partial.name):
        return signed[1] != os.environ.get(_WRITER) and not _is_held(_lock_file(locks, signed[1]))
    return partial.stat().st_mtime < time.time() - MAX_UNSIGNED_SECONDS


def ended_writers(locks: Path) -> list[Path]:
    """The lock files of processes that have ended. Delete them once their leftovers are gone."""
    return [path for path in locks.glob("writer-*") if not _is_held(path)]


def _is_held(path: Path) -> bool:
    if not path.exists():
        return False
    with _register(path.parent), suppress(Timeout), FileLock(path).acquire(blocking=False):
        return False
    return True


def _lock_file(locks: Path, writer: str) -> Path:
    return locks / f"writer-{writer}"


def _register(locks: Path) -> FileLock:
    """So that a lock that is made, and not yet held, is not taken for a dead one's."""
    return FileLock(locks / "writers")
