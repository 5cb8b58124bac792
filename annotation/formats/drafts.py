"""What a reader parsed of a file, before its clips are looked up and anything is stored."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import NOT_CODED, PRESENT, Interval, Labels, Span
from annotation.formats import cells
from annotation.formats.table import Table, row_error

UNITS = ("frames", "seconds", "milliseconds")
# Sound often outlasts the picture a little, and a mark may be drawn to the end of the sound.
_SLACK_SECONDS = 0.5


@dataclass(frozen=True)
class Choices:
    """What a file may not say for itself. Each is empty where the reader's own assumption stands."""

    first_frame: int | None = None
    unit: str = ""
    subject: str = ""
    clip: str = ""
    coder: str = ""
    origin: str = ""
    threshold: float | None = None

    def counting_from(self, usual: int) -> int:
        return usual if self.first_frame is None else self.first_frame


class Whose(NamedTuple):
    """Any part is empty where neither the file nor the user gave it."""

    subject: str
    clip: str
    coder: str
    origin: str

    @classmethod
    def chosen(cls, choices: Choices, coder: str = "", origin: str = cells.HUMAN) -> "Whose":
        return cls(choices.subject, choices.clip, choices.coder or coder, choices.origin or origin)


class Draft(NamedTuple):
    """One coder's labels for one clip. They can be made once the clip's clock is known."""

    whose: Whose
    labels: Callable[[FrameClock], Labels]
    row: int | None = None


@dataclass
class ParsedFile:
    format: str
    drafts: list[Draft] = field(default_factory=list)
    aus: frozenset[str] = frozenset()
    unit: str = ""
    first_frame: int | None = None
    threshold: float | None = None
    protocol: str = ""
    subjects: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    clip_hint: str = ""
    """What to look for among the clips when the drafts name none and the file's own name will not do."""


class Source(NamedTuple):
    """A file's name as the user knows it, and what the user said about it."""

    name: PurePath
    choices: Choices


def codings_in(table: Table, default: Whose) -> Iterator[tuple[Whose, np.ndarray]]:
    """Each pair of clip and coder, with the positions of its rows. The table's word beats the default."""
    columns = [table.values(table.find(name), _filled_in(table, name, default)) for name in Whose._fields[:3]]
    origins = table.values(table.find("origin"), lambda text: cells.origin(text) or default.origin)
    for (subject, clip, coder), rows in table.groups(columns).items():
        origin = origins[rows[0]]
        if len(others := rows[origins[rows] != origin]):
            problem = f"the origin is {origins[others[0]]}, but {origin} in this coder's earlier rows."
            raise row_error(table.numbers[others[0]], problem)
        yield Whose(subject, clip, coder, origin), rows


def _filled_in(table: Table, name: str, default: Whose) -> Callable[[str], str]:
    """`Ana` in one row and `ana` in the next are one coder, who gets the spelling of most rows."""
    spellings = table.commonest_first(table.find(name)) if name == "coder" else []
    usual = {_folded(text): text for text in reversed(spellings)}

    def parse(text: str) -> str:
        if not text and not getattr(default, name) and name in table.names:
            raise UserError(f"the {name} is missing.")
        return usual.get(_folded(text), text) or getattr(default, name)

    return parse


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def stated_protocol(table: Table) -> str:
    stated = set(table.distinct(table.find("protocol"), cells.protocol)) - {""}
    if len(stated) > 1:
        raise UserError("The table mixes the two protocols, and a study has one.")
    return stated.pop() if stated else ""


def frames_between(clock: FrameClock, start: float, end: float) -> Span:
    """The frames that a stretch of time stands for. One too short to hold a frame's middle gets one frame."""
    first, last = float(clock.edges[0]), float(clock.edges[-1])
    if end < start:
        raise UserError(f"it ends at {end:g} s, before its start at {start:g} s.")
    if start >= last or end < first or end > last + _SLACK_SECONDS:
        raise UserError(f"{start:g}-{end:g} s lies outside the clip, which ends at {last:.3f} s.")
    only = int(clock.frame_at((start + end) / 2))
    return clock.span_of(start, end) or (only, only)


def checked_labels(
    frame_count: int, intervals: Sequence[Interval], coded: Iterable[str], place: Callable[[int], str]
) -> Labels:
    """Labels from a file's intervals, where `place(n)` says where the nth stands in the file.

    An interval may be `absent`, which adds nothing. An AU that is not coded from end to end is stored as
    one that was never coded.
    """
    whole = (0, frame_count - 1, NOT_CODED)
    try:
        labels = Labels(frame_count, tuple(i for i in intervals if i.state != cells.ABSENT))
        for absence in (i for i in intervals if i.state == cells.ABSENT):
            absence._replace(state=PRESENT).check(frame_count)
            if any(_clash(absence, other) for other in labels.lane(absence.au)):
                raise UserError(f"{absence} is both absent and present.")
    except UserError as error:
        raise _placed(frame_count, intervals, place) or error from None
    never = {au for au in labels.aus if labels.lane(au)[0][1:4] == whole}
    kept = tuple(i for i in labels.intervals if i.au not in never)
    return Labels(frame_count, kept, frozenset(coded) - never)


def _clash(one: Interval, other: Interval) -> bool:
    states = {one.state, other.state}
    meet = one.au == other.au and one.onset <= other.offset and other.onset <= one.offset
    return meet and (cells.ABSENT not in states or PRESENT in states)


def _placed(frame_count: int, intervals: Sequence[Interval], place: Callable[[int], str]) -> UserError | None:
    for n, interval in enumerate(intervals):
        try:
            interval._replace(state=PRESENT).check(frame_count)
        except UserError as error:
            return UserError(f"{_capital(place(n))}: {error}")
    reaching: list[int] = []
    for n in sorted(range(len(intervals)), key=lambda n: intervals[n][:2]):
        this = intervals[n]
        reaching = [m for m in reaching if intervals[m].au == this.au and intervals[m].offset >= this.onset]
        for m in reaching:
            if _clash(intervals[m], this):
                first, second = sorted((m, n))
                one, other = (f"{intervals[k]} ({intervals[k].state})" for k in (first, second))
                return UserError(f"{_capital(place(second))}: {other} overlaps {one} in {place(first)}.")
        reaching.append(n)
    return None


def _capital(place: str) -> str:
    return place[0].upper() + place[1:]
