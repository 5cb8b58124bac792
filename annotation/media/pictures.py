"""Numbered pictures as one video file, with no loss."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, quiet
from annotation.media.indexing import check_length

_JPEG = b"\xff\xd8\xff"
_PNG = b"\x89PNG"


def pack_pictures(pictures: Sequence[Path], rate: Fraction, target: Path, progress: Progress = quiet) -> None:
    """JPEG and PNG files go in byte for byte, and others as PNG. The same pictures give the same file."""
    check_length(float(len(pictures) / rate))
    are_jpeg = all(_starts_with(path, _JPEG) for path in pictures)
    with av.open(str(target), "w", "mov", None, {"fflags": "+bitexact"}) as container:
        stream = container.add_stream("mjpeg" if are_jpeg else "png", rate)
        assert isinstance(stream, av.VideoStream)
        stream.pix_fmt = "yuvj420p" if are_jpeg else "rgb24"
        for number, (content, size) in enumerate(_checked(pictures, are_jpeg)):
            progress(number / len(pictures), "Reading the pictures")
            if not number:
                stream.width, stream.height = size
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = stream, 1 / rate, True
            packet.pts, packet.dts, packet.duration = number, number, 1
            container.mux(packet)


def _starts_with(path: Path, mark: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(mark)) == mark


def _checked(pictures: Sequence[Path], are_jpeg: bool) -> Iterator[tuple[bytes, tuple[int, int]]]:
    """A picture that gave no frame would shift the number of every frame after it."""
    decoder, first = av.CodecContext.create("mjpeg" if are_jpeg else "png", "r"), None
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.thread_type, decoder.options = "NONE", {"err_detect": "explode"}
    for path in pictures:
        content = path.read_bytes()
        try:
            content = content if are_jpeg or content.startswith(_PNG) else _as_png(content)
            (frame,) = decoder.decode(av.Packet(content))
        except (av.FFmpegError, cv2.error, ValueError) as error:
            raise UserError(f"{path.name} is damaged, or is not a picture.") from error
        size = frame.width, frame.height
        if size != (first := first or size):
            sizes = "{} × {} pixels, and those before it {} × {}".format(*size, *first)
            raise UserError(f"{path.name} has {sizes}. The pictures of one recording must have one size.")
        yield content, size


def _as_png(content: bytes) -> bytes:
    picture = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    if picture is None:
        raise ValueError("not a picture")
    return cv2.imencode(".png", picture)[1].tobytes()
