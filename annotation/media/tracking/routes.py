"""Which frames of a recording are tracked, and in which order."""

from collections.abc import Iterable, Iterator

import numpy as np
from av.video.frame import VideoFrame

from annotation.domain.clock import FrameClock
from annotation.media.crops import steadying_reach
from annotation.media.decoding import Decoder

# Between trials a frame is looked at this often, to keep to one person and to see their face at rest.
SECONDS_A_GLANCE = 4
_PIXELS_HELD_FOR_GOING_BACK = 130_000_000


def wanted_frames(
    clips: Iterable[slice], clock: FrameClock, key_frames: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The clips' frames with those that steady their ends, and the glances.

    A glance falls on a key frame, which is decoded without the frames before it.
    """
    whole, glances = np.zeros((2, clock.frame_count), bool)
    reach = steadying_reach(clock.rate)
    for frames in clips:
        first, after, _ = frames.indices(clock.frame_count)
        whole[max(0, first - reach) : after + reach] = True
    glances[key_frames[np.unique(clock.edges[key_frames] // SECONDS_A_GLANCE, return_index=True)[1]]] = True
    return whole, glances


def routes(missing: np.ndarray, glances: np.ndarray, origin: int) -> Iterator[tuple[np.ndarray, int]]:
    """Away from the origin, forwards (1) and then backwards (-1), glancing at what was tracked before."""
    frames = np.flatnonzero(missing)
    for side, way in ((frames[frames >= origin], 1), (frames[frames < origin], -1)):
        if len(side):
            yield side[0] + np.flatnonzero((missing | glances)[side[0] : side[-1] + 1])[::way], way


def decoded(decoder: Decoder, route: np.ndarray, way: int, pixels: int) -> Iterator[tuple[int, VideoFrame]]:
    """Video decodes only forwards, so going back takes a block at a time."""
    block = 1 if way > 0 else max(1, _PIXELS_HELD_FOR_GOING_BACK // pixels)
    for first in range(0, len(route), block):
        numbers = route[first : first + block][::way].tolist()
        yield from [(number, decoder.frame(number)) for number in numbers][::way]
