"""Telling speech from silence by the lips alone, learned from clips that have phonemes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.progress import Progress, quiet
from models_app.ml.features.geometry import smoothed
from models_app.ml.speech_activity import jordan

# The network steps at this rate whatever the clip's, so that its memory is a length of time.
RATE = 25
# It is told the lips' motion and shape at these many steps from the present one.
MOTION_AT = (-10, -6, -3, 0, 3, 6, 10)
SHAPE_AT = (-4, -2, 0, 2, 4)
SMOOTHING_SECONDS = 0.08


class Lips(NamedTuple):
    """Frames by features, NaN without a face. The paper's network gets them alone, not `in_context`."""

    values: np.ndarray
    clock: FrameClock
    in_context: bool = True

    @property
    def steps(self) -> np.ndarray:
        return self.clock.middles[0] + np.arange(max(2, round(self.clock.duration * RATE))) / RATE

    def inputs(self) -> np.ndarray:
        """Steps by inputs."""
        steps, middles = self.steps, self.clock.middles
        values = np.column_stack([np.interp(steps, middles, column) for column in self.values.T])
        return _in_context(values.astype(np.float32)) if self.in_context else values


def _in_context(values: np.ndarray) -> np.ndarray:
    clock = FrameClock.steady(len(values), RATE)
    speed = smoothed(np.abs(np.gradient(values, axis=0)), clock, 0.05)
    jerks = smoothed(np.abs(values - smoothed(values, clock, 0.04)), clock, 0.05)
    # People differ several times over in how far they move their lips, which roots and logarithms tame.
    motion = np.log(np.column_stack([speed + 0.1, jerks + 0.03]))
    shape = np.column_stack(
        [np.sign(values) * np.sqrt(np.abs(values)), values - smoothed(values, clock, 0.5)]
    )
    return np.column_stack([*_around(motion, MOTION_AT), *_around(shape, SHAPE_AT)])


def _around(values: np.ndarray, offsets: Sequence[int]) -> list[np.ndarray]:
    return [values.take(np.arange(len(values)) + offset, axis=0, mode="clip") for offset in offsets]


class LipExample(NamedTuple):
    """A subject's lips, and for each frame 1 where they speak, -1 where not, and 0 where it is not known."""

    subject: str
    lips: Lips
    speaking: np.ndarray


class Detector(NamedTuple):
    centre: np.ndarray
    spread: np.ndarray
    network: jordan.Jordan

    def probability(self, lips: Lips) -> np.ndarray:
        """That the subject is speaking, for each frame; NaN where no face is seen."""
        by_step = self.network.probability(np.nan_to_num((lips.inputs() - self.centre) / self.spread))
        by_frame = np.interp(lips.clock.middles, lips.steps, by_step)
        return smoothed(
            np.where(np.isnan(lips.values[:, 0]), np.nan, by_frame), lips.clock, SMOOTHING_SECONDS
        )


def train_detector(
    examples: Sequence[LipExample], seed: int = 0, progress: Progress = quiet
) -> Detector | None:
    """None unless the examples show a second of speech and a second of silence."""
    inputs = [example.lips.inputs() for example in examples]
    targets = [
        speaking[lips.clock.frame_at(lips.steps)] * ~np.isnan(rows).any(axis=1)
        for (_, lips, speaking), rows in zip(examples, inputs, strict=True)
    ]
    if min(sum(np.sum(truth == kind) for truth in targets) for kind in (1, -1)) < RATE:
        return None
    every = np.concatenate(inputs)
    centre, spread = np.nanmean(every, axis=0), np.nanstd(every, axis=0) + 1e-3
    scaled = [np.nan_to_num((rows - centre) / spread) for rows in inputs]
    return Detector(centre, spread, jordan.train(scaled, targets, seed, progress))
