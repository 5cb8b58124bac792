"""A clip's pictures in short pieces, which browsers play and which stills of large clips are cut from.

Each is made when it is first needed, and kept in the cache. They are counted from the clip's own first frame,
so a trial costs only its own frames, and its pieces do not tell where in the recording it lies.
"""

import io
import math
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from weakref import WeakValueDictionary

import av
import numpy as np
from av.video.frame import VideoFrame

from annotation.media import cache, decoders, stored
from annotation.media.decoding import packets_of
from annotation.media.encoding import Encoder, fragment, usual_rate
from annotation.media.folder import ClipFolder
from annotation.media.frames import Developer, progressive

MAX_SIDE = 1920
FRAMES = 30
_RUN = 6
# Close key frames, and slices that decode side by side, keep a jump short. Deblocking is put back, and
# key frames are no finer than the rest, because coders compare neighbouring stills closely.
_X264 = {
    "preset": "ultrafast",
    "crf": "20",
    "g": str(_RUN),
    "x264-params": "deblock=0,0:ipratio=1.1:slices=4",
}

_making: WeakValueDictionary[Path, threading.Lock] = WeakValueDictionary()


def folder_for(folder: ClipFolder) -> Path:
    own = f"-{folder.excerpt.first_frame}+{folder.excerpt.frame_count}" if folder.excerpt else ""
    return folder.cache / f"playback{own}"


def path_of(folder: ClipFolder, number: int) -> Path:
    return folder_for(folder) / f"pictures-{number}.mp4"


def edges_of(folder: ClipFolder) -> np.ndarray:
    """The frames' times in the copy for playback."""
    edges = stored.read_clock(folder).edges + stored.read_facts(folder).proxy_lead
    edges[0] = 0  # browsers disagree about a picture that starts late, so the first frame fills the wait
    return edges


def one_at_a_time(path: Path) -> threading.Lock:
    """Of the requests that need the same file, one makes it."""
    return _making.setdefault(path, threading.Lock())


def kept(folder: ClipFolder, path: Path, make: Callable[[], bytes], cache_bytes: int) -> bytes:
    with one_at_a_time(path):
        if not (content := cache.fetch(path, held=True)):
            cache.keep(folder, path, content := make(), cache_bytes, held=True)
    return content


def count(folder: ClipFolder) -> int:
    return math.ceil(stored.read_facts(folder).frame_count / FRAMES)


def piece(folder: ClipFolder, number: int, cache_bytes: int) -> bytes:
    return kept(folder, path_of(folder, number), lambda: _encode(folder, number), cache_bytes)


def _encode(folder: ClipFolder, number: int) -> bytes:
    facts, edges, file = stored.read_facts(folder), edges_of(folder), io.BytesIO()
    own, first = edges[number * FRAMES :][: FRAMES + 1], folder.frames.start + number * FRAMES
    size, display = facts.size_within(MAX_SIDE), facts.display
    develop, is_redrawn = Developer(size, display), display.quarter_turns or display.mirrored or display.hdr
    with fragment(file) as container, decoders.borrowed(folder, first) as decoder:
        # One rate for all pieces gives them one header, so that they can be joined.
        encoder = Encoder(container, size, own, None, _X264, usual_rate(edges[:FRAMES]))
        for frame in map(decoder.frame, range(first, first + len(own) - 1)):
            encoder.add(
                VideoFrame.from_ndarray(develop(frame), "rgb24")
                if is_redrawn
                else progressive(frame, display)
            )
        encoder.finish()
    return file.getvalue()


def frames_in(content: bytes, wanted: list[int]) -> Iterator[VideoFrame]:
    """These frames of a piece, upright. They are counted from its first, and given in rising order."""
    # Or FFmpeg would decode several frames just to describe the file, which takes longer than the jump.
    with av.open(io.BytesIO(content), "r", "mp4", {"skip_frame": "all"}) as container:
        stream = container.streams.video[0]
        stream.thread_type = "SLICE"
        packets = list(packets_of(stream))
        start = max(n for n in range(wanted[0] + 1) if packets[n].is_keyframe)
        for number in range(start, wanted[-1] + 1):
            (frame,) = stream.decode(packets[number])
            if number in wanted:
                yield frame
