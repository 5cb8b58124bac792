"""From a file's intervals to labels, with each interval that cannot stand reported and left out."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np

from annotation.domain.errors import UserError
from annotation.domain.labels import NOT_CODED, PRESENT, Interval, Labels
from annotation.formats import cells, lanes
from annotation.formats.source import Source

Place = Callable[[int], tuple[float, str]]
"""Where the nth interval stands in the file: a number to sort by, and words such as "row 4"."""


def checked_labels(
    frame_count: int, intervals: Sequence[Interval], coded: Iterable[str], place: Place, source: Source
) -> Labels:
    """An interval may be `absent`, which adds nothing.

    An AU that is not coded from end to end is stored as one that was never coded.
    """
    labels = _if_sound(frame_count, intervals) or _sound_part(frame_count, intervals, place, source)
    never = {au for au in labels.aus if labels.lane(au)[0][1:4] == (0, frame_count - 1, NOT_CODED)}
    kept = tuple(i for i in labels.intervals if i.au not in never)
    return Labels(frame_count, kept, frozenset(coded) - never)


def _if_sound(frame_count: int, intervals: Sequence[Interval]) -> Labels | None:
    with suppress(UserError):
        labels = Labels(frame_count, tuple(i for i in intervals if i.state != cells.ABSENT))
        absences = [i for i in intervals if i.state == cells.ABSENT]
        present = {au: labels.frames(au) > 0 for au in {absence.au for absence in absences}}
        for absence in absences:
            absence._replace(state=PRESENT).check(frame_count)
        if not any(present[i.au][i.onset : i.offset + 1].any() for i in absences):
            return labels
    return None


def _sound_part(frame_count: int, intervals: Sequence[Interval], place: Place, source: Source) -> Labels:
    kept: list[Interval] = []
    reaching: list[int] = []
    two_sided = set()
    for n in sorted(range(len(intervals)), key=lambda n: intervals[n][:2]):
        this = intervals[n]
        reaching = [m for m in reaching if intervals[m].au == this.au and intervals[m].offset >= this.onset]
        try:
            this._replace(state=PRESENT).check(frame_count)
            for m in reaching:
                other = intervals[m]
                if {this.side, other.side} == {"L", "R"} and this.state == other.state == PRESENT:
                    two_sided.add(this.au)
                elif cells.ABSENT not in (states := {this.state, other.state}) or PRESENT in states:
                    raise UserError(
                        f"{this} ({this.state}) overlaps {other} ({other.state}) in {place(m)[1]}."
                    )
        except UserError as error:
            position, words = place(n)
            source.bad_row(position, f"{words[0].upper()}{words[1:]}: {error}")
        else:
            reaching.append(n)
            kept += [this] * (this.state != cells.ABSENT)
    for au in two_sided:
        sided = {i for i in kept if i.au == au and i.side in ("L", "R") and i.state == PRESENT}
        kept = [i for i in kept if i not in sided] + _both_sides(
            frame_count, sorted(sided, key=lambda i: i.onset)
        )
    return Labels(frame_count, tuple(kept))


def _both_sides(frame_count: int, sided: list[Interval]) -> list[Interval]:
    values = {side: np.zeros(frame_count, np.int8) for side in "LR"}
    for i in sided:
        values[i.side][i.onset : i.offset + 1] = lanes.value_of(i.intensity, i.side)
    joined = lanes.intervals_of(sided[0].au, lanes.both_sides(*values.values()), sided[0].provenance)
    apexes = [i.apex for i in sided if i.apex is not None]
    return [i._replace(apex=next((a for a in apexes if i.onset <= a <= i.offset), None)) for i in joined]
