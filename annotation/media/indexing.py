"""Finding a video's frames and the time of each."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.video.frame import VideoFrame

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part, quiet
from annotation.media.container import CUT_SHORT, open_video, picture_stream
from annotation.media.decoding import NO_TIME, Decoder, Index, decode_stamped, packets_of

MAX_HOURS = 12
# Up to here, about a second's work, every frame is decoded. Above it the packets are trusted after a sample.
PIXELS_DECODED_IN_FULL = 100_000_000
_SAMPLE_FRAMES = 24
_SHORTEST_FRAME = 0.0005
_STEP = "Finding the frames"
_PACKET = np.dtype(
    [("pts", "i8"), ("dts", "i8"), ("size", "i8"), ("length", "i8"), ("key", "?"), ("hidden", "?")]
)


class Survey(NamedTuple):
    frames: Index
    edges: np.ndarray  # seconds on the file's own clock


def survey(path: Path, progress: Progress = quiet) -> Survey:
    with open_video(path) as container:
        stream = picture_stream(container)
        kind, tick = container.format.name, float(stream.time_base or 0)
        pixels, usual_length = stream.width * stream.height, 1 / float(stream.guessed_rate or 25)
        rows = _packet_rows(packets_of(stream), path.stat().st_size, part(progress, 0, 0.5))
        packets = np.fromiter(rows, _PACKET)
    index = _index_by_packets(path, packets) if pixels * len(packets) > PIXELS_DECODED_IN_FULL else None
    index = index or _index_by_decoding(path, packets, part(progress, 0.5, 1))
    if kind in ("mpeg", "mpegts"):
        _check_last_frames(path, index)
    shown = packets[index.places]
    # AVI has only decoding times, which are evenly spaced slots that the frames fill in order.
    stamps = np.sort(shown["dts"]) if kind == "avi" else shown["pts"]
    starts = _rising(np.where(stamps == NO_TIME, np.nan, stamps * tick), usual_length)
    edges = np.append(starts, starts[-1] + max(shown["length"][-1] * tick or usual_length, _SHORTEST_FRAME))
    check_length(edges[-1] - edges[0])
    return Survey(index, edges)


def check_length(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise UserError(f"The recording is longer than {MAX_HOURS} hours.")


def _packet_rows(packets: Iterator[av.Packet], file_size: int, progress: Progress) -> Iterator[tuple]:
    for place, packet in enumerate(packets):
        if place % 2000 == 0:
            progress((packet.pos or 0) / file_size, _STEP)
        pts, dts = (NO_TIME if time is None else time for time in (packet.pts, packet.dts))
        yield pts, dts, packet.size, packet.duration or 0, packet.is_keyframe, packet.is_discard


def _index(packets: np.ndarray, places: np.ndarray) -> Index:
    frames = np.flatnonzero(packets["key"][places])
    keys = packets[places[frames]]
    return Index(places, np.column_stack([frames, places[frames], keys["pts"], keys["dts"], keys["size"]]))


def _decoded(path: Path) -> Iterator[VideoFrame]:
    with open_video(path) as container:
        stream = picture_stream(container)
        stream.thread_type = "AUTO"
        yield from decode_stamped(stream, enumerate(packets_of(stream)))


def _index_by_packets(path: Path, packets: np.ndarray) -> Index | None:
    """One frame for each packet on show, in order of time, unless the decoder is seen to disagree."""
    shown = np.flatnonzero(~packets["hidden"])
    times = packets["pts"][shown]
    if not len(shown) or NO_TIME in times or len(np.unique(times)) < len(times):
        return None
    places = shown[np.argsort(times)]
    if np.abs(places - shown).max() > 64:  # further than any codec reorders: the timestamps start over
        return None
    sample = [frame.pts for frame in islice(_decoded(path), _SAMPLE_FRAMES)]
    return _index(packets, places) if sample == places[:_SAMPLE_FRAMES].tolist() else None


def _index_by_decoding(path: Path, packets: np.ndarray, progress: Progress) -> Index:
    places: list[int] = []
    for frame in _decoded(path):
        if len(places) % 100 == 0:
            progress(len(places) / len(packets), _STEP)
        if frame.pts is not None:
            places.append(frame.pts)
    if not places:
        raise UserError("The file holds no frame that can be decoded.")
    return _index(packets, np.array(list(dict.fromkeys(places))))


def _check_last_frames(path: Path, index: Index) -> None:
    """MPEG streams do not state their length, so only a broken last packet shows that one was cut."""
    with Decoder(path, index, threads="NONE") as decoder:
        if decoder.frame(int(index.places.argmax())).is_corrupt:
            raise UserError(CUT_SHORT)


def _rising(times: np.ndarray, usual_length: float) -> np.ndarray:
    """Mend times that are missing, repeated or start over, moving as few as possible."""
    steps = np.diff(times)
    broken = ~(steps > -1)
    if broken.any() or np.isnan(times[0]):
        steps[broken] = usual_length
        times = np.nan_to_num(times[0]) + np.append(0, np.cumsum(steps))
    if (steps >= _SHORTEST_FRAME).all():
        return times
    ramp = np.arange(len(times)) * _SHORTEST_FRAME
    return np.maximum.accumulate(times - ramp) + ramp
