"""Decoding a clip's sound."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.resampler import AudioResampler
from av.container import InputContainer

from annotation.media.container import open_video
from annotation.media.files import atomic_write
from annotation.media.indexing import check_length

# Timestamps are rounded, so only a longer jump counts as sound that the recorder dropped.
_SHORTEST_GAP = 0.05


class _Converter:
    """Resamples a second at a time: a call for each packet would cost as much again as decoding."""

    def __init__(self, rate: int) -> None:
        self._waiting, self._resampler = av.AudioFifo(), AudioResampler("s16", "mono", rate)

    def add(self, frame: AudioFrame) -> list[np.ndarray]:
        frame.pts = None
        self._waiting.write(frame)
        return self._converted(self._waiting.read()) if self._waiting.samples >= frame.sample_rate else []

    def finish(self) -> list[np.ndarray]:
        return (self._converted(self._waiting.read()) if self._waiting.samples else []) + self._converted(
            None
        )

    def _converted(self, frame: AudioFrame | None) -> list[np.ndarray]:
        return [block.to_ndarray()[0] for block in self._resampler.resample(frame)]


def _decoded(container: InputContainer) -> Iterator[AudioFrame]:
    stream = next((s for s in container.streams.audio if s.codec_context is not None), None)
    if stream is None:
        return
    for packet in container.demux(stream):
        try:
            yield from stream.decode(packet)
        except av.InvalidDataError:
            continue  # leaves a gap, which becomes silence


def sound_start(path: Path) -> float | None:
    """The time of the first sample on the file's own clock, or None when there is no sound."""
    with open_video(path) as container:
        first = next(_decoded(container), None)
    return None if first is None else first.time or 0.0


def sound_blocks(path: Path, rate: int) -> Iterator[np.ndarray]:
    """Mono 16-bit samples from the first on, with silence where the file has gaps, so that none drifts."""
    with open_video(path) as container:
        frames = _decoded(container)
        first = next(frames, None)
        if first is None:
            return
        start = due = first.time or 0.0
        converter, shape = _Converter(rate), None
        for frame in chain([first], frames):
            gap = 0 if frame.time is None else frame.time - due
            if -1 < gap < -_SHORTEST_GAP:
                continue  # the recorder's samples have run ahead of its clock
            was, shape = shape, (frame.sample_rate, frame.layout.name, frame.format.name)
            if gap > _SHORTEST_GAP or shape != was:
                yield from converter.finish()
                converter = _Converter(rate)
            if gap > _SHORTEST_GAP:
                due += gap
                check_length(due - start)
                yield from silence(round(gap * rate))
            due += frame.samples / frame.sample_rate
            yield from converter.add(frame)
        yield from converter.finish()


def save_sound(original: Path, rate: int, target: Path, reached: Callable[[float], None]) -> None:
    """Write raw little-endian samples, telling `reached` the seconds done."""
    with atomic_write(target) as partial, partial.open("wb") as file:
        for block in sound_blocks(original, rate):
            file.write(block.astype("<i2").tobytes())
            reached(file.tell() / 2 / rate)
        if not file.tell():
            file.write(bytes(2))  # an empty file cannot be mapped


def silence(count: int) -> Iterator[np.ndarray]:
    for done in range(0, count, 65536):
        yield np.zeros(min(65536, count - done), np.int16)
