"""Words and phones in time."""

from dataclasses import dataclass
from typing import NamedTuple

MAX_TRANSCRIPT_LENGTH = 500_000


class Segment(NamedTuple):
    """A word or phone as its source wrote it, in seconds on the clip's clock."""

    label: str
    start: float
    end: float


@dataclass(frozen=True)
class Speech:
    """Each tier is in time order, without overlaps. A gap is silence."""

    words: tuple[Segment, ...] = ()
    phones: tuple[Segment, ...] = ()
