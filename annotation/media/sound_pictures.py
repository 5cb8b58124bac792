"""The waveform and spectrogram of any stretch of a clip, at a cost that does not grow with its length."""

import io
import wave

import cv2
import numpy as np

from annotation.media import stored
from annotation.media.folder import ClipFolder
from annotation.media.stored import SAMPLE_RATE, samples_at

SPECTROGRAM_ROWS = 128
_PEAK_SAMPLES = 256
_WINDOW = 128  # 8 ms: wide-band, so that formants show rather than harmonics
_DECIBELS_SHOWN = 60


def peaks_of(sound: np.ndarray) -> np.ndarray:
    """The lowest and highest sample of each short block."""
    starts = np.arange(0, len(sound), _PEAK_SAMPLES)
    return np.column_stack([np.minimum.reduceat(sound, starts), np.maximum.reduceat(sound, starts)])


def _in_recording(folder: ClipFolder, start: float, end: float) -> tuple[np.ndarray | None, float, float]:
    return stored.read_sound(folder.whole), start + folder.start, end + folder.start


def _loudest(peaks: np.ndarray) -> int:
    return max(1, -int(peaks.min()), int(peaks.max()))


def waveform(folder: ClipFolder, start: float, end: float, columns: int) -> np.ndarray:
    """The lowest and highest value in each column, where 127 is the clip's peak."""
    drawn = np.zeros((columns, 2), np.int8)
    sound, start, end = _in_recording(folder, start, end)
    if sound is None:
        return drawn
    peaks = np.load(folder.root / stored.PEAKS, mmap_mode="r")
    edges = np.linspace(start, end, columns + 1) * SAMPLE_RATE
    lows = highs = sound
    if edges[1] - edges[0] > 4 * _PEAK_SAMPLES:
        lows, highs, edges = peaks[:, 0], peaks[:, 1], edges / _PEAK_SAMPLES
    heard = np.flatnonzero((edges[1:] > 0) & (edges[:-1] < len(lows)))
    if len(heard):
        firsts, after = np.maximum(edges[heard], 0).astype(int), int(np.ceil(edges[heard[-1] + 1]))
        extremes = [np.minimum.reduceat(lows[:after], firsts), np.maximum.reduceat(highs[:after], firsts)]
        drawn[heard] = np.column_stack(extremes) * (127 / _loudest(peaks))
    return drawn


def spectrogram(folder: ClipFolder, start: float, end: float, columns: int) -> bytes:
    """A grey PNG with 8 kHz on top, from one window at the middle of each column."""
    sound, start, end = _in_recording(folder, start, end)
    grey = np.zeros((SPECTROGRAM_ROWS, columns), np.uint8)
    if sound is not None:
        middles = (start + (np.arange(columns) + 0.5) * (end - start) / columns) * SAMPLE_RATE
        windows = samples_at(sound, middles.astype(int)[:, None] + np.arange(_WINDOW + 1) - _WINDOW // 2)
        windows = windows / _loudest(np.load(folder.root / stored.PEAKS, mmap_mode="r"))
        emphasised = (windows[:, 1:] - 0.97 * windows[:, :-1]) * np.hanning(_WINDOW)
        strength = np.abs(np.fft.rfft(emphasised, 2 * SPECTROGRAM_ROWS))[:, :0:-1].T / (_WINDOW / 32)
        level = 1 + 20 * np.log10(strength + 1e-9) / _DECIBELS_SHOWN
        grey = (255 * level.clip(0, 1)).astype(np.uint8)
    return cv2.imencode(".png", grey)[1].tobytes()


def as_wav(folder: ClipFolder, start: float, end: float) -> bytes:
    """A WAV file of exactly this stretch."""
    sound, start, end = _in_recording(folder, start, end)
    wanted = np.arange(round(start * SAMPLE_RATE), round(end * SAMPLE_RATE))
    written = io.BytesIO()
    with wave.open(written, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(bytes(2 * len(wanted)) if sound is None else samples_at(sound, wanted).tobytes())
    return written.getvalue()
