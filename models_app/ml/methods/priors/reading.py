"""Applying the default's table to one clip."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from annotation.domain import facs
from models_app.ml.base import ClipData
from models_app.ml.features import gaze
from models_app.ml.features.geometry import filled, running_max, smoothed
from models_app.ml.features.measures import COLUMN, HEAD, MEASURES, MOUTH, PICTURE, read_measures
from models_app.ml.methods.degrees import falling, lasting, logistic
from models_app.ml.methods.priors import phonetics
from models_app.ml.methods.priors.evidence import BRIEF, SLOW, Evidence, Table
from models_app.ml.methods.priors.rest import find_rest
from models_app.ml.methods.unlabelled import clock_of

EYES_CLOSED, BLINK, FACE_LOST = "43", "45", "73"
# Slow actions are smoothed over this many seconds. Lips close for as little as one frame at 25 a second.
SLOW_SMOOTHING, QUICK_SMOOTHING = 0.06, 0.015
# The first millimetre between the lips says more than the tenth, so these count by their square roots.
BY_ROOT = ("gap between the lips", "dark between the lips")
# Where the mouth is hidden or the face is not yet tracked, the phones must outweigh these log odds.
UNSEEN = -1.25
# The log odds that a bound of `Evidence` allows, for each unit by which it is met.
BOUND_SLOPE = 8.0
# Brows look lower in a raised head. But no number of degrees may raise them by itself.
MAX_PITCH_ALLOWED_FOR = 10
# A smile begins and ends by stretching the lips, so it rules that out in a window of this many seconds.
SMILE, SMILE_SECONDS = "12", 0.3
# Certainty falls from 1 to 0 as the head turns or nods this many degrees from the camera.
TURNING = (35.0, 55.0)
# And the far side of the face stops being believed by itself.
TURNING_FOR_SIDES = (12.0, 25.0)
# A blink need not be caught shut: it takes this share off the opening, for no more than so many seconds.
BLINK_DEPTH, BLINK_SECONDS = 0.5, 0.4


class Reading:
    """Arrays have a row for each of `frames`, and where they have sides, the subject's right comes first."""

    def __init__(self, table: Table, clip: ClipData, frames: slice, aus: Sequence[str] = ()) -> None:
        self.aus = aus
        self.table, self.clip, self.frames, self.clock = table, clip, frames, clock_of(clip, frames)
        measures = read_measures(clip.folder)
        self.tracked, self.rest = measures is not None, find_rest(clip, table.norms)
        nothing = np.broadcast_to(np.float32("nan"), (self.clock.frame_count, len(MEASURES), 2))
        self.measures = nothing if measures is None else measures[frames]
        self.seen = ~np.isnan(self.measures[:, 0, 0])
        self._probabilities: dict[str, np.ndarray] = {}

    def values(self, name: str) -> np.ndarray:
        if name in gaze.NAMES:
            return gaze.read_gaze(self.clip)[self.frames, gaze.NAMES.index(name)]
        return self.measures[:, COLUMN[name]]

    def at_rest(self, name: str, row: Evidence) -> np.ndarray:
        if name in gaze.NAMES or not self.rest:
            return np.zeros(2)
        return (self.rest.own if row.own_rest else self.rest.expected)[COLUMN[name]]

    def change(self, name: str, row: Evidence) -> np.ndarray:
        rest = self.at_rest(name, row)
        change = self.values(name) - rest
        if name in BY_ROOT:
            change = np.sqrt(np.maximum(change, 0))
        elif name == "head pitch" and len(row.weights) > 1:
            change = np.clip(change, -MAX_PITCH_ALLOWED_FOR, MAX_PITCH_ALLOWED_FOR)
        elif name == "eye opening":
            # In proportion, so that shut is the same change in narrow eyes and in wide ones.
            change *= self.table.norms.mean[COLUMN[name]] / np.maximum(rest, 4)
        return smoothed(change, self.clock, SLOW_SMOOTHING if row.shortest == SLOW else QUICK_SMOOTHING)

    def seen_evidence(self, row: Evidence) -> np.ndarray:
        """On each side, the weighted sum that is compared with the threshold."""
        return np.sum([weight * self.change(name, row) for name, weight in row.weights.items()], axis=0)

    def slack(self, row: Evidence) -> dict[str, np.ndarray]:
        """For each bounded measure, by how much its bounds are met."""
        over = {name: self.change(name, row) - least for name, least in row.at_least.items()}
        return over | {name: most - self.change(name, row) for name, most in row.at_most.items()}

    def joined(self, sides: np.ndarray, row: Evidence) -> np.ndarray:
        """One value from those of the two sides."""
        return sides.mean(axis=1) + row.either_side * self.frontal * np.ptp(sides, axis=1) / 2

    @cached_property
    def frontal(self) -> np.ndarray:
        return falling(np.abs(self.values("head turn")[:, 0]), *TURNING_FOR_SIDES)

    @cached_property
    def gestures(self) -> np.ndarray:
        levels = phonetics.activations(self.clip.speech, self.clock)
        # A voice can go on when its owner has left the picture, and only what is seen can be coded.
        levels[self.tracked & ~self.seen] = np.nan
        return levels

    def heard(self, au: str) -> np.ndarray:
        """The log odds that the phones add, before they are weighted; NaN where they say nothing."""
        return phonetics.prior(au, self.gestures)

    def certainty(self, row: Evidence) -> np.ndarray:
        regions = {MEASURES[name].region for name in row.weights if name in MEASURES}
        if regions and regions <= {HEAD, PICTURE}:
            return self.seen.astype(float)
        if self.clip.occluded and MOUTH in regions:
            return np.zeros(len(self.seen))
        turn = np.hypot(self.values("head turn")[:, 0], self.values("head pitch")[:, 0])
        return np.nan_to_num(falling(turn, *TURNING))

    def row_of(self, au: str) -> Evidence:
        return self.table.rows[EYES_CLOSED if au == BLINK else au]

    def rivals(self, au: str) -> list[str]:
        """The codes that rule this one out."""
        hiding = [code for code, hidden in facs.HIDDEN_BY.items() if au in hidden and code in self.table.rows]
        row = self.row_of(au)
        return [*hiding, *((EYES_CLOSED,) if au == BLINK else row.unless), *{row.stronger} & set(self.aus)]

    def probability(self, au: str) -> np.ndarray:
        """NaN where neither the picture nor the phones say anything."""
        if au == FACE_LOST:
            return np.where(self.seen, 0, 1 if self.tracked else np.nan)
        if au not in self._probabilities:
            degree = self._blinking() if au == BLINK else self._degree(au, self.table.rows[au])
            rival = np.nan_to_num(
                np.fmax.reduce([np.zeros(len(degree)), *map(self.ruling_out, self.rivals(au))])
            )
            shortest = BRIEF if au == BLINK else self.table.rows[au].shortest
            # Before, so that no scrap is left over, and after, so that no bridge crosses a rival.
            degree = lasting(np.minimum(degree, 1 - rival), shortest, self.clock)
            self._probabilities[au] = np.where(rival > 0.5, np.minimum(degree, 1 - rival), degree)
        return self._probabilities[au]

    def ruling_out(self, rival: str) -> np.ndarray:
        probability = self.probability(rival)
        return running_max(probability, self.clock, SMILE_SECONDS) if rival == SMILE else probability

    def weighed(self, au: str) -> np.ndarray:
        """The log odds before any bound, rival or duration; NaN where the face cannot be judged."""
        row = self.table.rows[au]
        return np.where(self.certainty(row) > 0, self.joined(self._odds(au, row), row), np.nan)

    def _odds(self, au: str, row: Evidence) -> np.ndarray:
        return self.seen_evidence(row) + row.heard * np.nan_to_num(self.heard(au))[:, None] - row.threshold

    def _degree(self, au: str, row: Evidence) -> np.ndarray:
        heard = self.heard(au) if row.heard else np.full(len(self.seen), np.nan)
        unseen, certainty = logistic(heard + UNSEEN), self.certainty(row)
        if not certainty.any():
            return unseen
        odds = np.min(
            [self._odds(au, row), *(BOUND_SLOPE * slack for slack in self.slack(row).values())], axis=0
        )
        seen = logistic(self.joined(odds, row))
        return np.where(certainty > 0, certainty * seen + (1 - certainty) * np.nan_to_num(unseen), unseen)

    def _blinking(self) -> np.ndarray:
        """Shut eyes, or a quick dip of the lids. Lids that stay low, as in a frown, make no dip."""
        row = self.row_of(BLINK)
        opening = self.values("eye opening").mean(axis=1)
        around = filled(opening, self.clock, BLINK_SECONDS)
        dip = logistic(2 * (BLINK_DEPTH * around - opening)) * self.certainty(row)
        return np.maximum(dip, self._degree(EYES_CLOSED, row))
