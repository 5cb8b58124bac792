"""A stretch of a recording's sound at full quality, without decoding all that comes before it.

Seeking is not exact to the sample, and in some files it goes astray. The stored sound is exact but lacks the
highest tones. So what a seek finds is lined up with the stored sound, which stands in where the two differ.
"""

from contextlib import suppress
from itertools import chain, dropwhile

import av
import numpy as np

from annotation.media import stored
from annotation.media.encoding import SOUND_RATE
from annotation.media.folder import ClipFolder
from annotation.media.sound import decoded, open_sound, sound_start, source_of, tracks_of, without_gaps

_STEP = SOUND_RATE // stored.SAMPLE_RATE
_MAX_SLIP = SOUND_RATE // 10
_MARGIN = 256 * _STEP
_MIN_LIKENESS = 0.95


def samples_between(recording: ClipFolder, first: int, after: int) -> np.ndarray:
    """Mono samples at SOUND_RATE on the recording's clock, with silence outside its sound."""
    exact = _stored_between(recording, first, after)
    found = _near(recording, first - _MAX_SLIP, after + _MAX_SLIP)
    size = 1 << len(found).bit_length()
    spectrum = np.fft.rfft(found, size)
    slip = int(np.fft.irfft(spectrum * np.fft.rfft(exact, size).conj())[: 2 * _MAX_SLIP + 1].argmax())
    own = slice(slip, slip + len(exact))
    low = np.fft.irfft(spectrum[: size // (2 * _STEP)], size)[own]
    is_same = low @ exact > _MIN_LIKENESS * np.linalg.norm(low) * np.linalg.norm(exact)
    return (found[own] if is_same else exact).clip(-32768, 32767).astype(np.int16)


def _stored_between(recording: ClipFolder, first: int, after: int) -> np.ndarray:
    sound = stored.read_sound(recording)
    assert sound is not None
    start, count = (first - _MARGIN) // _STEP, 1 << ((after - first + 3 * _MARGIN) // _STEP).bit_length()
    spectrum = np.fft.rfft(stored.samples_at(sound, np.arange(start, start + count)))
    return _STEP * np.fft.irfft(spectrum, count * _STEP)[first - start * _STEP : after - start * _STEP]


def _near(recording: ClipFolder, first: int, after: int) -> np.ndarray:
    """What the file's own timestamps put between these samples."""
    sound, samples = stored.read_facts(recording).sound, np.zeros(after - first)
    path = source_of(recording, sound)
    zero = sound_start(path) or 0.0
    with suppress(av.FFmpegError), open_sound(path) as container:
        stream, wanted = tracks_of(container)[sound.track], zero + first / SOUND_RATE
        if first > SOUND_RATE and stream.time_base:
            container.seek(round((wanted - 0.5) / stream.time_base), stream=stream)
        frames = dropwhile(lambda frame: (frame.time or 0.0) < wanted - 1, decoded(stream))
        if (head := next(frames, None)) is None:
            return samples
        at = round(((head.time or 0.0) - wanted) * SOUND_RATE)
        for block in without_gaps(chain([head], frames), head.time or 0.0, SOUND_RATE, sound.channel):
            if at >= len(samples):
                break
            inside = block[max(0, -at) : len(samples) - at]
            samples[max(0, at) :][: len(inside)] = inside
            at += len(block)
    return samples
