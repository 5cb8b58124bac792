"""Decoding a clip's sound."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.plane import AudioPlane
from av.audio.resampler import AudioResampler
from av.audio.stream import AudioStream
from av.container import InputContainer

from annotation.media.container import open_media
from annotation.media.decoding import packets_of
from annotation.media.files import atomic_write
from annotation.media.folder import ClipFolder
from annotation.media.indexing import check_length
from annotation.media.stored import FIRST_TRACK, Sound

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


def open_sound(path: Path) -> InputContainer:
    return open_media(path, "sound")


def tracks_of(container: InputContainer) -> list[AudioStream]:
    return [stream for stream in container.streams.audio if stream.codec_context is not None]


def decoded(stream: AudioStream) -> Iterator[AudioFrame]:
    for packet in chain(packets_of(stream), [None]):
        try:
            yield from stream.decode(packet)
        except av.InvalidDataError:
            continue  # leaves a gap, which becomes silence


def sound_start(path: Path) -> float | None:
    """The time of the first track's first sample on the file's own clock, or None when there is no sound."""
    with open_sound(path) as container:
        first = next(chain.from_iterable(map(decoded, tracks_of(container))), None)
    return None if first is None else first.time or 0.0


def by_channel(frame: AudioFrame) -> np.ndarray:
    """Channels x samples."""
    count, width = frame.layout.nb_channels, frame.format.bytes
    kind = np.dtype("u1" if width == 1 else f"{'i' if frame.format.name[0] == 's' else 'f'}{width}")
    if frame.format.is_planar:
        # PyAV counts planes past the end of their table when there are eight or more.
        planes = (AudioPlane(frame, channel) for channel in range(count))
        return np.stack([np.frombuffer(memoryview(plane), kind, frame.samples) for plane in planes])
    return np.frombuffer(memoryview(frame.planes[0]), kind, frame.samples * count).reshape(-1, count).T


def _one_channel(frame: AudioFrame, channel: int) -> AudioFrame:
    samples = by_channel(frame)
    alone = np.ascontiguousarray(samples[None, min(channel, len(samples) - 1)])
    result = AudioFrame.from_ndarray(alone, frame.format.name, "mono")
    result.sample_rate = frame.sample_rate
    return result


def source_of(folder: ClipFolder, sound: Sound) -> Path:
    return folder.sound_file if sound.file_digest else folder.original


def blocks_of(folder: ClipFolder, sound: Sound, rate: int) -> Iterator[np.ndarray]:
    return sound_blocks(source_of(folder, sound), rate, sound)


def sound_blocks(path: Path, rate: int, sound: Sound = FIRST_TRACK) -> Iterator[np.ndarray]:
    """Mono 16-bit samples from `sound_start` on, with silence in the file's gaps, so that none drifts."""
    start = sound_start(path)
    with open_sound(path) as container:
        frames = decoded(tracks_of(container)[sound.track])
        first = next(frames, None)
        if first is None or start is None:
            return
        due = first.time or 0.0
        check_length(abs(due - start))
        blocks = without_gaps(chain([first], frames), due, rate, sound.channel)
        yield from silence(round((due - start) * rate))
        early = max(0, round((start - due) * rate))
        for block in blocks:
            if early < len(block):
                yield block[early:]
            early = max(0, early - len(block))


def without_gaps(
    frames: Iterator[AudioFrame], start: float, rate: int, channel: int | None
) -> Iterator[np.ndarray]:
    due, converter, shape = start, _Converter(rate), None
    for frame in frames:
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
        yield from converter.add(frame if channel is None else _one_channel(frame, channel))
    yield from converter.finish()


def save_sound(
    folder: ClipFolder, sound: Sound, rate: int, target: Path, reached: Callable[[float], None]
) -> None:
    """Write raw little-endian samples, telling `reached` the seconds done."""
    with atomic_write(target) as partial, partial.open("wb") as file:
        for block in blocks_of(folder, sound, rate):
            file.write(block.astype("<i2").tobytes())
            reached(file.tell() / 2 / rate)
        if not file.tell():
            file.write(bytes(2))  # an empty file cannot be mapped


def silence(count: int) -> Iterator[np.ndarray]:
    for done in range(0, count, 65536):
        yield np.zeros(min(65536, count - done), np.int16)
