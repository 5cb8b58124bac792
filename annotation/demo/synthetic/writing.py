"""A synthetic recording as a video file."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from av.video.frame import VideoFrame

from annotation.demo.synthetic.face import SIZE, draw_frames, draw_sitting
from annotation.demo.synthetic.script import Take
from annotation.demo.synthetic.sitting import Sitting
from annotation.demo.synthetic.voice import speak
from annotation.domain.clock import FrameClock
from annotation.media.encoding import SOUND_RATE, encoding

# One thread, so that a take gives the same bytes however many cores there are.
_X264 = {"preset": "superfast", "crf": "20", "threads": "1"}


def write_clip(path: Path, take: Take) -> Path:
    return _write(path, take.clock, draw_frames(take), [speak(take, SOUND_RATE)])


def write_sitting(path: Path, sitting: Sitting) -> Path:
    return _write(path, sitting.clock, draw_sitting(sitting), None)


def _write(
    path: Path, clock: FrameClock, pictures: Iterable[np.ndarray], sound: list[np.ndarray] | None
) -> Path:
    with encoding(path, SIZE, clock.edges, sound, _X264) as encoder:
        for picture in pictures:
            encoder.add(VideoFrame.from_ndarray(picture, "rgb24"))
    return path
