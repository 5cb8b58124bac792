"""A video that stays where the lab keeps it. facslab only ever reads that file.

A link holds the file's digest, and its size and times when the digest was last seen to match. So opening it
costs one `stat`, and the file is read through only after something has touched it.
"""

import json
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from annotation.domain.errors import NotFound
from annotation.media.files import atomic_write, sha256_of

FILE = "link.json"


class State(StrEnum):
    IN_PLACE = "in place"
    MISSING = "missing"
    CHANGED = "changed"
    UNCHECKED = "unchecked"  # the size is right, but the file has been touched


# Coders read these, so they name no file.
_WHAT_TO_DO = "No labels are lost. A lead can find it again on the study's Linked videos page."
REASONS = {
    State.MISSING: f"A linked video cannot be found: its drive is unplugged, or it was moved. {_WHAT_TO_DO}",
    State.CHANGED: f"A linked video has changed since it was imported, so it is not used. {_WHAT_TO_DO}",
}


class VideoLost(NotFound):
    """The fault is not the clip's, so the same work can be done once the video is back."""


def stamp_of(path: Path) -> str:
    """Empty for a file that is not there. An editor can put the time of writing back, but not `ctime`."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class Link(NamedTuple):
    path: str
    size: int
    sha256: str
    stamp: str
    refused_stamp: str = ""  # so that a changed file is read through only once

    @property
    def state(self) -> State:
        """As far as can be told without reading the file."""
        if not (stamp := stamp_of(Path(self.path))):
            return State.MISSING
        if stamp == self.stamp:
            return State.IN_PLACE
        differs = stamp == self.refused_stamp or not stamp.startswith(f"{self.size} ")
        return State.CHANGED if differs else State.UNCHECKED


def to(video: Path) -> Link:
    """The stamp is taken first, so a file that is written to meanwhile does not pass for checked."""
    path = video.resolve()
    stamp = stamp_of(path)
    return Link(str(path), path.stat().st_size, sha256_of(path), stamp)


def read(root: Path) -> Link | None:
    try:
        return Link(**json.loads((root / FILE).read_bytes()))
    except FileNotFoundError:
        return None


def save(root: Path, link: Link) -> None:
    with atomic_write(root / FILE) as partial:
        partial.write_text(json.dumps(link._asdict()))


def checked(root: Path, link: Link) -> Path:
    """The video, if it still is the one that was imported."""
    if (state := link.state) == State.UNCHECKED:
        # The editor asks for many frames at once, and one reading serves them all.
        with FileLock(root / "link.lock"):
            link = read(root) or link
            if link.state == State.UNCHECKED:
                save(root, link := _read_through(link))
        state = link.state
    if state != State.IN_PLACE:
        raise VideoLost(REASONS.get(state, REASONS[State.CHANGED]))
    return Path(link.path)


def _read_through(link: Link) -> Link:
    try:
        now = to(Path(link.path))
    except OSError as error:
        raise VideoLost(REASONS[State.MISSING]) from error
    return now if now.sha256 == link.sha256 else link._replace(refused_stamp=now.stamp)
