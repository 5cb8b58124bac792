"""A synthetic recording as a video file."""

from pathlib import Path

from av.video.frame import VideoFrame

from annotation.demo.synthetic.face import SIZE, draw_frames
from annotation.demo.synthetic.script import Take
from annotation.demo.synthetic.voice import speak
from annotation.media.encoding import SOUND_RATE, encoding

# One thread, so that a take gives the same bytes however many cores there are.
_X264 = {"preset": "superfast", "crf": "20", "threads": "1"}


def write_clip(path: Path, take: Take) -> Path:
    with encoding(path, SIZE, take.clock.edges, [speak(take, SOUND_RATE)], _X264) as encoder:
        for picture in draw_frames(take):
            encoder.add(VideoFrame.from_ndarray(picture, "rgb24"))
    return path
