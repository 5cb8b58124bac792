"""Which faces a recording shows, from a few of its frames. The answer lies in the recording's folder."""

import json
from typing import NamedTuple

import numpy as np

from annotation.media import stored
from annotation.media.files import atomic_write
from annotation.media.folder import ClipFolder

FACES = "faces.json"
MAX_SAMPLES, FRAMES_A_SAMPLE = 5, 250
THUMBNAIL_SIZE = 320, 240
_TILE_LEVELS = 3


class SeenFace(NamedTuple):
    """A square around a head, by its middle, in pixels of one upright frame of the whole recording."""

    frame: int
    x: float
    y: float
    side: float

    @property
    def box(self) -> dict[str, float]:
        """As an appearance's `face_box`: narrower than the square, to leave out a neighbour."""
        side = self.side * 0.6
        return {"frame": self.frame, "x": self.x - side / 2, "y": self.y - side / 2} | {
            "width": side,
            "height": side,
        }

    def distance(self, x: float, y: float) -> float:
        """From the middle, in sides."""
        return float(np.hypot(x - self.x, y - self.y)) / self.side


def sampled_frames(frame_count: int) -> list[int]:
    """The middles of equal stretches. A short clip has one, so that looking costs little beside tracking."""
    count = min(MAX_SAMPLES, max(1, frame_count // FRAMES_A_SAMPLE))
    return [(2 * number + 1) * frame_count // (2 * count) for number in range(count)]


def has_looked(folder: ClipFolder) -> bool:
    return (folder.root / FACES).exists()


def read_faces(folder: ClipFolder) -> list[SeenFace]:
    """From left to right."""
    rows = json.loads((folder.root / FACES).read_text()) if has_looked(folder) else []
    return [SeenFace(*row) for row in rows]


def look(folder: ClipFolder, frame: int | None = None) -> list[SeenFace]:
    """Store the faces of this frame, or of the sampled frame that has the most."""
    from annotation.media.frames import FrameReader
    from annotation.media.tracking.following import borrowed_finder
    from annotation.media.tracking.searching import faces_in, tiles_of

    frames = sampled_frames(stored.read_facts(folder.whole).frame_count) if frame is None else [frame]
    most: list[SeenFace] = []
    with FrameReader(folder.whole) as reader, borrowed_finder() as finder:
        for number in frames:
            picture = reader.picture(number)
            found = faces_in(finder, picture, tiles_of(picture, _TILE_LEVELS))
            most = max(most, sorted(SeenFace(number, *face.region[:3]) for face in found), key=len)
    with atomic_write(folder.root / FACES) as partial:
        partial.write_text(json.dumps(most))
    return most


def thumbnail(folder: ClipFolder, face: SeenFace) -> bytes:
    from annotation.media.cropping import warp
    from annotation.media.crops import placing
    from annotation.media.frames import read_frame, to_jpeg

    width, height = THUMBNAIL_SIZE
    matrix = placing(face.x, face.y, (face.side * width / height, face.side), 0, THUMBNAIL_SIZE)
    return to_jpeg(warp(read_frame(folder.whole, face.frame), matrix, THUMBNAIL_SIZE))
