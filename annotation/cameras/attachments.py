"""What is attached to a recording. It lies in that one's folder, to be backed up and erased with it."""

import json
from typing import NamedTuple

import numpy as np

from annotation.domain.labels import Span, spans_of
from annotation.media import stored
from annotation.media.files import atomic_write
from annotation.media.folder import ClipFolder

CAMERA, SOUND = "camera", "sound"
KINDS = {CAMERA: "second camera", SOUND: "sound file"}
MAX_OFFSET = 86_400


class Attachment(NamedTuple):
    kind: str
    key: str
    name: str
    duration: float
    offset: float
    """The time on the recording's clock that is 0 on the attachment's."""
    found_offset: float | None
    """What the sound said, if it said anything."""
    own_sound: stored.Sound | None = None
    """The video's own, to which it goes back when a sound file is removed."""


def folder_for(recording: ClipFolder, key: str) -> ClipFolder:
    return ClipFolder(recording.root / f"attached-{key}", recording.cache / f"attached-{key}")


def read(recording: ClipFolder, kind: str) -> Attachment | None:
    path = recording.root / f"{kind}.json"
    if not path.exists():
        return None
    found = Attachment(**json.loads(path.read_text()))
    return found._replace(own_sound=found.own_sound and stored.Sound(*found.own_sound))


def read_all(recording: ClipFolder) -> list[Attachment]:
    return [found for kind in KINDS if (found := read(recording, kind))]


def save(recording: ClipFolder, attachment: Attachment) -> None:
    with atomic_write(recording.root / f"{attachment.kind}.json") as partial:
        partial.write_text(json.dumps(attachment._asdict()))


def forget(recording: ClipFolder, kind: str) -> None:
    (recording.root / f"{kind}.json").unlink(missing_ok=True)


def matching_frames(clip: ClipFolder, camera: Attachment) -> tuple[np.ndarray, Span | None]:
    """The camera's frame in the middle of each of the clip's, and the clip's frames during which it ran."""
    clock = stored.read_clock(folder_for(clip, camera.key))
    times = stored.read_clock(clip).middles + clip.start - camera.offset
    running = spans_of((clock.edges[0] <= times) & (times < clock.edges[-1]))
    return clock.frame_at(times), running[0] if running else None
