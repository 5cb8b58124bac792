"""Drawn people who come, go and move, for the tracker to follow."""

from itertools import cycle, islice

import cv2
import numpy as np

from annotation.demo.synthetic.face import draw_frames
from annotation.demo.synthetic.script import make_take
from tests.media.samples import indexed
from tests.numbered import write_numbered

NOSE = 1


def scene(tmp_path, *actors, frames=40, size=(640, 360)):
    """Each actor is (subject, height in pixels, a function from frame to left edge, or to None when away)."""
    pictures = np.full((frames, size[1], size[0], 3), 150, np.uint8)
    for subject, height, left_at in actors:
        drawn = cycle(islice(draw_frames(make_take(subject, 0)), 12))
        for number, picture in enumerate(pictures):
            head = cv2.resize(
                next(drawn)[30:, 120:360], (height * 8 // 11, height), interpolation=cv2.INTER_AREA
            )
            if (left := left_at(number)) is not None:
                picture[20 : 20 + height, left : left + head.shape[1]] = head
    return indexed(tmp_path, write_numbered(tmp_path / "scene.mp4", "steady", frames, size, iter(pictures)))
