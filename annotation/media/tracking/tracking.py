"""Tracking the frames that are wanted and not yet done, and measuring them in the same decoding."""

import hashlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain

import numpy as np

from annotation.domain.progress import Progress, quiet
from annotation.media import stored
from annotation.media.crops import pose_of, steadied, steadying_reach
from annotation.media.decoding import Index
from annotation.media.folder import ClipFolder
from annotation.media.frame_features import FrameFeature, Sighting, measured
from annotation.media.frames import decode_original, read_frame
from annotation.media.points import BLOCK
from annotation.media.tracking.following import Follower, borrowed_finder
from annotation.media.tracking.mesh import Face, face_of
from annotation.media.tracking.pieces import Pieces, discard
from annotation.media.tracking.routes import decoded, routes, wanted_frames
from annotation.media.tracking.searching import FaceBox, face_in_box
from annotation.media.tracking.weights import weights


def boxed_face(folder: ClipFolder, box: FaceBox) -> tuple[np.ndarray, Face]:
    picture = read_frame(folder, box.frame)
    with borrowed_finder() as finder:
        return picture, face_in_box(finder, picture, box)


def track(
    folder: ClipFolder,
    progress: Progress = quiet,
    box: FaceBox | None = None,
    *,
    again: bool = True,
    clips: Callable[[], list[slice]] = lambda: [slice(None)],
    features: Sequence[FrameFeature] = (),
) -> None:
    """Follow the person in the box both ways from its frame, or the largest face from the start.

    Without `again`, frames are added to the track that is there. `clips` gives the frames that are wanted,
    and is asked after each piece, as trials can arrive meanwhile.
    """
    earlier = None if again else stored.read_track(folder)
    if earlier and earlier.covers(*clips()):
        discard(folder)
        return
    weights()
    key = hashlib.sha256(repr((box, earlier and earlier.stamp)).encode()).hexdigest()[:16]
    pieces = Pieces(folder, key, features)
    if earlier:
        pieces.take_over(earlier)
    while True:
        asked = clips()
        with closing(_track_missing(folder, pieces, box, asked, progress)) as steps:
            if all(clips() == asked for _ in steps):
                break
    pieces.finish()


def _track_missing(
    folder: ClipFolder, pieces: Pieces, box: FaceBox | None, clips: list[slice], progress: Progress
) -> Generator[None, None, None]:
    """Yields after each piece."""
    facts, clock = stored.read_facts(folder), stored.read_clock(folder)
    wanted, glances = wanted_frames(clips, clock, Index.load(folder.root / stored.INDEX).entries[:, 0])
    wanted |= glances
    total, done = int(wanted.sum()), int((wanted & pieces.done).sum())

    def reported(sightings: Iterable[Sighting]) -> Iterator[Sighting]:
        nonlocal done
        for sighting in sightings:
            progress(min(1, done / total), "Tracking the face")
            done += 1
            yield sighting

    for route, way in routes(wanted & ~pieces.done, glances, box.frame if box else 0):
        with closing(Follower(facts, clock)) as follower, decode_original(folder) as decoder:
            if start := _last_seen(folder, pieces, int(route[0]), way):
                follower.start_from(*start, is_chosen=bool(box))
            elif box:
                follower.start_from(box.frame, *boxed_face(folder, box), is_chosen=True)
            sightings = reported(follower.follow(decoded(decoder, route, way, facts.width * facts.height)))
            if any(feature.needs_pose for feature in pieces.features):
                sightings = _with_poses(sightings, clock.rate)
            for batch in measured(sightings, pieces.features, (facts.width, facts.height)):
                pieces.add(batch)
                yield


def _last_seen(
    folder: ClipFolder, pieces: Pieces, frame: int, way: int
) -> tuple[int, np.ndarray, Face] | None:
    """The nearest frame on the way here that shows the subject, or else the nearest ahead."""
    done = np.flatnonzero(pieces.done)[::way]
    behind = done * way < frame * way
    frames = np.concatenate([done[behind][::-1], done[~behind]])
    for first in range(0, len(frames), BLOCK):
        block = frames[first : first + BLOCK]
        for number, points in zip(block.tolist(), pieces.points(block), strict=True):
            if not np.isnan(points[0, 0]):
                return number, read_frame(folder, number), face_of(points)
    return None


def _with_poses(sightings: Iterable[Sighting], rate: float) -> Iterator[Sighting]:
    """A pose is steadied by the frames on both sides, so each picture waits for the next few."""
    reach, unseen = steadying_reach(rate), np.full(4, np.nan)
    waiting: deque[Sighting] = deque()
    poses: dict[int, np.ndarray] = {}
    for sighting in chain(sightings, [None] * reach):
        if sighting:
            waiting.append(sighting)
            if sighting.points is not None:
                poses[sighting.frame] = pose_of(sighting.points)
        if len(waiting) > reach or (waiting and not sighting):
            due = waiting.popleft()
            if due.points is not None:
                around = [
                    poses.get(frame, unseen) for frame in range(due.frame - reach, due.frame + reach + 1)
                ]
                due = due._replace(pose=steadied(np.array(around), rate)[reach])
            yield due
