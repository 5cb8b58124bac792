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
from annotation.media.container import open_video, picture_stream
from annotation.media.decoding import NO_TIME, Decoder, Index, decode_stamped, packets_of

MAX_HOURS = 12
# Up to here, about a second's work, every frame is decoded. Above it the packets are trusted after a sample.
PIXELS_DECODED_IN_FULL = 100_000_000
_SAMPLE_FRAMES = 24
_SHORTEST_FRAME = 0.0005
_MAX_REORDERED = 16
_BARE = ("h264", "hevc", "mjpeg", "mpjpeg", "m4v", "h263", "obu")
_NO_FRAME = "The file holds no frame that can be decoded."
_STEP = "Finding the frames"
_PACKET = np.dtype(
    [
        ("pts", "i8"),
        ("dts", "i8"),
        ("size", "i8"),
        ("length", "i8"),
        ("key", "?"),
        ("hidden", "?"),
        ("cut", "?"),
    ]
)


class Survey(NamedTuple):
    frames: Index
    edges: np.ndarray  # seconds on the file's own clock
    unfinished: bool
    is_timed: bool  # a bare stream has no container to give its frames their times
    is_later_part: bool  # it starts with frames that are built on others which it lacks


def survey(path: Path, progress: Progress = quiet, unfinished: bool = False) -> Survey:
    """Of a recording that breaks off, the frames up to the first that is broken or missing."""
    with open_video(path) as container:
        stream = picture_stream(container)
        kind, tick = container.format.name, float(stream.time_base or 0)
        pixels, usual_length = stream.width * stream.height, 1 / float(stream.guessed_rate or 25)
        rows = _packet_rows(packets_of(stream), path.stat().st_size, part(progress, 0, 0.5))
        packets = np.fromiter(rows, _PACKET)
    index = _index_by_packets(path, packets) if pixels * len(packets) > PIXELS_DECODED_IN_FULL else None
    index = index or _index_by_decoding(path, packets, part(progress, 0.5, 1))
    if kind.endswith("_pipe") and len(packets) == 1:
        raise UserError("The file is not a video, but a single picture.")
    unfinished = unfinished or (kind in ("flv", "mxf") and _falls_short(path))
    if unfinished or not kind.startswith(("mov", "matroska", "avi")):  # whose ends `endings` has checked
        broken = _ends_broken(path, index, packets)
        if unfinished := unfinished or broken:
            index = _up_to_the_break(index, packets, broken or kind == "mpegts")
    shown = packets[index.places]
    # AVI has only decoding times, which are evenly spaced slots that the frames fill in order.
    stamps = np.sort(shown["dts"]) if kind == "avi" else shown["pts"]
    starts = _rising(np.where(stamps == NO_TIME, np.nan, stamps * tick), usual_length)
    edges = np.append(starts, starts[-1] + max(shown["length"][-1] * tick or usual_length, _SHORTEST_FRAME))
    check_length(edges[-1] - edges[0])
    is_timed = kind not in _BARE and not kind.endswith("_pipe")
    return Survey(index, edges, unfinished, is_timed, kind in ("mpeg", "mpegts") and not packets["key"][0])


def check_length(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise UserError(f"The recording is longer than {MAX_HOURS} hours.")


def _packet_rows(packets: Iterator[av.Packet], file_size: int, progress: Progress) -> Iterator[tuple]:
    for place, packet in enumerate(packets):
        if place % 2000 == 0:
            progress((packet.pos or 0) / file_size, _STEP)
        pts, dts = (NO_TIME if time is None else time for time in (packet.pts, packet.dts))
        yield (
            pts,
            dts,
            packet.size,
            packet.duration or 0,
            packet.is_keyframe,
            packet.is_discard,
            packet.is_corrupt,
        )


def _index(packets: np.ndarray, places: np.ndarray) -> Index:
    can_be_sought = (packets["pts"] != NO_TIME) | (packets["dts"] != NO_TIME)
    frames = np.flatnonzero((packets["key"] & can_be_sought)[places])
    keys = packets[places[frames]]
    return Index(places, np.column_stack([frames, places[frames], keys["pts"], keys["dts"], keys["size"]]))


def _decoded(path: Path, packets: np.ndarray) -> Iterator[VideoFrame]:
    with open_video(path) as container:
        stream = picture_stream(container)
        stream.thread_type, whole = "AUTO", len(packets) - int(packets["cut"][-1:].sum())
        yield from decode_stamped(stream, enumerate(islice(packets_of(stream), whole)))


def _index_by_packets(path: Path, packets: np.ndarray) -> Index | None:
    """One frame for each packet on show, in order of time, unless the decoder is seen to disagree."""
    shown = np.flatnonzero(~packets["hidden"])
    times = packets["pts"][shown]
    if not len(shown) or NO_TIME in times or len(np.unique(times)) < len(times):
        return None
    places = shown[np.argsort(times)]
    if np.abs(places - shown).max() > 64:  # further than any codec reorders: the timestamps start over
        return None
    sample = [frame.pts for frame in islice(_decoded(path, packets), _SAMPLE_FRAMES)]
    return _index(packets, places) if sample == places[:_SAMPLE_FRAMES].tolist() else None


def _index_by_decoding(path: Path, packets: np.ndarray, progress: Progress) -> Index:
    places: list[int] = []
    for frame in _decoded(path, packets):
        if len(places) % 100 == 0:
            progress(len(places) / len(packets), _STEP)
        if frame.pts is not None:
            places.append(frame.pts)
    if not places:
        raise UserError(_NO_FRAME)
    return _index(packets, np.array(list(dict.fromkeys(places))))


def _falls_short(path: Path) -> bool:
    """Of the length that the file states."""
    with open_video(path) as container:
        stated = ((container.start_time or 0) + (container.duration or 0)) / av.time_base
        ends = ((p.pts + (p.duration or 0)) * p.time_base for p in container.demux() if p.pts is not None)
        held = max(ends, default=stated)
    return stated - held > 0.5


def _ends_broken(path: Path, index: Index, packets: np.ndarray) -> bool:
    with Decoder(path, index, threads="NONE") as decoder:
        try:
            return decoder.frame(int(index.places.argmax())).is_corrupt or bool(packets["cut"][-1])
        except UserError:
            return True


def _up_to_the_break(index: Index, packets: np.ndarray, without_last: bool) -> Index:
    """Frames are not stored in the order shown, so the last few can lie beyond some that never came."""
    places = index.places[index.places < len(packets) - without_last]
    if not len(places):
        raise UserError(_NO_FRAME)
    times = packets["pts"][places[-2 * _MAX_REORDERED :]]
    if len(times) > 2 and NO_TIME not in times:
        steps, last_decoded = np.diff(times), packets["dts"][places.max()]
        beyond = (steps > 1.5 * np.median(steps)) & (times[1:] > last_decoded)
        if last_decoded != NO_TIME and beyond.any():
            places = places[: len(places) - len(steps) + beyond.argmax()]
    return _index(packets, places)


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
