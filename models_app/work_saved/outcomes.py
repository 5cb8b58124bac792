"""What became of a clip's suggestions."""

from typing import NamedTuple

import numpy as np

from annotation.domain.labels import Labels, Span, spans_of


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
    if not (aus := suggested.aus):
        return Outcome()
    final = _end_to_end(submitted, aus)
    offered, marked = (_end_to_end(suggested, aus) > 0) & (final >= 0), final > 0
    offers, events = spans_of(offered), spans_of(marked)
    kept, deleted = len(set(offers) & set(events)), _untouched(offers, marked)
    frames = int((offered & marked).sum()), int(offered.sum() + marked.sum())
    return Outcome(kept, len(offers) - kept - deleted, deleted, _untouched(events, offered), *frames)


def _end_to_end(labels: Labels, aus: list[str]) -> np.ndarray:
    """An empty frame after each lane keeps its last event from the next one's first."""
    return np.pad([labels.frames(au) for au in aus], ((0, 0), (0, 1))).ravel()


def _untouched(spans: list[Span], flags: np.ndarray) -> int:
    flagged, (firsts, lasts) = np.flatnonzero(flags), np.reshape(spans, (-1, 2)).T
    return int((np.searchsorted(flagged, firsts) == np.searchsorted(flagged, lasts, "right")).sum())
