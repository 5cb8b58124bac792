"""Decoders of originals, kept where they stopped, since the next request is often for the next frames."""

import functools
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from annotation.media import stored
from annotation.media.decoding import Decoder
from annotation.media.folder import ClipFolder
from annotation.media.frames import decode_original

_MAX_IDLE = 8
# An open file keeps a drive from being ejected.
_MAX_IDLE_SECONDS = 30


class _Idle(NamedTuple):
    recording: ClipFolder
    decoder: Decoder
    since: float


_idle: list[_Idle] = []
_idle_lock = threading.Lock()


def distance_to(folder: ClipFolder, frame: int) -> float:
    """How many frames lie between this one and the nearest decoder that has stopped before it."""
    with _idle_lock:
        return min((_distance(idle, frame) for idle in _idle_of(folder)), default=math.inf)


def _idle_of(folder: ClipFolder) -> list[_Idle]:
    return [idle for idle in _idle if idle.recording.root == folder.root]


def _distance(idle: _Idle, frame: int) -> float:
    at = idle.decoder.next_frame
    return math.inf if at is None or at > frame else frame - at


@contextmanager
def borrowed(folder: ClipFolder, first: int) -> Iterator[Decoder]:
    """The one that is nearest to the frame `first`. It counts the frames of the whole recording."""
    _start_closing()
    with _idle_lock:
        if nearest := min(_idle_of(folder), key=lambda idle: _distance(idle, first), default=None):
            _idle.remove(nearest)
    decoder = nearest.decoder if nearest else decode_original(folder)
    try:
        yield decoder
    finally:
        with _idle_lock:
            _idle.append(_Idle(folder, decoder, time.monotonic()))
            if len(_idle) > _MAX_IDLE:
                _idle.pop(0).decoder.close()


@functools.cache
def _start_closing() -> None:
    threading.Thread(target=_close_unwanted, daemon=True).start()


def _close_unwanted() -> None:
    """A worker erases, and cannot reach into this process. Windows keeps a file for as long as it is open."""
    while True:
        time.sleep(0.25)
        with _idle_lock:
            for idle in list(_idle):
                if idle.since < time.monotonic() - _MAX_IDLE_SECONDS or not stored.exists(idle.recording):
                    _idle.remove(idle)
                    idle.decoder.close()
