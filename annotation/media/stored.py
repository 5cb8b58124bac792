"""What ingest leaves in a clip's folder, and how to read it back without a video library."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.media.files import atomic_write, once_closed, remove_folder
from annotation.media.folder import ClipFolder

FACTS = "facts.json"
CLOCK = "clock.npy"
INDEX = "index.npz"
SOUND = "sound.pcm"
PEAKS = "peaks.npy"
THUMBNAIL = "thumbnail.jpg"
PROXY = "proxy.mp4"
PROXY_INDEX = "proxy-index.npz"
POINTS = "points.npy"
POSES = "poses.npy"

SAMPLE_RATE = 16000
POINT_COUNT = 468
VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".mpg", ".mpeg", ".avi", ".mkv", ".webm", ".mts", ".m2ts", ".wmv"}
)


@dataclass(frozen=True)
class Facts:
    """`width` and `height` are those of the upright picture with square pixels."""

    width: int
    height: int
    quarter_turns: int  # anticlockwise, from the stored picture to the upright one
    frame_count: int
    has_sound: bool
    proxy_lead: float  # a player cannot show times below zero, so the proxy's run ahead by this much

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
    return Facts(**json.loads((folder.root / FACTS).read_text()))


def read_clock(folder: ClipFolder) -> FrameClock:
    # Reports read thousands, and np.load takes ten times as long, over a header that is always the same.
    content = (folder.root / CLOCK).read_bytes()
    return FrameClock(np.frombuffer(content, "<f8", offset=content.index(b"\n", 10) + 1))


def read_sound(folder: ClipFolder) -> np.ndarray | None:
    """Mono samples at SAMPLE_RATE, mapped from disk. The first is at time 0 on the clip's clock."""
    path = folder.root / SOUND
    return np.memmap(path, "<i2", "r") if path.exists() else None


def has_proxy(folder: ClipFolder) -> bool:
    return (folder.root / PROXY_INDEX).exists()


def has_face(folder: ClipFolder) -> bool:
    return (folder.root / POSES).exists()


def is_tracked(folder: ClipFolder) -> bool:
    return (folder.root / POINTS).exists()


def tracking_version(folder: ClipFolder) -> int:
    """Changes whenever the face is tracked again; 0 before the first time."""
    return (folder.root / POINTS).stat().st_mtime_ns // 1000 if is_tracked(folder) else 0


def read_points(folder: ClipFolder) -> np.ndarray | None:
    """Frames x 468 x 3, in pixels of the upright frame, mapped from disk. NaN where there is no face."""
    return np.load(folder.root / POINTS, mmap_mode="r") if is_tracked(folder) else None


def exists(folder: ClipFolder) -> bool:
    return (folder.root / FACTS).exists()


def remove(folder: ClipFolder) -> None:
    """The facts go first, which tells any process that keeps the video open to close it."""
    once_closed(lambda: (folder.root / FACTS).unlink(missing_ok=True))
    remove_folder(folder.root)
    remove_folder(folder.cache)
