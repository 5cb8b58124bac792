"""Keeping the folder of things that can be made again within a set size."""

import os
import secrets
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

_written: Counter[Path] = Counter()
_trimming = threading.Lock()


def fetch(path: Path) -> bytes | None:
    """The file's content, counting this as a use. A power cut can leave a file empty, which is a miss."""
    try:
        os.utime(path)
        return path.read_bytes() or None
    except OSError:
        return None


def keep(path: Path, content: bytes, root: Path, limit: int) -> None:
    """Store if possible: on a full disk the caller has its content all the same."""
    partial = path.with_name(f".partial-{secrets.token_hex(4)}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    # Looking at every file is slow, so do it at first and then once for each twentieth of the limit.
    due = root not in _written or _written[root] + len(content) > limit / 20
    _written[root] += len(content)
    if due and _trimming.acquire(blocking=False):
        try:
            _written[root] = 0
            _trim(root, limit)
        finally:
            _trimming.release()


def _trim(root: Path, limit: int) -> None:
    """Delete what was used longest ago, leaving room for what is written before the next look."""
    files = []
    for folder, _, names in os.walk(root):
        for name in names:
            with suppress(OSError):
                status = Path(folder, name).stat()
                files.append((status.st_mtime_ns, status.st_size, folder, name))
    excess = sum(size for _, size, _, _ in files) - 0.85 * limit
    for _, size, folder, name in sorted(files):
        if excess <= 0:
            return
        with suppress(OSError):
            Path(folder, name).unlink()
            excess -= size
