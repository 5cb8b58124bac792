"""The one place that converts between seconds and frames."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from annotation.domain.labels import Span


@dataclass(frozen=True, eq=False)
class FrameClock:
    """Frame n is shown from `edges[n]` to `edges[n + 1]`.

    All times in facslab are seconds on the clip's own clock. It starts at the first audio sample, as
    Praat and the aligners count, or at the first frame when there is no sound. So `edges[0]` is above
    zero when the picture starts late, and below it when the sound does.
    """

    edges: np.ndarray

    @classmethod
    def steady(cls, frame_count: int, rate: float) -> "FrameClock":
        return cls(np.arange(frame_count + 1) / rate)

    @property
    def frame_count(self) -> int:
        return len(self.edges) - 1

    @property
    def starts(self) -> np.ndarray:
        return self.edges[:-1]

    @property
    def middles(self) -> np.ndarray:
        return (self.edges[:-1] + self.edges[1:]) / 2

    @property
    def duration(self) -> float:
        return float(self.edges[-1] - self.edges[0])

    @property
    def rate(self) -> float:
        """Mean frames a second: for display and for sizing windows, never for finding a frame."""
        return self.frame_count / self.duration

    def frame_at(self, seconds: ArrayLike) -> np.ndarray:
        """The frame on show at each time; the first or last frame for times outside the clip."""
        return np.clip(np.searchsorted(self.edges, seconds, "right") - 1, 0, self.frame_count - 1)

    def seconds_of(self, onset: int, offset: int) -> tuple[float, float]:
        return float(self.edges[onset]), float(self.edges[offset + 1])

    def span_of(self, start: float, end: float) -> Span | None:
        """The frames whose middle lies in [start, end), so that rounded times find the same frames."""
        first, after = (self._frames_before(seconds) for seconds in (start, end))
        return (first, after - 1) if first < after else None

    def _frames_before(self, seconds: float) -> int:
        frame = int(self.frame_at(seconds))
        return frame + int(self.edges[frame] + self.edges[frame + 1] < 2 * seconds)
