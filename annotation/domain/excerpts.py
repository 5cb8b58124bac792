"""A stretch of a recording, and how its frames, times and speech relate to those of the whole."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.cuts import indices_between, speech_between
from annotation.domain.labels import NOT_CODED, Interval, Labels, Span, spans_of
from annotation.domain.speech import Segment, Speech
from annotation.domain.tiers import TIERS, SpeechChange

_ONSET, _OFFSET = attrgetter("onset"), attrgetter("offset")


class Excerpt(NamedTuple):
    """Its frame 0 is the recording's `first_frame`, and its time 0 is the recording's `start`."""

    first_frame: int
    frame_count: int
    start: float
    duration: float

    @classmethod
    def of(cls, clock: FrameClock, first: int, last: int) -> "Excerpt":
        start, end = clock.seconds_of(first, last)
        return cls(first, last + 1 - first, start, end - start)

    @property
    def frames(self) -> slice:
        return slice(self.first_frame, self.first_frame + self.frame_count)

    @property
    def end(self) -> float:
        return self.start + self.duration

    def clock_in(self, whole: FrameClock) -> FrameClock:
        return FrameClock(whole.edges[self.frames.start : self.frames.stop + 1] - self.start)

    def speech_in(self, whole: Speech) -> Speech:
        return speech_between(whole, self.start, self.end)

    def change_to(self, whole: Speech, change: SpeechChange) -> SpeechChange:
        """An edit of the excerpt as one of the whole. What runs past an edge goes on doing so."""
        shown = self.speech_in(whole)
        remove, add = [], []
        for tier in TIERS:
            stored = getattr(whole, tier)
            pairs = zip(
                getattr(shown, tier), stored[indices_between(stored, self.start, self.end)], strict=True
            )
            exact = {a: b for seen, real in pairs for a, b in zip(seen[1:], real[1:], strict=True)}
            remove.append(tuple(self._moved(s, exact) for s in getattr(change.remove, tier)))
            add.append(tuple(self._moved(s, exact) for s in getattr(change.add, tier)))
        return SpeechChange(Speech(*remove), Speech(*add))

    def spliced(self, whole: Speech, own: Speech) -> Speech:
        """The whole, with `own` in place of what lies in the excerpt. What lies outside it stays."""
        inside = speech_between(own, 0, self.duration)
        edges = {0.0: self.start, round(self.duration, 7): self.end}
        tiers = []
        for tier in TIERS:
            stored = getattr(whole, tier)
            before = [s._replace(end=min(s.end, self.start)) for s in stored if s.start < self.start]
            after = [s._replace(start=max(s.start, self.end)) for s in stored if s.end > self.end]
            tiers.append((*before, *(self._moved(s, edges) for s in getattr(inside, tier)), *after))
        return Speech(*tiers)

    def _moved(self, segment: Segment, exact: dict[float, float]) -> Segment:
        """Known times are looked up, since a rounded sum could overlap its neighbour."""
        start, end = (exact.get(time, round(time + self.start, 7)) for time in segment[1:])
        return Segment(segment.label, start, end)


def span_within(span: Span, shift: int, frame_count: int) -> Span | None:
    """What is left of a span in a clip whose frame `shift` is the span's frame 0."""
    first, last = max(span[0] + shift, 0), min(span[1] + shift, frame_count - 1)
    return (first, last) if first <= last else None


def labels_within(frame_count: int, sources: Sequence[tuple[Labels, int]]) -> Labels:
    """A clip's labels, from those of clips that overlap it, each with the frame at which that one starts.

    The first source that has a frame speaks for it, and a frame that none has is not coded.
    """
    free = np.ones(frame_count, bool)
    coded = frozenset().union(*(labels.coded for labels, _ in sources))
    intervals: list[Interval] = []
    for labels, shift in sources:
        own = np.zeros(frame_count, bool)
        own[max(shift, 0) : max(shift + labels.frame_count, 0)] = True
        for first, last in spans_of(own & free):
            intervals += _moved_between(labels, first - shift, last - shift, shift)
            for au in coded - labels.coded:
                outside = labels.frames_outside(au)[first - shift : last - shift + 1]
                intervals += [Interval(au, first + a, first + b, NOT_CODED) for a, b in spans_of(outside)]
        free &= ~own
    intervals += [Interval(au, *span, NOT_CODED) for span in spans_of(free) for au in coded]
    return Labels(frame_count, tuple(intervals), coded)


def _moved_between(labels: Labels, first: int, last: int, shift: int) -> list[Interval]:
    parts = []
    for au in labels.aus:
        lane = labels.lane(au)
        begin, end = bisect_left(lane, first, key=_OFFSET), bisect_right(lane, last, key=_ONSET)
        parts += [interval.cut(first, last) for interval in lane[begin:end]]
    return [
        i._replace(
            onset=i.onset + shift, offset=i.offset + shift, apex=None if i.apex is None else i.apex + shift
        )
        for i in parts
    ]
