"""Finding from their sound how much later one device began to record than another.

Changes in loudness propose a few offsets. Each is then checked, and made exact, on a few seconds of the
waves themselves, by cross-correlation with the phase transform (Knapp and Carter, 1976), which does not
mind that two microphones colour the sound differently.
"""

import numpy as np
from scipy import signal

from annotation.media.stored import SAMPLE_RATE, samples_at

_HOP = SAMPLE_RATE // 100
_HOPS_AT_ONCE = 10_000
_CANDIDATES = 10
_WINDOW_HOPS, _REACH_HOPS = 400, 10
# The peak's height over the spread of its surroundings. Noise alone reaches about 4.
MIN_CLARITY = 10


def find_offset(reference: np.ndarray, other: np.ndarray) -> float | None:
    """The time in `reference` of the first sample of `other`, or None when they share no clear sound."""
    ours, theirs = _onsets(reference), _onsets(other)
    if not (ours.any() and theirs.any()):
        return None
    likeness = signal.correlate(ours - ours.mean(), theirs - theirs.mean(), method="fft")
    peaks = signal.find_peaks(likeness, distance=_REACH_HOPS)[0]
    lags = signal.correlation_lags(len(ours), len(theirs))[peaks[np.argsort(-likeness[peaks])[:_CANDIDATES]]]
    checked = (_checked(reference, other, _busiest(ours, theirs, lag), lag) for lag in lags.tolist())
    clarity, samples = max(checked, default=(0, 0))
    return samples / SAMPLE_RATE if clarity >= MIN_CLARITY else None


def _onsets(sound: np.ndarray) -> np.ndarray:
    """How much louder each hundredth of a second is than the one before. Hours are read in blocks."""
    hops = sound[: len(sound) // _HOP * _HOP].reshape(-1, _HOP)
    levels = np.zeros(len(hops))
    for first in range(0, len(hops), _HOPS_AT_ONCE):
        block = hops[first : first + _HOPS_AT_ONCE].astype(np.float32)
        levels[first : first + _HOPS_AT_ONCE] = np.diff(block).std(1)  # the difference takes out hum
    return np.diff(np.sqrt(levels), prepend=np.sqrt(levels[:1])).clip(0)


def _busiest(ours: np.ndarray, theirs: np.ndarray, lag: int) -> slice:
    """The reference's samples in the window where most happens in both."""
    first, after = max(0, lag), min(len(ours), len(theirs) + lag)
    totals = np.cumsum(np.append(0, np.sqrt(ours[first:after] * theirs[first - lag : after - lag])))
    length = min(_WINDOW_HOPS, after - first)
    sums = totals[length:] - totals[:-length]
    # The middle of the best, so that a single clap does not lie at an edge, where the window fades.
    best = np.flatnonzero(sums >= 0.95 * sums.max())
    start = first + int(best[len(best) // 2])
    return slice(start * _HOP, (start + length) * _HOP)


def _checked(reference: np.ndarray, other: np.ndarray, window: slice, lag: int) -> tuple[float, int]:
    """The clarity of the best offset near `lag`, and that offset in samples."""
    positions, reach = np.arange(window.start, window.stop), _REACH_HOPS * _HOP
    if len(positions) < 4 * reach:
        return 0, 0
    fade = signal.get_window(("tukey", 0.2), len(positions))
    ours, theirs = (
        np.fft.rfft(fade * samples_at(sound, positions - shift))
        for sound, shift in ((reference, 0), (other, lag * _HOP))
    )
    cross = ours * theirs.conj()
    near = np.abs(np.roll(np.fft.irfft(cross / (np.abs(cross) + 1e-9)), reach)[: 2 * reach])
    return float(near.max() / (np.sqrt(np.mean(near**2)) + 1e-12)), lag * _HOP + int(near.argmax()) - reach
