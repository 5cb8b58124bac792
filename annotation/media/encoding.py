"""Writing H.264 and AAC in which every frame keeps the time that it is given."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import OutputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from annotation.media.files import atomic_write

SOUND_RATE = 48000
_TICK = Fraction(1, 120000)  # divides the frames of 24, 25, 30 and 60 a second, and of their NTSC kin
_BT709, _UNSTATED, _BT470, _BT601 = 1, 2, 5, 6


def usual_rate(edges: np.ndarray) -> Fraction:
    return Fraction(float(1 / np.median(np.diff(edges)))).limit_denominator(1001) or Fraction(1)


def add_sound_stream(container: OutputContainer) -> AudioStream:
    return container.add_stream("aac", SOUND_RATE, {"aac_coder": "fast"}, layout="mono", bit_rate=128_000)


def sound_frame(samples: np.ndarray, first: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
    frame.sample_rate, frame.pts, frame.time_base = SOUND_RATE, first, Fraction(1, SOUND_RATE)
    return frame


class Encoder:
    """Takes one frame for each gap between `edges`, and writes the sound along with them."""

    def __init__(
        self,
        container: OutputContainer,
        size: tuple[int, int],
        edges: np.ndarray,
        sound: Iterable[np.ndarray] | None,
        options: dict[str, str],
        rate: Fraction,
    ) -> None:
        self._container = container
        self._ticks = np.round(edges / float(_TICK)).astype(np.int64)
        self._count = self._samples = 0
        self._reformatter = VideoReformatter()
        self._video = container.add_stream("libx264", rate, options=options | {"bf": "0"})
        codec = self._video.codec_context
        # 4:2:0, the one layout that all browsers play, needs even sides.
        codec.width, codec.height = (side + side % 2 for side in size)
        codec.pix_fmt, codec.thread_type = "yuv420p", "FRAME"
        codec.thread_count = min(1 + (os.cpu_count() or 1), 6)  # bounded, as each holds frames in memory
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = ColorRange.MPEG
        self._video.time_base = codec.time_base = _TICK
        self._sound = iter(sound or ())
        if sound is not None:
            self._audio = add_sound_stream(container)

    def add(self, frame: VideoFrame) -> None:
        codec = self._video.codec_context
        # Changing the colour matrix costs half as much as encoding, and browsers know both.
        if not self._count and not frame.format.is_rgb and frame.colorspace in (_UNSTATED, _BT470, _BT601):
            codec.colorspace = _BT601
        frame = self._reformatter.reformat(
            frame,
            self._video.width,
            self._video.height,
            "yuv420p",
            dst_colorspace=Colorspace.ITU601 if codec.colorspace == _BT601 else Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts, frame.time_base = int(self._ticks[self._count]), _TICK
        frame.pict_type = av.video.frame.PictureType.NONE  # or the source's key frames would be copied
        self._count += 1
        self._write_pictures(frame)
        self._write_sound(until=float(self._ticks[self._count] * _TICK))

    def finish(self) -> None:
        self._write_pictures(None)
        self._write_sound(until=np.inf)
        if self._samples:
            self._container.mux(self._audio.encode(None))

    def _write_pictures(self, frame: VideoFrame | None) -> None:
        for packet in self._video.encode(frame):
            assert packet.pts is not None
            packet.duration = int(self._ticks[np.searchsorted(self._ticks, packet.pts) + 1]) - packet.pts
            self._container.mux(packet)

    def _write_sound(self, until: float) -> None:
        while self._samples < until * SOUND_RATE and (block := next(self._sound, None)) is not None:
            self._container.mux(self._audio.encode(sound_frame(block, self._samples)))
            self._samples += len(block)


def whole_file(path: Path) -> OutputContainer:
    fine_edit_lists = {"movie_timescale": str(_TICK.denominator)}
    return av.open(str(path), "w", "mp4", None, fine_edit_lists)


def fragment(file: BinaryIO) -> OutputContainer:
    """An MP4 file that keeps its packets' times, and that a browser can add to what it is playing."""
    flags = "empty_moov+default_base_moof+frag_custom+frag_discont+skip_trailer"
    return av.open(file, "w", "mp4", None, {"movflags": flags, "avoid_negative_ts": "disabled"})


@contextmanager
def encoding(
    path: Path,
    size: tuple[int, int],
    edges: np.ndarray,
    sound: Iterable[np.ndarray] | None,
    options: dict[str, str],
) -> Iterator[Encoder]:
    """Write an MP4 file. `sound` is mono blocks at SOUND_RATE from time 0; `options` are x264's."""
    with atomic_write(path) as partial, whole_file(partial) as container:
        encoder = Encoder(container, size, edges, sound, options, usual_rate(edges))
        yield encoder
        encoder.finish()
