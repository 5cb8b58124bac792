"""Tracking a whole clip into its folder."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count

import numpy as np
from av.video.frame import VideoFrame

from annotation.domain.progress import Progress, quiet
from annotation.media import stored
from annotation.media.crops import pose_of, steadied
from annotation.media.decoding import Decoder
from annotation.media.files import atomic_write
from annotation.media.folder import ClipFolder
from annotation.media.frames import decode_original, read_frame
from annotation.media.tracking.following import Follower, borrowed_finder
from annotation.media.tracking.mesh import Face
from annotation.media.tracking.searching import FaceBox, face_in_box
from annotation.media.tracking.weights import weights

_NO_FACE = np.full((stored.POINT_COUNT, 3), np.nan, "<f4")
_PIXELS_HELD_FOR_GOING_BACK = 130_000_000


@contextmanager
def _following(folder: ClipFolder) -> Iterator[Callable[[], Follower]]:
    """Yield a maker of followers that write to one table. A mapped one would fill the memory."""
    facts, clock = stored.read_facts(folder), stored.read_clock(folder)
    poses = np.full((facts.frame_count, 4), np.nan)
    with atomic_write(folder.track / stored.POINTS) as partial, partial.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (facts.frame_count, *_NO_FACE.shape)}
        np.lib.format.write_array_header_1_0(file, header)
        start = file.tell()

        def found(number: int, face: Face | None) -> None:
            file.seek(start + number * _NO_FACE.nbytes)
            file.write((face.points if face else _NO_FACE).astype("<f4").tobytes())
            if face:
                poses[number] = pose_of(face.points)

        yield lambda: Follower(facts, clock, found)
        if not np.isnan(poses).all():
            stored.save_array(folder.track / stored.POSES, steadied(poses, clock.rate))
        else:
            (folder.track / stored.POSES).unlink(missing_ok=True)
    shutil.rmtree(folder.features, ignore_errors=True)


@contextmanager
def tracking(folder: ClipFolder) -> Iterator[Callable[[VideoFrame], None]]:
    """Yield a function to be called with every decoded frame in turn. It follows the largest face."""
    numbers = count()
    with _following(folder) as new_follower, closing(new_follower()) as follower:
        yield lambda frame: follower.add(next(numbers), frame)
        follower.finish()


def boxed_face(folder: ClipFolder, box: FaceBox) -> tuple[np.ndarray, Face]:
    picture = read_frame(folder, box.frame)
    with borrowed_finder() as finder:
        return picture, face_in_box(finder, picture, box)


def track(folder: ClipFolder, progress: Progress = quiet, box: FaceBox | None = None) -> None:
    """Follow the person in the box both ways from its frame, or the largest face from the start."""
    weights()
    facts, done = stored.read_facts(folder), count()
    chosen, first = (boxed_face(folder, box), box.frame) if box else (None, 0)
    with _following(folder) as new_follower, decode_original(folder) as decoder:
        forwards = ((number, decoder.frame(number)) for number in range(first, facts.frame_count))
        for frames in (forwards, _backwards(decoder, first, facts)):
            with closing(new_follower()) as follower:
                if chosen:
                    follower.start_from(*chosen)
                for number, frame in frames:
                    progress(next(done) / facts.frame_count, "Tracking the face")
                    follower.add(number, frame)
                follower.finish()


def _backwards(decoder: Decoder, before: int, facts: stored.Facts) -> Iterator[tuple[int, VideoFrame]]:
    """Video decodes only forwards, so go back a block at a time."""
    block = max(1, _PIXELS_HELD_FOR_GOING_BACK // (facts.width * facts.height))
    for end in range(before, 0, -block):
        yield from reversed([(number, decoder.frame(number)) for number in range(max(0, end - block), end)])
