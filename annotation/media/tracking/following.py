"""Following one face through frames, several frames at a time."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import Empty, LifoQueue
from typing import NamedTuple

import cv2
import numpy as np
from av.video.frame import VideoFrame

from annotation.domain.clock import FrameClock
from annotation.media.frames import Developer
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


class _Sighting(NamedTuple):
    picture: np.ndarray
    face: Face | None


class Follower:
    """Give it neighbouring frames, forwards or backwards. It calls `found` for each in the same order."""

    def __init__(self, facts: Facts, clock: FrameClock, found: Callable[[int, Face | None], None]) -> None:
        self._clock, self._found = clock, found
        ahead = int(np.clip(round(clock.rate * _SECONDS_AHEAD), 1, _MAX_AHEAD))
        size = facts.width, facts.height
        self._developers = deque(Developer(size, facts.display) for _ in range(ahead))
        self._threads = ThreadPoolExecutor(min(ahead, os.cpu_count() or 1))
        self._pending: deque[tuple[int, Future[_Sighting]]] = deque()
        self._search = Search()
        self._latest: _Sighting | None = None
        self._remembered_at = -np.inf

    def start_from(self, picture: np.ndarray, face: Face) -> None:
        self._latest = _Sighting(picture, face)
        self._search.remember(picture, face)
        self._search.strict = True

    def add(self, number: int, frame: VideoFrame) -> None:
        while self._pending and (len(self._pending) == len(self._developers) or self._region is None):
            self._settle()
        self._developers.rotate()
        self._pending.append((number, self._threads.submit(_sight, self._developers[0], frame, self._region)))

    def finish(self) -> None:
        while self._pending:
            self._settle()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    @property
    def _region(self) -> Region | None:
        return self._latest.face.region if self._latest and self._latest.face else None

    def _settle(self) -> None:
        number, future = self._pending.popleft()
        picture, face = future.result()
        seconds = float(self._clock.edges[number])
        if not (face and self._region and face.region.holds_same_face(self._region)):
            face = self._recover(picture, seconds)
        if face and abs(seconds - self._remembered_at) >= 1:
            self._search.remember(picture, face)
            self._remembered_at = seconds
        self._latest = _Sighting(picture, face)
        self._found(number, face)

    def _recover(self, picture: np.ndarray, seconds: float) -> Face | None:
        with borrowed_finder() as finder:
            if self._latest and self._latest.face:
                if face := finder.measure(picture, self._latest.face.region):
                    return face
                self._search.lose(finder, self._latest.picture, self._latest.face, seconds)
            return self._search.find(finder, picture, seconds)


def _sight(develop: Developer, frame: VideoFrame, region: Region | None) -> _Sighting:
    picture = develop(frame)
    with borrowed_finder() as finder:
        return _Sighting(picture, region and finder.measure(picture, region))
