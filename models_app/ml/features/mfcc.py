"""Kaldi's 13 MFCCs, carried to the times of video frames by a cubic spline (sections 2.2.1 and 2.2.3)."""

import kaldi_native_fbank as kaldi
import numpy as np
from scipy.interpolate import CubicSpline

from annotation.domain.labels import spans_of
from annotation.media.stored import SAMPLE_RATE

COEFFICIENTS = 13
WINDOW_MS = 16.67
# Kaldi truncates to whole samples, so times counted in steps of 16.67 ms would drift.
WINDOW = int(SAMPLE_RATE * WINDOW_MS / 1000)
WINDOWS_A_BATCH = 4096
# Three of the thesis's frames either side, held in seconds so that a model serves any frame rate.
CONTEXT = np.arange(-3, 4) / 60
# Exact zeros for this long are a muted or missing stretch, not a pause.
MUTED_SECONDS = 2


def mfcc_windows(sound: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each window in seconds, and its coefficients. `sound` is 16-bit mono."""
    options = kaldi.MfccOptions()
    options.frame_opts.frame_length_ms = options.frame_opts.frame_shift_ms = WINDOW_MS
    options.frame_opts.dither = 0
    values = np.empty((len(sound) // WINDOW, COEFFICIENTS), np.float32)
    for first in range(0, len(values), WINDOWS_A_BATCH):
        extractor = kaldi.OnlineMfcc(options)
        extractor.accept_waveform(
            SAMPLE_RATE, sound[first * WINDOW : (first + WINDOWS_A_BATCH) * WINDOW].tolist()
        )
        for window in range(extractor.num_frames_ready):
            values[first + window] = extractor.get_frame(window)
    return (np.arange(len(values)) + 0.5) * WINDOW / SAMPLE_RATE, values


def mfcc_context(sound: np.ndarray | None, times: np.ndarray) -> np.ndarray:
    """91 values for each time: the coefficients at seven moments around it. NaN where there is no sound."""
    context = np.full((len(times), len(CONTEXT) * COEFFICIENTS), np.nan, np.float32)
    if sound is None or len(sound) < 2 * WINDOW:
        return context
    middles, values = mfcc_windows(sound)
    spline = CubicSpline(middles, values)
    heard = _heard(sound, times)
    moments = np.clip(times[heard, None] + CONTEXT, middles[0], middles[-1])
    context[heard] = spline(moments).reshape(-1, context.shape[1])
    return context


def _heard(sound: np.ndarray, times: np.ndarray) -> np.ndarray:
    heard = (times >= 0) & (times < len(sound) / SAMPLE_RATE)
    zeros = ~np.any(sound[: len(sound) // WINDOW * WINDOW].reshape(-1, WINDOW), axis=1)
    for first, last in spans_of(zeros):
        start, end = first * WINDOW / SAMPLE_RATE, (last + 1) * WINDOW / SAMPLE_RATE
        if end - start >= MUTED_SECONDS:
            heard &= (times < start) | (times >= end)
    return heard
