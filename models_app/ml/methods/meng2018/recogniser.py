"""How measured phonemes differ from true ones.

The thesis counts this between two tiers. A clip has one, which would make the measurement look perfect,
so the errors are modelled: a share of wrong phonemes, and boundaries that are a little off.
"""

from collections.abc import Iterable

import numpy as np

from annotation.domain.phones import PHONES, mapped_phones, phones_at
from annotation.domain.speech import Speech
from models_app.ml.methods.meng2018.continuous import Measurement
from models_app.ml.methods.meng2018.intensities import Path

# The thesis's phoneme error rate (section 3.3.4).
WRONG = 0.07
PHONEMES_A_SECOND = 10
# Seconds by which a boundary may be off, each as likely as the next.
SHIFTS = (-0.02, -0.01, 0, 0.01, 0.02)
# No two nodes of a continuous-time network change at once, so there the measurement follows by this mean lag.
LAG = max(SHIFTS)

_SAME = np.eye(len(PHONES))
_ASTRAY = (1 - _SAME) / (len(PHONES) - 1)


def confusion(tiers: Iterable[tuple[Speech | None, np.ndarray]]) -> np.ndarray:
    """True by measured phonemes, from each training tier read at the given times and at shifted ones."""
    counts = _SAME.copy()
    for speech, times in tiers:
        true = phones_at(speech, times)
        for shift in SHIFTS:
            measured = phones_at(speech, times + shift)
            known = np.minimum(true, measured) >= 0
            np.add.at(counts, (true[known], measured[known]), 1)
    return (1 - WRONG) * counts / counts.sum(axis=1, keepdims=True) + WRONG * _ASTRAY


def following_measurement() -> Measurement:
    """A measurement node that catches up with the true phoneme, and now and then strays from it."""
    catching_up = _SAME[:, None, :] * (1 - _SAME) / LAG
    straying = WRONG * PHONEMES_A_SECOND * _ASTRAY
    return Measurement(catching_up + straying, (1 - WRONG) * _SAME + WRONG * _ASTRAY)


def phoneme_path(speech: Speech | None, start: float) -> Path:
    """The tier from `start` on, with its own boundaries rather than the frames'."""
    bounds = [
        time for phone in (mapped_phones(speech) if speech else ()) for time in (phone.start, phone.end)
    ]
    # Neighbours that miss each other by rounding must not have a silence between them.
    times = np.unique(np.maximum(np.round([start, *bounds], 3), start))
    values = phones_at(speech, times + np.diff(times, append=times[-1] + 1) / 2)
    changed = np.diff(values, prepend=-2) != 0
    return Path(times[changed], values[changed].astype(int))
