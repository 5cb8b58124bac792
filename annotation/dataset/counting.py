"""Turning one subject's clips into the arrays of the index.

The clips are laid end to end with an empty frame after each, so that no event runs on into the next clip.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from annotation.domain import packing
from annotation.domain.phones import PHONES, UNKNOWN, frame_phones
from annotation.domain.results.timeline import UNSCORED, Packed, Timeline, is_present
from annotation.domain.runs import runs_of
from annotation.formats.cells import MODEL
from annotation.formats.coded import Framed, in_batches

EVERY_CLIP = 0
"""Stands where a tag's id would."""
DURATION_EDGES = (0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 5.0)
SPAN = np.dtype([("edges", "<i4", 2)])
EVENT = np.dtype([("edges", "<i4", 2), ("seconds", "<f8")])
STEP = np.dtype([("edges", "<i4"), ("level", "<f2")])
CLIP = np.dtype([("edges", "<i4", 2), ("id", "<i8")])


def counts_type(aus: int) -> np.dtype:
    """A record for each tag. `present` and `scored` are frames."""
    totals = [(name, "<i8") for name in ("tag", "clips", "frames", "model_labelled", "with_phones")]
    by_au = [(name, "<i8", (aus,)) for name in ("events", "present", "scored")]
    return np.dtype([*totals, ("seconds", "<f8"), *by_au, ("event_seconds", "<f8", (aus,))])


def matrices_type(aus: int) -> np.dtype:
    """A row for each AU. `beside` has the frames in which it is present and the other AU was scored."""
    widths = {"durations": len(DURATION_EDGES) + 1, "together": aus, "beside": aus}
    widths |= {"present_in_phone": len(PHONES), "scored_in_phone": len(PHONES)}
    return np.dtype([(name, "<u4", (aus, width)) for name, width in widths.items()])


class Counted(NamedTuple):
    clip_id: int
    tags: Collection[int]
    framed: Framed


def entries_of(clips: Iterable[Counted], aus: Sequence[str]) -> dict[str, bytes]:
    """`counts`, `clips`, and such as `matrices 7`, `tag 7`, `events 0`, `steps 0` and `phone B`.

    An AU goes by its place in `aus`.
    """
    lanes: dict[str, bytes] = defaultdict(bytes)
    counts: dict[int, np.ndarray] = defaultdict(lambda: np.zeros((), counts_type(len(aus))))
    matrices: dict[int, np.ndarray] = defaultdict(lambda: np.zeros((), matrices_type(len(aus))))
    start = 0
    for batch in in_batches(clips, lambda clip: clip.framed.clock.frame_count):
        strip = _Strip(batch, aus)
        for name, records in strip.lanes():
            records["edges"] += start
            lanes[name] += records.tobytes()
        for tag in (EVERY_CLIP, *strip.tags):
            counts[tag]["tag"] = tag
            strip.add_to(counts[tag], matrices[tag], tag)
        start += len(strip.owner)
    by_tag = {f"matrices {tag}": sums.tobytes() for tag, sums in matrices.items()}
    return {"counts": b"".join(sums.tobytes() for sums in counts.values()), **by_tag, **lanes}


class _Strip:
    """A few clips, frame by frame."""

    def __init__(self, clips: Sequence[Counted], aus: Sequence[str]) -> None:
        self.clips, self.aus = clips, aus
        self.tags = sorted({tag for clip in clips for tag in clip.tags})
        framed = [clip.framed for clip in clips]
        lengths = np.array([clip.clock.frame_count for clip in framed])
        packed = [Packed(c.clock.frame_count, c.coding.coded, packing.repack(c.coding.rows)) for c in framed]
        timeline = Timeline(packed, aus)
        self.edges = np.column_stack([timeline.firsts, timeline.ends])
        self.owner = np.repeat(np.arange(len(clips)), lengths + 1)
        self.times = np.concatenate([clip.clock.edges for clip in framed])
        self.phones = np.full(len(self.owner), UNKNOWN, np.int8)
        for clip, (first, after) in zip(framed, self.edges.tolist(), strict=True):
            self.phones[first:after] = frame_phones(clip.speech, clip.clock)
        self.steps = list(map(timeline.steps, aus))
        lasting = [np.diff(steps.starts, append=len(self.owner)) for steps in self.steps]
        lanes = list(zip(self.steps, lasting, strict=True))
        self.present = np.array([np.repeat(is_present(steps.levels), frames) for steps, frames in lanes])
        self.scored = np.array([np.repeat(steps.levels != UNSCORED, frames) for steps, frames in lanes])
        self.events = [self._events(present) for present in self.present]

    def _events(self, present: np.ndarray) -> np.ndarray:
        runs = runs_of(present)
        # Rounded, so that five frames at 25 a second last 0.2 s wherever they lie.
        return _records(EVENT, runs, seconds=np.diff(self.times[runs]).ravel().round(6))

    def _has(self, tag: int) -> np.ndarray:
        return np.array([tag == EVERY_CLIP or tag in clip.tags for clip in self.clips])

    def lanes(self) -> Iterator[tuple[str, np.ndarray]]:
        yield "clips", _records(CLIP, self.edges, id=[clip.clip_id for clip in self.clips])
        for place, (steps, events) in enumerate(zip(self.steps, self.events, strict=True)):
            yield f"events {place}", events.copy()
            yield f"steps {place}", _records(STEP, steps.starts, level=steps.levels)
        for phone in set(np.unique(self.phones).tolist()) - {UNKNOWN}:
            yield f"phone {PHONES[phone]}", _records(SPAN, runs_of(self.phones == phone))
        for tag in self.tags:
            yield f"tag {tag}", _records(SPAN, self.edges[self._has(tag)])

    def add_to(self, counts: np.ndarray, matrices: np.ndarray, tag: int) -> None:
        chosen = self._has(tag)
        frames = chosen[self.owner]
        present, scored, phones = self.present[:, frames], self.scored[:, frames], self.phones[frames]
        seconds = [events["seconds"][frames[events["edges"][:, 0]]] for events in self.events]
        origins = np.array([clip.framed.coding.origin for clip in self.clips])
        marked = present.astype(np.float32)
        _add(
            counts,
            clips=chosen.sum(),
            frames=np.diff(self.edges[chosen]).sum(),
            model_labelled=(origins[chosen] == MODEL).sum(),
            with_phones=np.count_nonzero(np.bincount(self.owner[frames][phones != UNKNOWN])),
            seconds=np.diff(self.times[self.edges[chosen]]).sum(),
            events=list(map(len, seconds)),
            present=present.sum(1),
            scored=scored.sum(1),
            event_seconds=list(map(np.sum, seconds)),
        )
        _add(
            matrices,
            durations=[np.histogram(lane, (0, *DURATION_EDGES, np.inf))[0] for lane in seconds],
            together=marked @ marked.T,
            beside=marked @ scored.astype(np.float32).T,
            present_in_phone=_by_phone(present, phones),
            scored_in_phone=_by_phone(scored, phones),
        )


def _by_phone(flags: np.ndarray, phones: np.ndarray) -> list[np.ndarray]:
    known = phones != UNKNOWN
    return [np.bincount(phones[lane & known], minlength=len(PHONES)) for lane in flags]


def _add(sums: np.ndarray, **values: object) -> None:
    for name, value in values.items():
        sums[name] += np.asarray(value, sums[name].dtype)


def _records(kind: np.dtype, edges: np.ndarray, **fields: object) -> np.ndarray:
    records = np.empty(len(edges), kind)
    for name, values in {"edges": edges, **fields}.items():
        records[name] = values
    return records
