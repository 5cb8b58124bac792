"""How loud a recording is at each 10 ms step."""

from collections.abc import Iterator

import numpy as np

from annotation.media.alignment.sphinx import SAMPLES_A_STEP

_BLOCK = 6000 * SAMPLES_A_STEP


class Loudness:
    """`levels` are in decibels. `floor` is the level of the room, and `peak` that of the loudest speech."""

    def __init__(self, sound: np.ndarray) -> None:
        whole_steps = sound[: len(sound) - len(sound) % SAMPLES_A_STEP]
        blocks = [_levels(whole_steps[at : at + _BLOCK]) for at in range(0, len(whole_steps), _BLOCK)]
        self.levels = np.concatenate(blocks) if blocks else np.zeros(1)
        self.floor = float(np.percentile(self.levels, 10))
        # Ten loud steps, not a percentile, since one word may be all that an hour holds.
        self.peak = float(np.sort(self.levels)[-10:][0])
        self._loud = np.flatnonzero(self.levels > self.floor + min(10, (self.peak - self.floor) / 3))

    @property
    def steps(self) -> int:
        return len(self.levels)

    @property
    def is_muted(self) -> bool:
        """Not even the room can be heard."""
        return self.peak < 1

    @property
    def is_silent(self) -> bool:
        return self.peak - self.floor < 4

    @property
    def is_noisy(self) -> bool:
        return self.peak - self.floor < 38

    def skip_quiet(self, step: int) -> int:
        """The step from which to listen on: half a second before the next sound, or the end."""
        later = self._loud[np.searchsorted(self._loud, step) :]
        return max(step, int(later[0]) - 50) if len(later) else self.steps

    def stretches(self, longest: int) -> Iterator[tuple[int, int]]:
        """Cover the sounds with stretches of at most `longest` steps, cut where it is quietest."""
        start = self.skip_quiet(0)
        while start < self.steps:
            end = min(start + longest, self.steps)
            if end < self.steps:
                middle = start + longest // 2
                end = middle + 10 + int(np.convolve(self.levels[middle:end], np.ones(20), "valid").argmin())
            yield start, end
            start = self.skip_quiet(end)


def _levels(samples: np.ndarray) -> np.ndarray:
    # Differences, so that hum and rumble count for little.
    changes = np.diff(samples.astype(np.float32), prepend=np.float32(samples[0]))
    return 10 * np.log10(np.square(changes).reshape(-1, SAMPLES_A_STEP).mean(axis=1) + 1)
