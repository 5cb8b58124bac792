"""What phonetics says of the lips and jaw, as priors. These numbers are written, not fitted to labels."""

from typing import NamedTuple

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.phones import PHONES, UNKNOWN, phones_at
from annotation.domain.speech import Speech


class Gesture(NamedTuple):
    """A movement for some phones, and the log odds that it adds to AUs.

    It starts `lead` seconds before they are heard and ends `lag` seconds after.
    """

    phones: str
    lead: float
    lag: float
    odds: dict[str, float]


GESTURES = {
    "lips closed": Gesture("B P M", 0.1, 0, {"24": 4, "25": -3, "18": -1, "20": -1.5, "22": -3, "26": -1.5}),
    "lip to teeth": Gesture("F V", 0.04, 0, {"25": 1.5, "18": -2, "22": -3, "24": -1.5, "26": -3}),
    "rounding": Gesture("UW W UH OW OY", 0.06, 0.04, {"18": 1.5, "22": 1, "25": 3.5, "20": -3, "26": -1}),
    "lips pushed out": Gesture("SH ZH CH JH R ER AO", 0.06, 0.04, {"22": 2, "25": 2.5, "20": -3}),
    "spreading": Gesture("IY IH EY EH AE Y", 0, 0.04, {"20": 1, "25": 2, "18": -1.5, "22": -1.5}),
    "jaw open": Gesture("AA AE AH AO AW AY EH EY", 0, 0, {"26": 1, "25": 2.5, "18": -0.5, "22": -0.5}),
    "teeth together": Gesture("S Z SH ZH CH JH T D", 0.02, 0, {"26": -1.5, "25": 2}),
    "tongue": Gesture("L TH DH K G HH", 0, 0, {"25": 2}),
}
# Aligners place a boundary to about this many seconds, so a gesture fades in and out over as much each way.
STEP = 0.02


def activations(speech: Speech | None, clock: FrameClock) -> np.ndarray:
    """Frames by `GESTURES`, from 0 to 1; NaN where the phone is not known."""
    reach = max(round(max(gesture.lead, gesture.lag) / STEP) for gesture in GESTURES.values()) + 1
    phones = phones_at(speech, clock.middles[:, None] + STEP * np.arange(-reach, reach + 1))
    levels = np.empty((clock.frame_count, len(GESTURES)), np.float32)
    for column, gesture in enumerate(GESTURES.values()):
        heard = np.isin(phones, [PHONES.index(phone) for phone in gesture.phones.split()])
        first, last = reach - round(gesture.lag / STEP), reach + round(gesture.lead / STEP)
        under_way = [heard[:, first + error : last + error + 1].any(axis=1) for error in (-1, 0, 1)]
        levels[:, column] = np.mean(under_way, axis=0)
    levels[phones[:, reach] == UNKNOWN] = np.nan
    return levels


def prior(au: str, levels: np.ndarray) -> np.ndarray:
    """The log odds that speech adds to an AU in each frame; NaN where it says nothing of it."""
    odds = np.array([gesture.odds.get(au, 0) for gesture in GESTURES.values()], np.float32)
    return levels @ odds if odds.any() else np.full(len(levels), np.nan)
