"""A clip's frames as upright pictures with square pixels."""

from collections.abc import Iterator
from typing import Self

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Colorspace, VideoReformatter

from annotation.media import stored
from annotation.media.checked_decoding import CheckedDecoder
from annotation.media.decoding import Decoder, Index, check_frame
from annotation.media.folder import ClipFolder
from annotation.media.hdr import tone_mapped
from annotation.media.interlacing import deinterlaced

_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Developer:
    """Turns decoded frames into RGB pictures of one size. Each thread needs its own."""

    def __init__(self, size: tuple[int, int], display: stored.Display) -> None:
        self._size = size[::-1] if display.quarter_turns % 2 else size
        self._display, self._turn = display, _TURNS.get(display.quarter_turns)
        self._shrinker, self._reformatter = VideoReformatter(), VideoReformatter()

    def __call__(self, frame: VideoFrame) -> np.ndarray:
        display, frame = self._display, progressive(frame, self._display)
        if frame.format.name == "yuv420p" and frame.width > self._size[0]:
            # In two steps, shrinking and converting take less than half the time.
            frame = self._shrinker.reformat(frame, *self._size)
        # PyAV heeds the frame's own colour matrix only when it is asked for another.
        matrix = Colorspace.ITU709 if display.hdr else None
        picture: np.ndarray = self._reformatter.reformat(
            frame, *self._size, "rgb24", dst_colorspace=matrix
        ).to_ndarray()
        picture = tone_mapped(picture, display.hdr) if display.hdr else picture
        picture = cv2.flip(picture, 1) if display.mirrored else picture
        return picture if self._turn is None else cv2.rotate(picture, self._turn)


def progressive(frame: VideoFrame, display: stored.Display) -> VideoFrame:
    return frame if display.first_field is None else deinterlaced(frame, display.first_field)


def decode_original(folder: ClipFolder) -> Decoder:
    """It counts the frames of the whole recording, even for an excerpt."""
    return CheckedDecoder(folder, Index.load(folder.root / stored.INDEX))


class FrameReader:
    """Full-size pictures from the original, quickest in rising order."""

    def __init__(self, folder: ClipFolder) -> None:
        self.facts = stored.read_facts(folder)
        self._decoder, self._first = decode_original(folder), folder.frames.start
        self._develop = Developer((self.facts.width, self.facts.height), self.facts.display)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._decoder.close()

    def picture(self, number: int) -> np.ndarray:
        check_frame(number, self.facts.frame_count)
        return self._develop(self._decoder.frame(self._first + number))


def read_frames(folder: ClipFolder, first: int = 0, last: int | None = None) -> Iterator[np.ndarray]:
    with FrameReader(folder) as reader:
        for number in range(first, reader.facts.frame_count if last is None else last + 1):
            yield reader.picture(number)


def read_frame(folder: ClipFolder, number: int) -> np.ndarray:
    with FrameReader(folder) as reader:
        return reader.picture(number)


def to_jpeg(picture: np.ndarray) -> bytes:
    bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()


def to_png(picture: np.ndarray) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
