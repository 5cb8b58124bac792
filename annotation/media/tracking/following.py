"""Following one face through frames, several frames at a time."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import Empty, LifoQueue
from typing import NamedTuple

import cv2
import numpy as np
from av.video.frame import VideoFrame

from annotation.domain.clock import FrameClock
from annotation.media.frame_features import Sighting
from annotation.media.frames import Developer
from annotation.media.points import rounded
from annotation.media.stored import Facts
from annotation.media.tracking.mesh import Face, FaceFinder, Region
from annotation.media.tracking.searching import Search
from annotation.media.tracking.weights import weights

# A frame is measured where the face was this long before, so the frames between can be measured side
# by side. It does not depend on the number of cores, and so neither do the points.
_SECONDS_AHEAD = 0.15
_MAX_AHEAD = 16

_idle_finders: LifoQueue[FaceFinder] = LifoQueue()


@contextmanager
def borrowed_finder() -> Iterator[FaceFinder]:
    """Setting up the networks costs as much as tracking a short clip, so they are kept for the next."""
    try:
        finder = _idle_finders.get_nowait()
    except Empty:
        cv2.setNumThreads(0)  # every core has a frame already, and OpenCV's own threads would only spin
        finder = FaceFinder(weights())
    yield finder
    _idle_finders.put(finder)


class _Seen(NamedTuple):
    frame: int
    picture: np.ndarray
    face: Face | None


class Follower:
    """Give it frames forwards or backwards. Where it is not given the next one, it checks who is there."""

    def __init__(self, facts: Facts, clock: FrameClock) -> None:
        self._clock = clock
        ahead = int(np.clip(round(clock.rate * _SECONDS_AHEAD), 1, _MAX_AHEAD))
        size = facts.width, facts.height
        self._developers = deque(Developer(size, facts.display) for _ in range(ahead))
        self._threads = ThreadPoolExecutor(min(ahead, os.cpu_count() or 1))
        self._pending: deque[Future[_Seen]] = deque()
        self._search = Search()
        self._latest: _Seen | None = None
        self._remembered_at = -np.inf

    def start_from(self, frame: int, picture: np.ndarray, face: Face, is_chosen: bool) -> None:
        self._latest = _Seen(frame, picture, face)
        self._search.remember(picture, face)
        self._search.strict = is_chosen

    def follow(self, frames: Iterable[tuple[int, VideoFrame]]) -> Iterator[Sighting]:
        previous = 0
        for number, frame in frames:
            is_next, previous = abs(number - previous) == 1, number
            while self._pending and not (
                is_next and self._region and len(self._pending) < len(self._developers)
            ):
                yield self._settle()
            self._developers.rotate()
            self._pending.append(self._threads.submit(_see, self._developers[0], number, frame, self._region))
        while self._pending:
            yield self._settle()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    @property
    def _region(self) -> Region | None:
        return self._latest.face.region if self._latest and self._latest.face else None

    def _settle(self) -> Sighting:
        number, picture, face = self._pending.popleft().result()
        seconds = float(self._clock.edges[number])
        face = self._confirmed(number, picture, face)
        if face and abs(seconds - self._remembered_at) >= 1:
            self._search.remember(picture, face)
            self._remembered_at = seconds
        self._latest = _Seen(number, picture, face)
        return Sighting(number, picture, face and rounded(face.points))

    def _confirmed(self, number: int, picture: np.ndarray, face: Face | None) -> Face | None:
        """That face if it is the subject's, or else what a search finds."""
        latest, seconds = self._latest, float(self._clock.edges[number])
        if latest and latest.face:
            if not (face and face.region.holds_same_face(latest.face.region)):
                with borrowed_finder() as finder:
                    face = finder.measure(picture, latest.face.region)
            before, is_next = float(self._clock.edges[latest.frame]), abs(number - latest.frame) <= 1
            if face and (is_next or self._search.has_stayed(picture, face, abs(seconds - before))):
                return face
            with borrowed_finder() as finder:
                self._search.lose(finder, latest.picture, latest.face, seconds if is_next else before)
        with borrowed_finder() as finder:
            return self._search.find(finder, picture, seconds)


def _see(develop: Developer, number: int, frame: VideoFrame, region: Region | None) -> _Seen:
    picture = develop(frame)
    with borrowed_finder() as finder:
        return _Seen(number, picture, region and finder.measure(picture, region))
