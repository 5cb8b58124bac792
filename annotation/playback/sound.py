"""A clip's sound in short pieces, which follow each other without a gap."""

import io
import math

import numpy as np

from annotation.media import pieces, stored
from annotation.media.encoding import SOUND_RATE, add_sound_stream, fragment, sound_frame
from annotation.media.folder import ClipFolder
from annotation.media.sound_seeking import samples_between

_PACKET = 1024
_SAMPLES = 192 * _PACKET
SECONDS = _SAMPLES / SOUND_RATE
# A packet of AAC overlaps its neighbours, so those are encoded too and then left out.
_MARGIN = 4 * _PACKET


def count(folder: ClipFolder) -> int:
    return math.ceil(_length(folder) / _SAMPLES)


def version(folder: ClipFolder) -> int:
    """Changes when the recording gets other sound."""
    return (folder.root / stored.PEAKS).stat().st_mtime_ns


def piece(folder: ClipFolder, number: int, cache_bytes: int) -> bytes:
    path = pieces.folder_for(folder) / f"sound-{version(folder)}-{number}.mp4"
    return pieces.kept(folder, path, lambda: _encode(folder, number), cache_bytes)


def _length(folder: ClipFolder) -> int:
    return max(1, round(pieces.edges_of(folder)[-1] * SOUND_RATE))


def _encode(folder: ClipFolder, number: int) -> bytes:
    first, length, file = number * _SAMPLES, _length(folder), io.BytesIO()
    after = min(first + _SAMPLES, length)
    shift = round((folder.start - stored.read_facts(folder).proxy_lead) * SOUND_RATE)
    # Nothing is heard from outside the clip.
    start, end = max(0, first - _MARGIN), min(after + _MARGIN, length)
    with folder.reading():
        samples = samples_between(folder.whole, shift + start, shift + end)
    padded = np.pad(samples, (start - first + _MARGIN, after + _MARGIN - end))
    with fragment(file) as container:
        stream = add_sound_stream(container)
        packets = [*stream.encode(sound_frame(padded, first - _MARGIN)), *stream.encode(None)]
        container.mux(
            [packet for packet in packets if packet.pts is not None and first <= packet.pts < after]
        )
    return file.getvalue()
