"""What a recording needs before it can be coded: its frame table, its sound and a thumbnail."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import av
import numpy as np
from av.video.frame import VideoFrame

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part, quiet
from annotation.media import stored
from annotation.media.container import MAX_SIDE, open_video, picture_stream
from annotation.media.endings import is_unfinished
from annotation.media.files import atomic_write, remove
from annotation.media.folder import ClipFolder
from annotation.media.frames import Developer, decode_original, to_jpeg
from annotation.media.hdr import TRANSFERS
from annotation.media.indexing import check_length, survey
from annotation.media.interlacing import first_field
from annotation.media.sound import save_sound, sound_start
from annotation.media.sound_choice import choose_sound
from annotation.media.sound_pictures import peaks_of

_MAX_SECONDS_APART = 1
_LATER_PART = (
    "It starts in the middle of a recording, so its first frames cannot be shown. If it has an earlier part, "
    "add the parts together instead."
)


def index_clip(
    folder: ClipFolder, progress: Progress = quiet, track: str = "", channel: str = ""
) -> list[str]:
    """Store the frame table, sound and thumbnail of the folder's original. The clip can then be coded.

    Returns what the user should know about the recording.
    """
    with explaining_damage():
        index, edges, unfinished, is_timed, is_later_part = survey(
            folder.original, part(progress, 0, 0.5), is_unfinished(folder.original)
        )
        index.save(folder.root / stored.INDEX)
        start = sound_start(folder.original)
        edges -= edges[0] if start is None else start
        check_length(np.abs(edges).max())
        stored.save_array(folder.root / stored.CLOCK, edges.astype("<f8"))
        stored.save_facts(folder, replace(_picture_facts(folder, edges), unfinished=unfinished))
        beside = folder.sound_file if folder.sound_file.exists() else None
        sound, notes = choose_sound(folder.original, beside, track, channel)
        notes += store_sound(folder, sound, part(progress, 0.5, 1)) if sound else []
    kept = f"{len(edges) - 1:,} frames, {edges[-1] - edges[0]:,.1f} s"
    broken = f"The recording is cut short, as when a recorder crashes. What it holds is kept: {kept}."
    rate = stored.read_clock(folder).rate
    untimed = f"The file does not time its frames. They are taken as {rate:.4g} a second: check its length."
    return [broken] * unfinished + [untimed] * (not is_timed) + [_LATER_PART] * is_later_part + notes


@contextmanager
def explaining_damage() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise UserError(f"The video is damaged and cannot be read ({error.strerror}).") from error


def store_sound(folder: ClipFolder, sound: stored.Sound, progress: Progress = quiet) -> list[str]:
    """For the first time or in place of other sound. The frames keep their times."""
    seconds = stored.read_clock(folder).duration

    def reached(done: float) -> None:
        progress(min(1, done / seconds), "Reading the sound")

    save_sound(folder, sound, stored.SAMPLE_RATE, folder.root / stored.SOUND, reached)
    samples = stored.read_sound(folder)
    assert samples is not None
    stored.save_array(folder.root / stored.PEAKS, peaks_of(samples))
    stored.save_facts(folder, replace(stored.read_facts(folder), has_sound=True, sound=sound))
    if not sound.file_digest:
        remove(folder.sound_file)
    elif abs((heard := len(samples) / stored.SAMPLE_RATE) - seconds) > _MAX_SECONDS_APART:
        return [
            f"The sound lasts {heard:,.1f} s and the video {seconds:,.1f} s: check that they are in step."
        ]
    return []


def _picture_facts(folder: ClipFolder, edges: np.ndarray) -> stored.Facts:
    """Also stores the thumbnail."""
    with open_video(folder.original) as container:
        stream = picture_stream(container)
        pixel_shape = float(stream.sample_aspect_ratio or 1)
        hdr = TRANSFERS.get(stream.codec_context.color_trc, "")
    with decode_original(folder) as decoder:
        frame = decoder.frame(min(10, len(edges) - 2))  # the very first frames are often black
    turns, mirrored = _orientation(frame)
    # Stretch rather than squeeze, so that no detail is lost.
    size = round(frame.width * max(1, pixel_shape)), round(frame.height / min(1, pixel_shape))
    if max(size) > MAX_SIDE:
        raise UserError(f"The picture is larger than {MAX_SIDE} pixels a side.")
    width, height = size[::-1] if turns % 2 else size
    lead = max(0.0, -float(edges[0]))
    facts = stored.Facts(width, height, turns, len(edges) - 1, False, lead, mirrored, first_field(frame), hdr)
    with atomic_write(folder.root / stored.THUMBNAIL) as partial:
        partial.write_bytes(
            to_jpeg(Developer(facts.size_within(stored.THUMBNAIL_SIDE), facts.display)(frame))
        )
    return facts


def _orientation(frame: VideoFrame) -> tuple[int, bool]:
    """Quarter turns, and whether to mirror first. FFmpeg's angle alone takes a mirror for a half turn."""
    with suppress(KeyError, ValueError):  # there is no matrix, or other side data that PyAV does not know
        matrix = frame.side_data["DISPLAYMATRIX"]  # type: ignore[typeddict-item]
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if a * d < b * c:
            return round(math.degrees(math.atan2(b, -a)) / 90) % 4, True
    return round(frame.rotation / 90) % 4, False
