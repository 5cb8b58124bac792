"""Taking the combs out of interlaced video. A frame stays one frame, and shows the moment of its first field.

Each frame is treated by itself, so that it looks the same however it was reached.
"""

from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.plane import VideoPlane

_ANY = Fraction(1, 25)


def first_field(frame: VideoFrame) -> int | None:
    """0 if the even lines were filmed first, 1 if the odd ones, and None if all at once."""
    if not frame.interlaced_frame or frame.height % 2:
        return None
    # PyAV does not tell the order of the fields, but FFmpeg's filter gives them out in it.
    marked = frame.reformat(16, 4, "gray")
    lines = _lines(marked.planes[0], np.uint8)
    lines[0::2], lines[1::2] = 0, 1
    graph = av.filter.Graph()
    source = graph.add_buffer(width=marked.width, height=marked.height, format=marked.format, time_base=_ANY)
    graph.link_nodes(source, graph.add("separatefields"), graph.add("buffersink")).configure()
    graph.vpush(marked)
    return int(graph.vpull().to_ndarray()[0, 0])


def deinterlaced(frame: VideoFrame, first: int) -> VideoFrame:
    """Each line of the later field is held between its neighbours: detail stays where nothing moved."""
    result = VideoFrame(frame.width, frame.height, frame.format.name)
    result.colorspace, result.color_range = frame.colorspace, frame.color_range
    depth = np.uint16 if frame.format.components[0].bits > 8 else np.uint8
    for source, target in zip(frame.planes, result.planes, strict=True):
        given, lines = _lines(source, depth), _lines(target, depth)
        width = min(given.shape[1], lines.shape[1])
        framed = cv2.copyMakeBorder(given[:, :width], 1, 1, 0, 0, cv2.BORDER_REFLECT_101)
        above, later, below = (framed[1 - first + down :][: len(given) - 1 + first : 2] for down in range(3))
        lines[first::2, :width] = given[first::2, :width]
        lines[1 - first :: 2, :width] = np.minimum(
            np.maximum(later, np.minimum(above, below)), np.maximum(above, below)
        )
    return result


def _lines(plane: VideoPlane, depth: type) -> np.ndarray:
    return np.frombuffer(plane, depth).reshape(plane.height, -1)  # type: ignore[call-overload]
