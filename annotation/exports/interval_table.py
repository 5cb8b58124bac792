"""The exported interval table: the columns that are imported again, then those for statistics."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotation.domain.clock import FrameClock
from annotation.domain.labels import PRESENT
from annotation.domain.progress import Progress
from annotation.domain.results.scores import DECIMALS
from annotation.exports.selection import Selection
from annotation.formats import intervals
from annotation.formats.coded import CONSENSUS, Exported
from annotation.formats.csvfile import disarmed, save_harmless
from annotation.media.stored import read_clock
from annotation.models import Clip, Coding, Note

ADDED_COLUMNS = ("onset_s", "offset_s", "duration_s", "event", "notes")
RECORDING_COLUMNS = (
    *("recording", "recording_onset", "recording_offset"),
    *("recording_onset_s", "recording_offset_s"),
)
_AU, _ONSET, _OFFSET, _STATE = map(intervals.HEADER.index, ("au", "onset", "offset", "state"))

Notes = dict[tuple[int, str], list[tuple[int, str]]]
"""The frames and texts, by the clip's id and the coder."""


def notes_of(codings: QuerySet[Coding]) -> Notes:
    found = Note.objects.filter(coding__in=codings, coding__submissions__is_current=True)
    fields = ("coding__clip", "coding__kind", "coding__submissions__coder", "frame", "text")
    notes = defaultdict(list)
    for clip, kind, coder, frame, text in found.values_list(*fields):
        notes[clip, CONSENSUS if kind == CONSENSUS else coder].append((frame, " ".join(text.split())))
    return notes


def write(selection: Selection, notes: Notes, path: Path, progress: Progress, mark_speech: bool) -> None:
    def rows() -> Iterator[list[Any]]:
        for clip, coding, clock, own in _codings(selection, progress, mark_speech):
            yield from _in_recording(
                _extended(own, clock, notes.get((clip.pk, coding.coder), [])), clip, clock
            )

    added = (*["during_speech"] * mark_speech, *ADDED_COLUMNS, *RECORDING_COLUMNS)
    save_harmless(path, (*intervals.HEADER, *added), rows())


def _in_recording(rows: list[list[Any]], clip: Clip, clock: FrameClock) -> list[list[Any]]:
    name, first = disarmed(clip.appearance.name), clip.first_frame
    edges = np.array([(row[_ONSET], row[_OFFSET] + 1) for row in rows], int)
    for row, times in zip(rows, (clock.edges[edges] + clip.start).round(DECIMALS).tolist(), strict=True):
        row += [name, first + row[_ONSET], first + row[_OFFSET], *times]
    return rows


def _codings(
    selection: Selection, progress: Progress, mark_speech: bool
) -> Iterator[tuple[Clip, Exported, FrameClock, list[list[Any]]]]:
    aus, protocol = selection.aus, selection.study.protocol
    if mark_speech:
        clips = (clip for clip, codings in selection.clips for _ in codings)
        for clip, framed in zip(clips, selection.framed(progress, with_suggestions=True), strict=True):
            yield clip, framed.coding, framed.clock, list(intervals.rows_with_speech(framed, aus, protocol))
        return
    for done, (clip, codings) in enumerate(selection.clips):
        progress(done / len(selection.clips), "Writing intervals")
        clock = read_clock(clip.folder)
        for coding in codings:
            yield clip, coding, clock, list(intervals.interval_rows(coding, aus, protocol))


def _extended(rows: list[list[Any]], clock: FrameClock, notes: Sequence[tuple[int, str]]) -> list[list[Any]]:
    """Events are numbered from 1 within each AU. A note that lies in no event goes on the first row."""
    bounds = clock.edges[[(row[_ONSET], row[_OFFSET] + 1) for row in rows]] if rows else clock.edges[:0, None]
    times = zip(
        bounds.round(DECIMALS).tolist(), (bounds[:, -1] - bounds[:, 0]).round(DECIMALS).tolist(), strict=True
    )
    frames, unplaced = [frame for frame, _ in notes], set(range(len(notes)))
    places: list[Sequence[int]] = []
    au, event, after = None, 0, -1
    for row, (edges, duration) in zip(rows, times, strict=True):
        if row[_AU] != au:
            au, event, after = row[_AU], 0, -1
        if is_present := row[_STATE] == PRESENT:
            event, after = event + (row[_ONSET] != after), row[_OFFSET] + 1
        row += [*edges, duration, event if is_present else None, None]
        if notes:
            within = range(bisect_left(frames, row[_ONSET]), bisect_right(frames, row[_OFFSET]))
            places.append(within if is_present else ())
            unplaced.difference_update(places[-1])
    for number, (row, own) in enumerate(zip(rows, places, strict=False)):
        shown = sorted({*own, *unplaced}) if number == 0 else own
        row[-1] = " | ".join("frame {}: {}".format(*notes[n]) for n in shown)
    return rows
