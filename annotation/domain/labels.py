"""One coder's labels for one clip, and the changes that can be made to them."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.runs import runs_of

PRESENT, UNSCORABLE, NOT_CODED = "present", "unscorable", "not coded"
STATES = (PRESENT, UNSCORABLE, NOT_CODED)

# A suggested interval becomes corrected when the coder changes it, and accepted when it is kept as it was.
DRAWN, SUGGESTED, ACCEPTED, CORRECTED = "drawn", "suggested", "accepted", "corrected"
PROVENANCES = (DRAWN, SUGGESTED, ACCEPTED, CORRECTED)

# The value of a frame in `Labels.frames`. A frame was scored when its value is not negative.
FRAME_ABSENT = 0
FRAME_VALUES = {PRESENT: 1, NOT_CODED: -1, UNSCORABLE: -2}

Span = tuple[int, int]
"""First and last frame, both included."""


class Interval(NamedTuple):
    """Frames `onset` to `offset`, both included. Present intervals that touch form one event."""

    au: str
    onset: int
    offset: int
    state: str = PRESENT
    intensity: str = ""
    side: str = ""
    apex: int | None = None
    provenance: str = DRAWN

    def __str__(self) -> str:
        return f"{facs.label(self.au)} at frames {self.onset}-{self.offset}"

    def cut(self, first: int, last: int) -> "Interval":
        """The part that lies within `first` to `last`, which must overlap it."""
        onset, offset = max(self.onset, first), min(self.offset, last)
        apex = self.apex if self.apex is not None and onset <= self.apex <= offset else None
        return self._replace(onset=onset, offset=offset, apex=apex)

    def check(self, frame_count: int) -> None:
        if self.au not in facs.CODES and not facs.is_code(self.au):
            raise UserError(f"“{self.au[:40]}” is not a FACS code, nor can it be a study's own.")
        if self.offset < self.onset:
            raise UserError(f"{self} ends before it starts.")
        if self.onset < 0 or self.offset >= frame_count:
            raise UserError(f"{self} lies outside the clip, whose frames are 0-{frame_count - 1}.")
        if self.apex is not None and not self.onset <= self.apex <= self.offset:
            raise UserError(f"{self} has its apex outside it, at frame {self.apex}.")
        for name, allowed in _CHOICES:
            if getattr(self, name) not in allowed:
                raise UserError(f"{self}: the {name} must be one of {', '.join(filter(None, allowed))}.")


_CHOICES = (
    ("state", STATES),
    ("intensity", ("", *facs.INTENSITIES)),
    ("side", ("", *facs.SIDES)),
    ("provenance", PROVENANCES),
)


def check_intervals(intervals: Iterable[Interval], frame_count: int) -> tuple[Interval, ...]:
    """Return the intervals by AU and onset, refusing any that is malformed or overlaps another."""
    ordered = sorted(intervals, key=lambda interval: interval[:2])
    for interval in ordered:
        interval.check(frame_count)
    for before, after in pairwise(ordered):
        if before.au == after.au and after.onset <= before.offset:
            raise UserError(f"{after} overlaps {before}.")
    return tuple(ordered)


@dataclass(frozen=True)
class Change:
    """An edit: take intervals away, then add others. `coded` holds only the AUs whose flag it turns."""

    remove: tuple[Interval, ...] = ()
    add: tuple[Interval, ...] = ()
    coded: Mapping[str, bool] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.remove or self.add or self.coded)

    def to_json(self) -> dict[str, Any]:
        return {"remove": self.remove, "add": self.add, "coded": dict(self.coded)}

    def to_zipped_json(self) -> dict[str, Any]:
        """For an import's, which is large. It goes field by field, since that zips to half the size."""
        columns = [list(zip(*side, strict=True)) for side in (self.remove, self.add)]
        text = json.dumps([*columns, dict(self.coded)], separators=(",", ":"))
        return {"zipped": b64encode(zlib.compress(text.encode())).decode()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Change":
        if "zipped" in stored:
            remove, add, coded = json.loads(zlib.decompress(b64decode(stored["zipped"])))
            stored = {"remove": zip(*remove, strict=True), "add": zip(*add, strict=True), "coded": coded}
        remove, add = (tuple(Interval(*row) for row in stored[key]) for key in ("remove", "add"))
        return cls(remove, add, stored["coded"])

    def coded_after(self, coded: Iterable[str]) -> frozenset[str]:
        return frozenset(au for au in (*coded, *self.coded) if self.coded.get(au, True))


@dataclass(frozen=True)
class Labels:
    """A frame outside every interval is absent for the AUs in `coded`, and not coded for the others."""

    frame_count: int
    intervals: tuple[Interval, ...] = ()
    coded: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        object.__setattr__(self, "intervals", check_intervals(self.intervals, self.frame_count))
        object.__setattr__(self, "coded", frozenset(self.coded))

    @cached_property
    def _lanes(self) -> dict[str, tuple[Interval, ...]]:
        return {au: tuple(lane) for au, lane in groupby(self.intervals, lambda interval: interval.au)}

    @property
    def aus(self) -> list[str]:
        """The AUs about which anything is said."""
        return facs.in_order(self.coded | self._lanes.keys())

    def lane(self, au: str) -> tuple[Interval, ...]:
        return self._lanes.get(au, ())

    def events(self, au: str) -> list[Span]:
        return join_spans((i.onset, i.offset) for i in self.lane(au) if i.state == PRESENT)

    def frames(self, au: str) -> np.ndarray:
        """One value a frame: 1 present, 0 absent, -1 not coded, -2 unscorable."""
        between = FRAME_ABSENT if au in self.coded else FRAME_VALUES[NOT_CODED]
        values = np.full(self.frame_count, between, np.int8)
        for interval in self.lane(au):
            values[interval.onset : interval.offset + 1] = FRAME_VALUES[interval.state]
        return values

    def intensities(self, au: str) -> np.ndarray:
        """One value a frame: 1 to 5 for A to E, and 0 where none is given."""
        values = np.zeros(self.frame_count, np.int8)
        for interval in self.lane(au):
            if interval.intensity and interval.state == PRESENT:
                values[interval.onset : interval.offset + 1] = facs.INTENSITIES.index(interval.intensity) + 1
        return values

    def overlaid(self, covers: Iterable[Interval]) -> "Labels":
        """These labels with `covers`, which must not overlap each other, replacing what lies under them."""
        top = Labels(self.frame_count, tuple(covers))
        kept = [i for i in self.intervals if not top.lane(i.au)]
        for au in top.aus:
            uncovered = top.frames_outside(au)
            for i in self.lane(au):
                gaps = spans_of(uncovered[i.onset : i.offset + 1])
                kept += [i.cut(i.onset + first, i.onset + last) for first, last in gaps]
        return Labels(self.frame_count, (*kept, *top.intervals), self.coded)

    def frames_outside(self, au: str) -> np.ndarray:
        """True for each frame that no interval of this AU covers."""
        outside = np.ones(self.frame_count, bool)
        for interval in self.lane(au):
            outside[interval.onset : interval.offset + 1] = False
        return outside

    def change_to(self, target: "Labels") -> Change:
        mine, theirs = set(self.intervals), set(target.intervals)
        return Change(
            tuple(i for i in self.intervals if i not in theirs),
            tuple(i for i in target.intervals if i not in mine),
            {au: au in target.coded for au in facs.in_order(self.coded ^ target.coded)},
        )


def replay(frame_count: int, changes: Iterable[Change]) -> Labels:
    """The labels that an edit log leads to."""
    intervals: set[Interval] = set()
    coded: frozenset[str] = frozenset()
    for change in changes:
        intervals.difference_update(change.remove)
        intervals.update(change.add)
        coded = change.coded_after(coded)
    return Labels(frame_count, tuple(intervals), coded)


def spans_of(flags: np.ndarray) -> list[Span]:
    """The runs of true frames."""
    return [(first, after - 1) for first, after in runs_of(flags).tolist()]


def join_spans(spans: Iterable[Span]) -> list[Span]:
    """Merge spans that touch or overlap."""
    joined: list[Span] = []
    for first, last in sorted(spans):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return joined
