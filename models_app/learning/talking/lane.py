"""When someone is speaking, as stretches of frames."""

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.labels import Span, spans_of
from annotation.domain.phones import labels_at, spoken
from annotation.domain.speech import Speech

# A shorter pause is part of the utterance.
SHORTEST_PAUSE = 0.3


def heard(speech: Speech | None, clock: FrameClock) -> np.ndarray | None:
    """1 in each frame where a phone is spoken and -1 elsewhere. Words serve when there is no phone tier."""
    segments = speech and (speech.phones or speech.words)
    return np.where(np.array(labels_at(spoken(segments), clock.middles)) != "", 1, -1) if segments else None


def utterances(speaking: np.ndarray, clock: FrameClock) -> list[Span]:
    """The runs of true frames, joined across short pauses."""
    joined: list[Span] = []
    for first, last in spans_of(speaking):
        if joined and clock.edges[first] - clock.edges[joined[-1][1] + 1] < SHORTEST_PAUSE:
            first = joined.pop()[0]
        joined.append((first, last))
    return joined


def without_pauses(speaking: np.ndarray, clock: FrameClock) -> np.ndarray:
    """True in each frame of an utterance."""
    within = np.zeros_like(speaking)
    for first, last in utterances(speaking, clock):
        within[first : last + 1] = True
    return within
