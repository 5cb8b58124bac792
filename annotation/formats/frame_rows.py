"""Writing one row a frame, in batches, so that memory does not grow with the study."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from annotation.domain import facs, packing
from annotation.domain.clock import FrameClock
from annotation.domain.labels import NOT_CODED, PRESENT, PROVENANCES, STATES, UNSCORABLE, Labels
from annotation.domain.phones import labels_at
from annotation.domain.speech import Speech
from annotation.formats import cells
from annotation.formats.batches import labels, seconds, texts
from annotation.formats.coded import Exported, Framed, in_batches

_FRAME_STATES = (*STATES, cells.ABSENT)
_PRESENT, _NOT_CODED, _ABSENT = map(_FRAME_STATES.index, (PRESENT, NOT_CODED, cells.ABSENT))
_AS_TEXT = {PRESENT: "1", cells.ABSENT: "0", UNSCORABLE: UNSCORABLE, NOT_CODED: ""}
_DETAILS = {"intensity": packing.INTENSITY_NAMES, "side": packing.SIDE_NAMES}


@dataclass(frozen=True)
class Layout:
    """With `folds`, it is a dataset: AU columns are numbers, with state and provenance beside them."""

    aus: Sequence[str]
    protocol: str
    details: frozenset[tuple[str, str]]
    mark_speech: bool = False
    folds: dict[str, int] | None = None


def details_in(codings: Sequence[Exported]) -> frozenset[tuple[str, str]]:
    """Which AUs have an intensity or a side anywhere. The others get no column for it."""
    return frozenset(
        (packing.AU_CODES[number], name)
        for coding in codings
        for name in _DETAILS
        if coding.rows[name].any()
        for number in set(coding.rows["au"][coding.rows[name] > 0].tolist())
    )


def groups(clips: Iterable[Framed]) -> Iterator[list[Framed]]:
    return in_batches(clips, lambda clip: clip.clock.frame_count)


def no_rows(layout: Layout) -> pa.RecordBatch:
    """Only the header."""
    blank = Framed(Exported.of("", "", "", "", Labels(1)), FrameClock.steady(1, 1))
    return batch([blank], layout).slice(0, 0)


def batch(group: list[Framed], layout: Layout) -> pa.RecordBatch:
    codings = [clip.coding for clip in group]
    counts = np.array([coding.frame_count for coding in codings])
    starts = np.cumsum(counts) - counts
    owner = np.repeat(np.arange(len(group)), counts)
    columns = {
        name: texts(owner, [getattr(c, name) for c in codings]) for name in ("subject", "clip", "coder")
    }
    frames = np.arange(len(owner)) - starts[owner]
    frame_starts = np.concatenate([clip.clock.starts for clip in group])
    columns["frame"], columns["time"] = pa.array(frames, pa.int32()), seconds(frame_starts)
    for name, tier in (("word", "words"), ("phoneme", "phones")):
        said = (labels_at(getattr(clip.speech or Speech(), tier), clip.clock.middles) for clip in group)
        columns[name] = labels(list(chain.from_iterable(said)))
    if layout.mark_speech:
        speaking = np.concatenate([clip.speaking() for clip in group])
        columns["during_speech"] = pa.array(speaking, mask=speaking < 0)
    rows = np.concatenate([coding.rows for coding in codings])
    shift = np.repeat(starts, [len(coding.rows) for coding in codings])
    for au in layout.aus:
        between = np.array([_ABSENT if au in c.coded else _NOT_CODED for c in codings], np.int8)[owner]
        mine = rows["au"] == packing.au_number(au)
        columns |= _au_columns(au, rows[mine], shift[mine], between, layout)
    columns["origin"] = texts(owner, [coding.origin for coding in codings])
    columns["protocol"] = texts(np.zeros(len(owner)), [layout.protocol])
    if layout.folds:
        columns["fold"] = pa.array(np.array([layout.folds[c.subject] for c in codings], np.int8)[owner])
    recordings, first_frames, times = zip(*(clip.place for clip in group), strict=True)
    columns["recording"] = texts(owner, recordings)
    columns["recording_frame"] = pa.array(frames + np.array(first_frames)[owner], pa.int32())
    columns["recording_time"] = seconds(frame_starts + np.array(times)[owner])
    return pa.RecordBatch.from_pydict(columns)


def _au_columns(
    au: str, lane: np.ndarray, shift: np.ndarray, between: np.ndarray, layout: Layout
) -> dict[str, pa.Array]:
    edges = np.column_stack([lane["onset"] + shift, lane["offset"] + shift + 1]).ravel()
    lengths = np.diff(edges, prepend=0, append=len(between))

    def by_frame(field: str, outside: int) -> np.ndarray:
        runs = np.full(len(lengths), outside, np.int8)
        runs[1::2] = lane[field]
        return np.repeat(runs, lengths)

    state = by_frame("state", -1)
    state = np.where(state < 0, between, state)
    present = state == _PRESENT
    if layout.folds:
        columns = {
            facs.label(au): pa.array(present.astype(np.int8), mask=~present & (state != _ABSENT)),
            f"{facs.label(au)}_state": texts(state, _FRAME_STATES),
            f"{facs.label(au)}_provenance": texts(
                (by_frame("provenance", 0) + 1) * present, ("", *PROVENANCES)
            ),
        }
    else:
        columns = {facs.label(au): texts(state, [_AS_TEXT[name] for name in _FRAME_STATES])}
    for name, values in _DETAILS.items():
        if (au, name) in layout.details:
            columns[f"{facs.label(au)}_{name}"] = texts(by_frame(name, 0), values)
    return columns
