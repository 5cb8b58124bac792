"""What became of a clip's suggestions."""

from typing import NamedTuple

import numpy as np

from annotation.domain.labels import Labels, spans_of


class Outcome(NamedTuple):
    """Suggested events that were kept, moved and deleted, and the coder's events that none foresaw."""

    kept: int = 0
    moved: int = 0
    deleted: int = 0
    added: int = 0
    # Frames marked in both, and those of the two added up: F1 is twice the first over the second.
    shared_frames: int = 0
    marked_frames: int = 0


def outcome(suggested: Labels, submitted: Labels) -> Outcome:
    """Over the AUs that the model spoke on and the frames that the coder scored."""
    lanes = (_of_lane(suggested.frames(au) > 0, submitted.frames(au)) for au in suggested.aus)
    return Outcome(*map(sum, zip(*lanes, strict=True)))


def _of_lane(suggested: np.ndarray, final: np.ndarray) -> Outcome:
    offered, marked = suggested & (final >= 0), final > 0
    offers, events = spans_of(offered), spans_of(marked)
    kept = len(set(offers) & set(events))
    deleted = sum(not marked[first : last + 1].any() for first, last in offers)
    added = sum(not offered[first : last + 1].any() for first, last in events)
    frames = int((offered & marked).sum()), int(offered.sum() + marked.sum())
    return Outcome(kept, len(offers) - kept - deleted, deleted, added, *frames)
