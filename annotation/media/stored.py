"""What ingest leaves in a clip's folder, and how to read it back without a video library."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.media.files import atomic_write, remove
from annotation.media.folder import ClipFolder
from annotation.media.points import Points, Track, open_track

FACTS = "facts.json"
CLOCK = "clock.npy"
INDEX = "index.npz"
SOUND = "sound.pcm"
PEAKS = "peaks.npy"
THUMBNAIL = "thumbnail.jpg"
TRACK = "track.npz"
POINTS = "points.npy"  # the track as version 0.1.0 stored it
PIECES = "pieces"
POSES = "poses.npy"

SOUND_FILE = "file"  # as the choice of a track: the sound file beside the video
SAMPLE_RATE = 16000
THUMBNAIL_SIDE = 320
# A file with one of these endings is meant as a video. One with another ending may still be read as one.
VIDEO_SUFFIXES = frozenset(
    {
        *(".mp4", ".m4v", ".mov", ".mpg", ".mpeg", ".avi", ".mkv", ".webm", ".mts", ".m2ts", ".wmv", ".ts"),
        *(".m2t", ".mxf", ".flv", ".vob", ".3gp", ".dv", ".mod", ".tod", ".ogv", ".asf"),
    }
)


class Display(NamedTuple):
    """What is done to a decoded frame to show it."""

    quarter_turns: int = 0
    mirrored: bool = False
    first_field: int | None = None
    hdr: str = ""


class Sound(NamedTuple):
    """Which of a recording's sound is used. Tracks and channels count from 0, and no channel is their mix."""

    track: int = 0
    channel: int | None = None
    file_digest: str = ""  # of the sound file, where the track is in that and not in the video


FIRST_TRACK = Sound()


@dataclass(frozen=True)
class Facts:
    """`width` and `height` are those of the upright picture with square pixels."""

    width: int
    height: int
    quarter_turns: int  # anticlockwise, from the stored picture to the upright one
    frame_count: int
    has_sound: bool
    proxy_lead: float  # a player cannot show times below zero, so the proxy's run ahead by this much
    # Version 0.1.0 stored none of the following, and its recordings stay as they were coded.
    mirrored: bool = False  # left and right are swapped before turning
    first_field: int | None = None
    hdr: str = ""
    sound: Sound = FIRST_TRACK
    unfinished: bool = False

    @property
    def display(self) -> Display:
        return Display(self.quarter_turns, self.mirrored, self.first_field, self.hdr)

    def size_within(self, longest: int) -> tuple[int, int]:
        scale = min(1, longest / max(self.width, self.height))
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))


def save_array(path: Path, array: np.ndarray) -> None:
    with atomic_write(path) as partial:
        np.save(partial, array)


def save_facts(folder: ClipFolder, facts: Facts) -> None:
    with atomic_write(folder.root / FACTS) as partial:
        partial.write_text(json.dumps(asdict(facts)))


def read_facts(folder: ClipFolder) -> Facts:
    fields = json.loads((folder.root / FACTS).read_text())
    facts = Facts(**fields | {"sound": Sound(*fields.get("sound", ()))})
    if not folder.excerpt:
        return facts
    return replace(facts, frame_count=folder.excerpt.frame_count, proxy_lead=0.0)


def read_clock(folder: ClipFolder) -> FrameClock:
    # Reports read thousands, and np.load takes ten times as long, over a header that is always the same.
    content = (folder.root / CLOCK).read_bytes()
    clock = FrameClock(np.frombuffer(content, "<f8", offset=content.index(b"\n", 10) + 1))
    return folder.excerpt.clock_in(clock) if folder.excerpt else clock


def read_sound(folder: ClipFolder) -> np.ndarray | None:
    """Mono samples at SAMPLE_RATE, mapped from disk. The first is at time 0 on the clip's clock."""
    path = folder.root / SOUND
    sound = np.memmap(path, "<i2", "r") if path.exists() else None
    if sound is None or not folder.excerpt:
        return sound
    first, after = (round(time * SAMPLE_RATE) for time in (folder.excerpt.start, folder.excerpt.end))
    return (
        sound[first:after]
        if first >= 0 and after <= len(sound)
        else samples_at(sound, np.arange(first, after))
    )


def samples_at(sound: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """With silence outside the sound."""
    return sound.take(positions, mode="clip") * ((positions >= 0) & (positions < len(sound)))


def read_track(folder: ClipFolder) -> Track | None:
    """That of the whole recording, which may cover only its trials."""
    for name in (TRACK, POINTS):
        with suppress(FileNotFoundError):
            return open_track(folder.track / name)
    return None


def is_tracked(folder: ClipFolder) -> bool:
    """Whether every frame of the clip has been looked at."""
    track = read_track(folder)
    return bool(track and track.covers(folder.frames))


def has_face(folder: ClipFolder) -> bool:
    return (folder.track / POSES).exists() and is_tracked(folder)


def tracking_version(folder: ClipFolder) -> int:
    """Changes whenever the face is tracked again or further; 0 before the first time."""
    return track.version if (track := read_track(folder)) else 0


def read_points(folder: ClipFolder) -> Points | None:
    """Frames x 468 x 3, in pixels of the upright frame. NaN where there is no face."""
    track = read_track(folder)
    return Points(track, folder.frames) if track and track.covers(folder.frames) else None


def exists(folder: ClipFolder) -> bool:
    return (folder.root / FACTS).exists()


def prune(folder: Path, *, video: bool, clock: bool, track: bool) -> None:
    """Delete all but the parts that are named. A folder can hold a recording, an appearance, or both."""

    def is_kept(path: Path) -> bool:
        if path.name in (TRACK, POINTS, PIECES, POSES, "features") or path.name.startswith("suggested"):
            return track
        return video or (clock and path.name == CLOCK)

    # The facts go first, which tells any process that keeps the video open to close it.
    for path in sorted(filterfalse(is_kept, folder.glob("*")), key=lambda path: path.name != FACTS):
        remove(path)
    with suppress(OSError):
        folder.rmdir()
