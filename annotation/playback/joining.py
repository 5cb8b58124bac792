"""All of a clip's pieces as one ordinary MP4 file, for programs that ask the API for it."""

import io
from collections.abc import Iterable, Iterator
from heapq import merge
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer

from annotation.media import cache, pieces
from annotation.media.decoding import packets_of
from annotation.media.encoding import whole_file
from annotation.media.files import atomic_write
from annotation.media.folder import ClipFolder
from annotation.playback import sound


def joined(folder: ClipFolder, with_sound: bool, cache_bytes: int) -> Path:
    name = f"joined-{sound.version(folder) if with_sound else 'silent'}.mp4"
    with pieces.one_at_a_time(path := pieces.folder_for(folder) / name):
        if not cache.hold(path):
            try:
                _write(path, folder, with_sound, cache_bytes)
            except FileNotFoundError:  # the cache was emptied, with the unfinished file in it
                _write(path, folder, with_sound, cache_bytes)
            cache.count_in(folder, cache.hold(path), cache_bytes)
    return path


def _write(path: Path, folder: ClipFolder, with_sound: bool, cache_bytes: int) -> None:
    tracks = [(pieces.piece(folder, number, cache_bytes) for number in range(pieces.count(folder)))]
    if with_sound:
        tracks.append(sound.piece(folder, number, cache_bytes) for number in range(sound.count(folder)))
    end = pieces.edges_of(folder)[-1]
    with atomic_write(path) as partial, whole_file(partial) as target:
        for packet in merge(*(_timed(_copied(track, target), end) for track in tracks), key=_time_of):
            target.mux(packet)


def _timed(packets: Iterator[Any], end: float) -> Iterator[av.Packet]:
    """Packets that are read from a fragment do not say how long they last."""
    packet = next(packets)
    for following in packets:
        packet.duration = following.pts - packet.pts
        yield packet
        packet = following
    packet.duration = max(1, round(end / packet.time_base) - packet.pts)
    yield packet


def _time_of(packet: Any) -> float:
    return float(packet.pts * packet.time_base)


def _copied(track: Iterable[bytes], target: OutputContainer) -> Iterator[av.Packet]:
    copy = None
    for content in track:
        with av.open(io.BytesIO(content), "r", "mp4") as source:
            stream: Any = source.streams[0]
            copy = copy or target.add_stream_from_template(stream)
            for packet in packets_of(stream):
                packet.stream = copy
                yield packet
