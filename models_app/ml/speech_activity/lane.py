"""When someone is speaking, frame by frame."""

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.labels import spans_of
from annotation.domain.phones import labels_at, spoken
from annotation.domain.speech import Speech
from annotation.media.alignment.loudness import Loudness
from annotation.media.alignment.sphinx import STEPS_A_SECOND
from annotation.media.stored import read_sound
from models_app.ml.base import ClipData
from models_app.ml.features.geometry import filled, running_max, smoothed
from models_app.ml.features.measures import COLUMN, read_measures

# A shorter pause is part of the utterance.
SHORTEST_PAUSE = 0.3
# A syllable opens and closes the lips by at least so many millimetres, each within so many seconds.
MIN_SYLLABLE, SYLLABLE_SECONDS = 1.0, 0.35
# The lips are still when there is none in a window of this many seconds.
STILL_SECONDS = 1.0
# A voice, in decibels. What lasts less than so many seconds is a click or a knock.
MIN_OVER_ROOM, MAX_UNDER_LOUDEST, MIN_VOICE_SECONDS = 10, 25, 0.15


def heard(speech: Speech | None, clock: FrameClock) -> np.ndarray | None:
    """1 in each frame where a phone is spoken and -1 elsewhere. Words serve when there is no phone tier."""
    segments = speech and (speech.phones or speech.words)
    return np.where(np.array(labels_at(spoken(segments), clock.middles)) != "", 1, -1) if segments else None


def voice_heard(clip: ClipData) -> np.ndarray | None:
    """True where a sound is as loud as a voice and the lips are seen. None without sound or tracking."""
    sound, measures = read_sound(clip.folder), read_measures(clip.folder)
    if sound is None or measures is None or (loudness := Loudness(sound)).is_muted:
        return None
    loud = loudness.levels > max(loudness.floor + MIN_OVER_ROOM, loudness.peak - MAX_UNDER_LOUDEST)
    steps = FrameClock.steady(loudness.steps, STEPS_A_SECOND)
    voiced = np.zeros(loudness.steps, bool)
    for first, last in spans_of(without_pauses(loud, steps)):
        voiced[first : last + 1] = loud[first : last + 1].sum() >= MIN_VOICE_SECONDS * STEPS_A_SECOND
    return (np.interp(clip.clock.middles, steps.middles, voiced, 0, 0) > 0.5) & ~np.isnan(measures[:, 0, 0])


def lips_are_still(clip: ClipData) -> np.ndarray:
    """True where the lips are seen and make no syllable, as in a grin or under someone else's voice."""
    measures = read_measures(clip.folder)
    if measures is None:
        return np.zeros(clip.clock.frame_count, bool)
    gap = smoothed(measures[:, COLUMN["gap between the lips"], 0], clip.clock, 0.025)
    swing = filled(gap, clip.clock, SYLLABLE_SECONDS) + filled(-gap, clip.clock, SYLLABLE_SECONDS)
    return (running_max(swing, clip.clock, STILL_SECONDS) < MIN_SYLLABLE) & ~np.isnan(gap)


def without_pauses(speaking: np.ndarray, clock: FrameClock) -> np.ndarray:
    """True in each frame of an utterance: the true frames, and the short pauses between them."""
    within = speaking.copy()
    for first, last in spans_of(~speaking):
        start, end = clock.seconds_of(first, last)
        within[first : last + 1] = first > 0 and last + 1 < len(within) and end - start < SHORTEST_PAUSE
    return within
