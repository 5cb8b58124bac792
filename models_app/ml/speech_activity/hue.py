"""The paper's description of the lips: how red is spread around the centre of the mouth."""

import cv2
import numpy as np

LIP_HUE, HUE_WIDTH = 0.0, 0.23
ANGLES = 18


def redness(picture: np.ndarray) -> np.ndarray:
    """1 - (h - h0)^2 / w^2, and 0 beyond w, with hue running from 0 round to 1."""
    hue = cv2.cvtColor(picture.astype(np.float32), cv2.COLOR_RGB2HSV)[..., 0] / 360
    away = (hue - LIP_HUE + 0.5) % 1 - 0.5
    return np.maximum(1 - (away / HUE_WIDTH) ** 2, 0)


def polar_moments(red: np.ndarray) -> np.ndarray:
    """The mean, then the variance, of the radius along 18 rays from the centre of gravity."""
    sums = cv2.moments(red)
    if not sums["m00"]:
        return np.zeros(2 * ANGLES)
    centre = sums["m10"] / sums["m00"], sums["m01"] / sums["m00"]
    radii = np.arange(red.shape[1] // 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    rays = cv2.warpPolar(red, (len(radii), ANGLES), centre, len(radii), flags)
    shares = rays / np.maximum(rays.sum(axis=1, keepdims=True), 1e-6)
    mean = shares @ radii
    return np.concatenate([mean, shares @ radii**2 - mean**2])
