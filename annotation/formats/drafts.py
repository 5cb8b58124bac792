"""What a reader parsed of a file, before its clips are looked up and anything is stored."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.facs import Score
from annotation.domain.labels import DRAWN, SUGGESTED, Labels, Span
from annotation.formats import cells
from annotation.formats.source import Choices

UNITS = ("frames", "seconds", "milliseconds")
# Sound often outlasts the picture a little, and a mark may be drawn to the end of the sound.
SLACK_SECONDS = 0.5
PRESENCE, GRADES = "presence", "grades"

Zero = Callable[[FrameClock, Collection[str]], float]
"""Where a file's time 0 lies on the clock of the clip that goes by these names."""


class Whose(NamedTuple):
    """Any part is empty where neither the file nor the user gave it."""

    subject: str
    clip: str
    coder: str
    origin: str

    @classmethod
    def chosen(cls, choices: Choices, coder: str = "", origin: str = cells.HUMAN) -> "Whose":
        return cls(choices.subject, choices.clip, choices.coder or coder, choices.origin or origin)

    @property
    def provenance(self) -> str:
        return SUGGESTED if self.origin == cells.SUGGESTION else DRAWN


class Draft(NamedTuple):
    """One coder's labels for one clip. They can be made once the clip's clock is known."""

    whose: Whose
    make: Callable[[FrameClock], Labels]
    row: int | None = None
    hints: tuple[str, ...] = ()
    """Names that the file gives for the video, which may or may not be the clip's."""
    zero: Zero | None = None

    def labels(self, clock: FrameClock, names: Collection[str] = ()) -> Labels:
        return self.make(FrameClock(clock.edges - self.zero(clock, names)) if self.zero else clock)


class Picture(NamedTuple):
    """The scores of one frame, where each frame has a file."""

    sequence: str
    frame: int
    scores: tuple[Score, ...]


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
    needs_clock: bool = True
    """Labels in frames ask only how many frames there are, which spares reading a file for each clip."""
    half: str = ""
    """`PRESENCE` or `GRADES`, where the two come in files of their own."""
    picture: Picture | None = None
    is_export: bool = False
    other: Any = None
    """What one of `Source.other_tables` read."""

    @property
    def is_empty(self) -> bool:
        return not (self.drafts or self.subjects or self.picture or self.other)


def video_name(path: str) -> str:
    """Windows paths know both kinds of slash. A last part such as `.2` is no file ending."""
    file = PureWindowsPath(path)
    return file.stem if file.suffix[1:].isalnum() and not file.suffix[1:].isdigit() else file.name


def video_hints(path: str) -> tuple[str, ...]:
    """Its name, and that with its folder, which is often the subject's."""
    name, folder = video_name(path), PureWindowsPath(path).parent.name
    return (name, f"{folder}/{name}") if folder else (name,)


def frames_between(clock: FrameClock, start: float, end: float) -> Span:
    """The frames that a stretch of time stands for. One too short to hold a frame's middle gets one frame."""
    first, last = float(clock.edges[0]), float(clock.edges[-1])
    if end < start:
        raise UserError(f"it ends at {end:g} s, before its start at {start:g} s.")
    if start >= last or end < first or end > last + SLACK_SECONDS:
        raise UserError(
            f"{start:g}-{end:g} s lies outside the clip, which runs from {first:.3f} to {last:.3f} s."
        )
    only = int(clock.frame_at((start + end) / 2))
    return clock.span_of(start, end) or (only, only)
