"""Writing an excerpt's frames and sound as a file of their own, for a release."""

import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from av.video.frame import VideoFrame

from annotation.media import stored
from annotation.media.encoding import SOUND_RATE, encoding
from annotation.media.folder import ClipFolder
from annotation.media.frames import read_frames
from annotation.media.sound import blocks_of, save_sound

# Others will code and train on it, so it is kept close to lossless.
_X264 = {"preset": "veryfast", "crf": "14", "g": "30"}


def cut_video(folder: ClipFolder, target: Path) -> None:
    facts, clock = stored.read_facts(folder), stored.read_clock(folder)
    sound = _sound_between(folder, folder.start, folder.start + clock.duration) if facts.has_sound else None
    with encoding(target, (facts.width, facts.height), clock.edges, sound, _X264) as encoder:
        for picture in read_frames(folder):
            encoder.add(VideoFrame.from_ndarray(picture, "rgb24"))


def write_sound_beside(folder: ClipFolder, video: Path) -> None:
    """Beside a copy of the original, the sound that came in a file of its own."""
    if (sound := stored.read_facts(folder).sound).file_digest:
        with wave.open(str(video.with_suffix(".wav")), "wb") as file:
            file.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
            for block in blocks_of(folder, sound, SOUND_RATE):
                file.writeframesraw(block.tobytes())


def _sound_between(folder: ClipFolder, start: float, end: float) -> Iterator[np.ndarray]:
    """Seeking in sound is not exact to the sample, so it is decoded whole, once for all of a clip's cuts."""
    path = folder.cache / "sound-for-cutting.pcm"
    if not path.exists():
        save_sound(folder, stored.read_facts(folder).sound, SOUND_RATE, path, lambda seconds: None)
    sound, after = np.memmap(path, "<i2", "r"), round(end * SOUND_RATE)
    for first in range(round(start * SOUND_RATE), after, SOUND_RATE):
        yield stored.samples_at(sound, np.arange(first, min(first + SOUND_RATE, after)))
