"""Cutting some of a clip's frames, with their sound, into a file of their own."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from av.video.frame import VideoFrame

from annotation.media import stored
from annotation.media.decoding import check_frame
from annotation.media.encoding import SOUND_RATE, encoding
from annotation.media.folder import ClipFolder
from annotation.media.frames import read_frames
from annotation.media.sound import excerpt_of, save_sound

# The cut becomes a clip's original, so it is kept close to lossless.
_X264 = {"preset": "veryfast", "crf": "14", "g": "30"}


def cut_video(folder: ClipFolder, first: int, last: int, target: Path) -> float:
    """Write frames `first` to `last` as MP4. Returns the time on the old clock that is 0 on the new one."""
    facts = stored.read_facts(folder)
    for number in (first, last):
        check_frame(number, facts.frame_count)
    edges = stored.read_clock(folder).edges[first : last + 2]
    start, end = float(edges[0]), float(edges[-1])
    sound = _sound_between(folder, start, end) if facts.has_sound else None
    with encoding(target, (facts.width, facts.height), edges - start, sound, _X264) as encoder:
        for picture in read_frames(folder, first, last):
            encoder.add(VideoFrame.from_ndarray(picture, "rgb24"))
    return start


def _sound_between(folder: ClipFolder, start: float, end: float) -> Iterator[np.ndarray]:
    """Seeking in sound is not exact to the sample, so it is decoded whole, once for all of a clip's cuts."""
    path = folder.cache / "sound-for-cutting.pcm"
    if not path.exists():
        save_sound(folder.original, SOUND_RATE, path, lambda seconds: None)
    sound, after = np.memmap(path, "<i2", "r"), round(end * SOUND_RATE)
    for first in range(round(start * SOUND_RATE), after, SOUND_RATE):
        yield excerpt_of(sound, np.arange(first, min(first + SOUND_RATE, after)))
