"""Keeping the folder of things that can be made again within a set size.

What was used longest ago goes first. A file is held by dating it ahead, which every process can see.
"""

import os
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from annotation.media import stored
from annotation.media.files import atomic_write, partial_path, remove
from annotation.media.folder import ClipFolder
from annotation.media.leftovers import PARTIAL

HOLD_SECONDS = 180
# The rest is room for what is written before the next look.
_SHARE_KEPT = 0.85

_written: Counter[Path] = Counter()
_trimming = threading.Lock()


def fetch(path: Path, *, held: bool = False) -> bytes | None:
    """The file's content, counting this as a use. A power cut can leave a file empty, which is a miss."""
    try:
        _use(path, held)
        return path.read_bytes() or None
    except OSError:
        return None


def hold(path: Path) -> int:
    """For a while, it goes only after all that is not held. Returns its size, or 0 if it is not there."""
    try:
        _use(path, held=True)
        return path.stat().st_size
    except OSError:
        return 0


def held_bytes(path: Path) -> int:
    """Its size if it is held, or else 0."""
    try:
        status = path.stat()
    except OSError:
        return 0
    return status.st_size * (status.st_mtime > time.time())


def _use(path: Path, held: bool) -> None:
    until = time.time() + HOLD_SECONDS
    os.utime(path, (until, until) if held else None)


def keep(folder: ClipFolder, path: Path, content: bytes, limit: int, *, held: bool = False) -> None:
    """Store if possible: on a full disk the caller has its content all the same."""
    with suppress(OSError):
        if held:
            with atomic_write(path) as partial:
                partial.write_bytes(content)
            hold(path)
        else:  # too many and too small to wait for the disk with each
            path.parent.mkdir(parents=True, exist_ok=True)
            (partial := partial_path(path)).write_bytes(content)
            partial.replace(path)
    count_in(folder, len(content), limit)


def count_in(folder: ClipFolder, size: int, limit: int) -> None:
    """After writing so many bytes into the folder's cache."""
    if not stored.exists(folder):  # it was erased meanwhile
        remove(folder.cache)
    root = folder.cache.parent
    # Looking at every file is slow, so do it at first and then once for each twentieth of the limit.
    due = root not in _written or _written[root] + size > limit / 20
    _written[root] += size
    if due and _trimming.acquire(blocking=False):
        try:
            _written[root] = 0
            trim(root, limit)
        finally:
            _trimming.release()


def trim(root: Path, limit: int) -> None:
    """One file that takes half of the limit stays only while it is held, and pushes nothing else out."""
    files, now = [], time.time()
    for path in (Path(folder, name) for folder, _, names in os.walk(root) for name in names):
        with suppress(OSError):
            status = path.stat()
            if path.name.startswith(PARTIAL):
                continue
            if status.st_size <= limit / 2:
                files.append((status.st_mtime_ns, status.st_size, str(path)))
            elif status.st_mtime < now:
                path.unlink()
    excess = sum(size for _, size, _ in files) - _SHARE_KEPT * limit
    for _, size, name in sorted(files):
        if excess <= 0:
            return
        with suppress(OSError):  # Windows keeps a file that is being read
            Path(name).unlink()
            excess -= size
