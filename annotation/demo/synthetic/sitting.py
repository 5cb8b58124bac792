"""A synthetic subject's sitting in a pain study: trials of three conditions, with their AUs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.labels import PRESENT, Interval, Labels

AUS = (*facs.PRESETS["Pain"], facs.SPEECH)
RATE, TRIAL_FRAMES, PAUSE_FRAMES, REPEATS = 15, 30, 6, 2
# How strongly a subject reacts, from 0 to 5.
STRENGTHS = {"cool": 0.8, "mild": 2.4, "painful": 4.2}
# The reaction from which each AU shows. The brow comes first, and the eyes close last.
_THRESHOLDS = {"4": 0.7, "7": 1.4, "6": 2.2, "9": 2.8, "10": 3.0, "43": 4.2}


class PlannedTrial(NamedTuple):
    name: str
    condition: str
    first_frame: int
    labels: Labels


@dataclass(frozen=True)
class Sitting:
    subject: int
    trials: tuple[PlannedTrial, ...]

    @property
    def clock(self) -> FrameClock:
        return FrameClock.steady(self.trials[-1].first_frame + TRIAL_FRAMES + PAUSE_FRAMES, RATE)

    def strengths(self, au: str) -> np.ndarray:
        """For each frame of the whole sitting, from 0 to 1."""
        values = np.zeros(self.clock.frame_count)
        for trial in self.trials:
            own = (
                trial.labels.frames(au)
                if au == "43"
                else trial.labels.intensities(au) / len(facs.INTENSITIES)
            )
            values[trial.first_frame : trial.first_frame + TRIAL_FRAMES] = own
        return values


def make_sitting(subject: int) -> Sitting:
    """Each subject has their own order of conditions, and is more or less expressive."""
    random = np.random.default_rng(subject)
    conditions = [name for _ in range(REPEATS) for name in random.permutation(list(STRENGTHS)).tolist()]
    expressiveness = random.uniform(0.75, 1.2)
    trials = (
        PlannedTrial(
            f"trial{number + 1}",
            condition,
            PAUSE_FRAMES + number * (TRIAL_FRAMES + PAUSE_FRAMES),
            _reaction(expressiveness * STRENGTHS[condition] + random.normal(0, 0.4), random),
        )
        for number, condition in enumerate(conditions)
    )
    return Sitting(subject, tuple(trials))


def _reaction(strength: float, random: np.random.Generator) -> Labels:
    intervals = []
    for au, threshold in _THRESHOLDS.items():
        if (excess := strength - threshold) > 0:
            onset = round(5 + threshold + random.uniform(0, 4))
            offset = min(onset + round(4 + 3.5 * excess), TRIAL_FRAMES - 3)
            grade = "" if au == "43" else facs.INTENSITIES[min(round(1 + excess), 4)]
            intervals.append(Interval(au, onset, offset, PRESENT, grade))
    return Labels(TRIAL_FRAMES, tuple(intervals), frozenset(AUS))
