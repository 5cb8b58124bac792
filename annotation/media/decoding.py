"""Decoding by frame number.

Timestamps can be missing, repeated or different after a seek, so they do not say which frame came out
of a decoder. Each packet is instead stamped with its place in the file, which the decoder hands on to
the frame, and an index says which place belongs to which frame.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from annotation.domain.errors import UserError
from annotation.media.container import open_video, picture_stream
from annotation.media.files import atomic_write

NO_TIME = np.iinfo(np.int64).min


class KeyFrame(NamedTuple):
    """A key frame at which decoding can start, and how to know its packet again."""

    frame: int
    place: int
    pts: int
    dts: int
    size: int


class Index(NamedTuple):
    places: np.ndarray  # for each frame, the place of its packet
    entries: np.ndarray  # rows of Entry, by frame

    def save(self, path: Path) -> None:
        with atomic_write(path) as partial:
            np.savez(partial, places=self.places, entries=self.entries)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(stored["places"], stored["entries"])


def check_frame(number: int, frame_count: int) -> None:
    if not 0 <= number < frame_count:
        raise UserError(f"There is no frame {number}: the frames are 0-{frame_count - 1}.")


def packets_of(stream: av.stream.Stream) -> Iterator[av.Packet]:
    assert isinstance(stream.container, av.container.InputContainer)
    return (packet for packet in stream.container.demux(stream) if packet.size)


def decode_stamped(stream: VideoStream, packets: Iterable[tuple[int, av.Packet]]) -> Iterator[VideoFrame]:
    """Frames whose `pts` is the place of their packet."""
    for place, packet in packets:
        packet.pts = packet.dts = place
        try:
            yield from stream.codec_context.decode(packet)
        except av.InvalidDataError:
            continue  # a damaged packet gives no frame, as in any player
    with suppress(av.InvalidDataError):
        yield from stream.codec_context.decode(None)


class Decoder:
    """Gives any frame, and is quickest for the one after the last."""

    def __init__(self, path: Path, index: Index, *, threads: str = "AUTO") -> None:
        self._path, self._index, self._threads = path, index, threads
        self._frame_at = np.full(index.places.max() + 1, -1)
        self._frame_at[index.places] = np.arange(len(index.places))
        self._key_frames = np.ascontiguousarray(index.entries[:, 0])
        self._stream: VideoStream | None = None
        self._frames: Iterator[VideoFrame] = iter(())
        self._wanted = 0
        self.next_frame: int | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._frames, self.next_frame = iter(()), None
        if self._stream is not None:
            assert isinstance(self._stream.container, av.container.InputContainer)
            self._stream.container.close()
            self._stream = None

    def frame(self, number: int) -> VideoFrame:
        check_frame(number, len(self._index.places))
        self._wanted = number
        for frames in self._routes(number):
            self._frames, self.next_frame = frames, None
            found = next((frame for frame in frames if self._number_at(frame.pts) >= number), None)
            if found is not None and self._number_at(found.pts) == number:
                self.next_frame = number + 1
                return found
        raise UserError(f"The video is damaged: frame {number} cannot be decoded.")

    def _routes(self, number: int) -> Iterator[Iterator[VideoFrame]]:
        """Ways to reach a frame, cheapest first. Not every key frame can be sought or started from."""
        before = self._index.entries[: np.searchsorted(self._key_frames, number, "right")]
        entries = [KeyFrame(*row) for row in before[:-4:-1].tolist()]
        if self.next_frame is not None and (entries[0].frame if entries else 0) <= self.next_frame <= number:
            yield self._frames
        for entry in entries:
            if entry.place and (packets := self._seek(entry)):
                yield self._decode(packets, entry.place)
        self.close()
        yield self._decode(packets_of(self._open()), 0)

    def _open(self) -> VideoStream:
        if self._stream is None:
            self._stream = picture_stream(open_video(self._path))
            self._stream.thread_type = self._threads
        return self._stream

    def _seek(self, entry: KeyFrame) -> Iterator[av.Packet] | None:
        """The packets from this entry on, or None when the seek misses it."""
        stream = self._open()
        assert isinstance(stream.container, av.container.InputContainer)
        # Some containers seek by the one timestamp and some by the other.
        for time in (t for t in (entry.pts, entry.dts) if t != NO_TIME):
            try:
                stream.container.seek(time, stream=stream)
            except av.FFmpegError:
                continue
            packets = packets_of(stream)
            previous = self._key_frames[max(0, int(np.searchsorted(self._key_frames, entry.frame)) - 2)]
            for packet in islice(packets, entry.frame - previous + 16):
                if packet.size == entry.size and (packet.pts == entry.pts or packet.dts == entry.dts):
                    return chain([packet], packets)
        return None

    def _decode(self, packets: Iterator[av.Packet], first_place: int) -> Iterator[VideoFrame]:
        return decode_stamped(self._open(), self._hurried(enumerate(packets, first_place)))

    def _hurried(self, packets: Iterable[tuple[int, av.Packet]]) -> Iterator[tuple[int, av.Packet]]:
        """On the way to the wanted frame, H.264 can leave out those that no other frame is built on."""
        codec = self._open().codec_context
        can_skip = codec.name == "h264"
        for place, packet in packets:
            if place >= len(self._frame_at) and packet.is_corrupt:
                return  # where a recording breaks off, an error would cost the frames still in the decoder
            if can_skip:
                codec.skip_frame = "NONREF" if 0 <= self._number_at(place) < self._wanted else "DEFAULT"
            yield place, packet

    def _number_at(self, place: int | None) -> int:
        return int(self._frame_at[place]) if place is not None and place < len(self._frame_at) else -1
