"""When someone is speaking, frame by frame."""

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.labels import spans_of
from annotation.domain.phones import labels_at, spoken
from annotation.domain.speech import Speech

# A shorter pause is part of the utterance.
SHORTEST_PAUSE = 0.3


def heard(speech: Speech | None, clock: FrameClock) -> np.ndarray | None:
    """1 in each frame where a phone is spoken and -1 elsewhere. Words serve when there is no phone tier."""
    segments = speech and (speech.phones or speech.words)
    return np.where(np.array(labels_at(spoken(segments), clock.middles)) != "", 1, -1) if segments else None


def without_pauses(speaking: np.ndarray, clock: FrameClock) -> np.ndarray:
    """True in each frame of an utterance: the true frames, and the short pauses between them."""
    within = speaking.copy()
    for first, last in spans_of(~speaking):
        start, end = clock.seconds_of(first, last)
        within[first : last + 1] = first > 0 and last + 1 < len(within) and end - start < SHORTEST_PAUSE
    return within
