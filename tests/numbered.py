"""Videos in which frame n shows the number n, so that a test can tell which frame it was given.

The top tenth of the picture is twenty cells: white, black, sixteen bits from the lowest, parity, white.
"""

from fractions import Fraction

import av
import numpy as np

KINDS = ("steady", "variable-rate", "late-start", "edit-list")
_TICK, _FRAME = Fraction(1, 60000), 1001
_HIDDEN_BY_EDIT_LIST = 37
_CELLS = 20


def _code(number):
    bits = np.unpackbits(np.array([number], "<u2").view(np.uint8), bitorder="little")
    return np.concatenate([[1, 0], bits, [bits.sum() % 2, 1]]).astype(np.uint8)


def read_number(picture):
    """The number in an RGB picture, or None when it carries none."""
    height, width = picture.shape[:2]
    cells = picture[height // 20, (2 * np.arange(_CELLS) + 1) * width // (2 * _CELLS), :3].mean(1) > 128
    number = int(cells[2:18] @ 2 ** np.arange(16))
    return number if (cells == _code(number)).all() else None


def stamp(picture, number):
    height, width = picture.shape[:2]
    picture[: height // 10] = 255 * _code(number % 2**16)[np.arange(width) * _CELLS // width, None]
    return picture


def numbered_pictures(numbers, size):
    """Over a drifting pattern, so that the encoder has motion to predict."""
    x, y = np.meshgrid(*map(np.arange, size))
    pattern = np.dstack([x * 5 % 256, y * 3 % 256, (x // 24 + y // 24) % 2 * 200]).astype(np.uint8)
    return (stamp(np.roll(pattern, 2 * number, 1), number) for number in numbers)


def frame_ticks(kind, frames):
    """When each frame starts, in sixty-thousandths of a second."""
    lengths = (
        np.random.default_rng(5).choice([1, 1, 2, 4], frames) if kind == "variable-rate" else [1] * frames
    )
    return (np.cumsum(lengths) - lengths[0] + 30 * (kind == "late-start")) * _FRAME


def write_numbered(path, kind="steady", frames=90, size=(320, 180), pictures=None):
    """H.264 at 59.94 frames a second, with B-frames and key frames far apart, as cameras write it."""
    hidden = _HIDDEN_BY_EDIT_LIST * (kind == "edit-list")  # MP4 hides frames whose times are below zero
    ticks = [*range(-hidden * _FRAME, 0, _FRAME), *frame_ticks(kind, frames).tolist()]
    x264 = {"preset": "superfast", "g": str(min(250, max(2, frames // 3))), "bf": "3", "sc_threshold": "0"}
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 1 / (_FRAME * _TICK), x264, width=size[0], height=size[1])
        stream.time_base = stream.codec_context.time_base = _TICK
        for tick, picture in zip(
            ticks, pictures or numbered_pictures(range(-hidden, frames), size), strict=True
        ):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = tick, _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
