"""Codings for the agreement tests."""

from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from annotation.domain.agreement.summary import summarise
from annotation.domain.agreement.sweep import Pair, Version
from annotation.domain.agreement.tally import tally
from annotation.domain.clock import FrameClock
from annotation.domain.labels import NOT_CODED, PRESENT, UNSCORABLE, Interval, Labels

AUS = ("1", "12", "M55")
FRAMES = 40


def marked(*intervals, frames=100, coded=None):
    rows = [Interval(*row) for row in intervals]
    return Labels(frames, tuple(rows), frozenset(coded or {row.au for row in rows} or {"12"}))


def pair(first, second, clock=None):
    return Pair(Version.of(first), Version.of(second), clock or FrameClock.steady(first.frame_count, 30))


def summary_of(pairs, aus=AUS):
    numbers = range(len(pairs))
    return summarise(tally(pairs, aus), numbers, numbers)


@st.composite
def codings(draw):
    intervals = []
    for au in AUS:
        edges = sorted(draw(st.sets(st.integers(0, FRAMES), max_size=9)))
        for start, after in pairwise(edges):
            state = draw(st.sampled_from([None, PRESENT, None, PRESENT, PRESENT, UNSCORABLE, NOT_CODED]))
            if state:
                intensity = draw(st.sampled_from(["", *"ABCDE"])) if state == PRESENT else ""
                intervals.append(Interval(au, start, after - 1, state, intensity))
    return Labels(FRAMES, tuple(intervals), frozenset(AUS) - draw(st.sets(st.sampled_from(AUS), max_size=1)))


def scored_frames(first, second, au):
    """Each coder's frames as true or false, with those that either did not score set false; and the mask."""
    one, other = first.frames(au), second.frames(au)
    scored = (one >= 0) & (other >= 0)
    return (one == 1) & scored, (other == 1) & scored, scored


def uneven_clock(frames=FRAMES):
    return FrameClock(np.cumsum(np.random.default_rng(1).uniform(0.01, 0.09, frames + 1)))
