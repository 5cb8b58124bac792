"""Ingest in two steps: what coding needs at once, and then the proxy and the face."""

from contextlib import ExitStack

import av
import numpy as np

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part, quiet
from annotation.media import stored
from annotation.media.container import MAX_SIDE, check_whole, open_video, picture_stream
from annotation.media.files import atomic_write
from annotation.media.folder import ClipFolder
from annotation.media.frames import Developer, decode_original, to_jpeg
from annotation.media.indexing import check_length, survey
from annotation.media.proxy import writing_proxy
from annotation.media.sound import save_sound, sound_start
from annotation.media.sound_pictures import peaks_of
from annotation.media.tracking import tracking
from annotation.media.tracking.weights import NoWeights, weights


def index_clip(folder: ClipFolder, progress: Progress = quiet) -> stored.Facts:
    """Store the frame table, sound and thumbnail of the folder's original. The clip can then be coded."""
    check_whole(folder.original)
    try:
        index, edges = survey(folder.original, part(progress, 0, 0.5))
        index.save(folder.root / stored.INDEX)
        start = sound_start(folder.original)
        edges -= edges[0] if start is None else start
        check_length(np.abs(edges).max())
        stored.save_array(folder.root / stored.CLOCK, edges.astype("<f8"))
        if start is not None:
            _store_sound(folder, edges[-1] - edges[0], part(progress, 0.5, 1))
        return _store_picture_facts(folder, edges, has_sound=start is not None)
    except av.FFmpegError as error:
        raise UserError(f"The video is damaged and cannot be read ({error.strerror}).") from error


def _store_sound(folder: ClipFolder, seconds: float, progress: Progress) -> None:
    def reached(done: float) -> None:
        progress(min(1, done / seconds), "Reading the sound")

    save_sound(folder.original, stored.SAMPLE_RATE, folder.root / stored.SOUND, reached)
    sound = stored.read_sound(folder)
    assert sound is not None
    stored.save_array(folder.root / stored.PEAKS, peaks_of(sound))


def _store_picture_facts(folder: ClipFolder, edges: np.ndarray, has_sound: bool) -> stored.Facts:
    with open_video(folder.original) as container:
        pixel_shape = float(picture_stream(container).sample_aspect_ratio or 1)
    with decode_original(folder) as decoder:
        frame = decoder.frame(min(10, len(edges) - 2))  # the very first frames are often black
    turns = round(frame.rotation / 90) % 4
    # Stretch rather than squeeze, so that no detail is lost.
    size = round(frame.width * max(1, pixel_shape)), round(frame.height / min(1, pixel_shape))
    if max(size) > MAX_SIDE:
        raise UserError(f"The picture is larger than {MAX_SIDE} pixels a side.")
    width, height = size[::-1] if turns % 2 else size
    facts = stored.Facts(width, height, turns, len(edges) - 1, has_sound, max(0.0, -float(edges[0])))
    with atomic_write(folder.root / stored.THUMBNAIL) as partial:
        partial.write_bytes(to_jpeg(Developer(facts.size_within(stored.THUMBNAIL_SIDE), turns)(frame)))
    stored.save_facts(folder, facts)
    return facts


def finish_clip(folder: ClipFolder, progress: Progress = quiet) -> None:
    """Make whichever of the proxy and the face points is missing, from one decoding.

    Without the tracker's weights, the proxy is still made before NoWeights is raised.
    """
    track = not stored.is_tracked(folder)
    try:
        if track:
            weights()
    except NoWeights:
        _decode_once(folder, progress, track=False)
        raise
    _decode_once(folder, progress, track=track)


def _decode_once(folder: ClipFolder, progress: Progress, *, track: bool) -> None:
    count = stored.read_facts(folder).frame_count
    with ExitStack() as stack:
        # The proxy takes each frame first, since the tracker goes on using it in another thread.
        takers = [] if stored.has_proxy(folder) else [stack.enter_context(writing_proxy(folder))]
        takers += [stack.enter_context(tracking(folder))] if track else []
        decoder = stack.enter_context(decode_original(folder))
        for number in range(count if takers else 0):
            progress(number / count, "Preparing playback and tracking the face")
            frame = decoder.frame(number)
            for take in takers:
                take(frame)
