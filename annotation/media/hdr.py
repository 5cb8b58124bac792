"""Showing HDR video on an ordinary screen. The curves are those of ITU-R BT.2100."""

from functools import cache

import cv2
import numpy as np

TRANSFERS = {16: "pq", 18: "hlg"}  # by FFmpeg's numbers
_WHITE_NITS, _HLG_PEAK_NITS = 203, 1000
_KNEE = 0.6  # light below this share of white, which takes in skin, is left as it is
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_LEVELS = np.linspace(0, 1, 256)
# A square root is quick, and this takes it on to the gamma of 2.4 that ordinary video has.
_FROM_ROOT = np.round(255 * _LEVELS ** (2 / 2.4)).astype(np.uint8)


def tone_mapped(picture: np.ndarray, transfer: str) -> np.ndarray:
    light = cv2.transform(cv2.LUT(picture, _light(transfer)), _BT2020_TO_BT709)
    root = cv2.sqrt(np.maximum(light, 0, out=light))
    return cv2.LUT(cv2.convertScaleAbs(root, alpha=255), _FROM_ROOT)


@cache
def _light(transfer: str) -> np.ndarray:
    """For each level, its light from 0 to 1, with highlights pressed together instead of cut off."""
    light = (_pq_nits(_LEVELS) if transfer == "pq" else _hlg_nits(_LEVELS)) / _WHITE_NITS
    over = np.maximum(light - _KNEE, 0) / (1 - _KNEE)
    return (np.minimum(light, _KNEE) + (1 - _KNEE) * over / (1 + over)).astype(np.float32)


def _pq_nits(signal: np.ndarray) -> np.ndarray:
    power = signal ** (1 / 78.84375)
    return 10000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (
        1 / 0.1593017578125
    )


def _hlg_nits(signal: np.ndarray) -> np.ndarray:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return _HLG_PEAK_NITS * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
