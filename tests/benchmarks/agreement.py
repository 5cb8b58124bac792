"""Time the reliability statistics on 100 dual-coded hours of 30 AUs, against scikit-learn over the frames."""

import time

import numpy as np
from sklearn.metrics import matthews_corrcoef

from annotation.domain import facs, packing
from annotation.domain.agreement.summary import summarise
from annotation.domain.agreement.sweep import Pair, Version
from annotation.domain.agreement.tally import tally
from annotation.domain.clock import FrameClock

AUS = facs.in_order(code for code in facs.CODES if code.isdigit())[:30]
RATE = 30
FRAMES_AN_EVENT = 324


def dual_coding(random, frames):
    """Two coders who differ by a few frames at each end, and each overlook a tenth of the events."""
    slots = np.arange(0, frames - 107, 108)
    lanes, slot = np.nonzero(random.random((len(AUS), len(slots))) < 108 / FRAMES_AN_EVENT / 0.9)
    onsets = slots[slot] + random.integers(4, 50, len(slot))
    offsets = onsets + random.integers(8, 50, len(slot))
    for _ in range(2):
        rows = np.zeros(len(slot), packing.ROW)
        rows["au"] = np.array([packing.au_number(au) for au in AUS])[lanes]
        rows["onset"], rows["offset"] = (
            ends + random.integers(-4, 5, len(slot)) for ends in (onsets, offsets)
        )
        rows["intensity"], rows["apex"] = random.integers(1, 6, len(slot)), -1
        yield Version(rows[random.random(len(slot)) < 0.9].tobytes(), AUS)


def frames_of(pairs, side, au):
    lanes = []
    for pair in pairs:
        rows = packing.rows(pair[side].packed)
        rows = rows[rows["au"] == packing.au_number(au)]
        steps = np.zeros(pair.clock.frame_count + 1, np.int8)
        steps[rows["onset"]] += 1
        steps[rows["offset"] + 1] -= 1
        lanes.append(np.cumsum(steps[:-1], dtype=np.int8))
    return np.concatenate(lanes)


def measure(clips, seconds, compared_aus):
    random, clock = np.random.default_rng(0), FrameClock.steady(seconds * RATE, RATE)
    pairs = [Pair(*dual_coding(random, clock.frame_count), clock) for _ in range(clips)]
    intervals = sum(len(packing.rows(version.packed)) for pair in pairs for version in pair[:2])
    started = time.process_time()
    summary = summarise(tally(pairs, AUS), [n % 50 for n in range(clips)], range(clips))
    ours = time.process_time() - started
    print(f"{clips:,} clips of {seconds} s, {intervals:,} intervals: {ours:.2f} CPU s for the whole report")
    theirs = 0
    for au in compared_aus:
        first, second = frames_of(pairs, 0, au), frames_of(pairs, 1, au)
        started = time.process_time()
        assert abs(matthews_corrcoef(first, second) - summary.aus[au].mcc) < 1e-9
        theirs += (time.process_time() - started) * len(AUS) / len(compared_aus)
    if compared_aus:
        print(
            f"  scikit-learn's MCC alone, from {len(compared_aus)} AUs: {theirs:.0f} s, {theirs / ours:.0f}x"
        )


if __name__ == "__main__":
    measure(10, 3600, [])
    measure(100, 3600, AUS[:3])
    measure(6000, 60, [])
    measure(5000, 4, [])
