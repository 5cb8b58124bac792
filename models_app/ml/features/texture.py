"""Histograms of texture codes in 7 x 7 cells of a face (sections 2.2.2 and 3.3.1).

Each function takes grey faces, frames by rows by columns, and gives one row of counts a face.
"""

from functools import cache

import cv2
import numpy as np
from scipy import fft

CELLS = 7
LBP_BINS, LPQ_BINS = 59, 256

# Row and column of the neighbour behind each bit, anticlockwise from the left.
NEIGHBOURS = ((1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0))

LPQ_WINDOW = 7
LPQ_FREQUENCIES = ((0, 1), (1, 0), (1, 1), (-1, 1))
NEIGHBOUR_CORRELATION = 0.9
# A flat patch responds with rounding error, whose sign must not decide a bit.
LEAST_RESPONSE = 0.01

WAVELENGTHS = (3, 6.3, 13.23)
ORIENTATIONS = tuple(np.arange(6) * np.pi / 6)
# In wavelengths. As pixels, the thesis's figure would leave every filter one pixel wide.
ENVELOPE = 5 * np.pi / 36
GABOR_MARGIN = 24


def lbp(faces: np.ndarray) -> np.ndarray:
    """Uniform local binary patterns: 2,891 counts."""
    return _histograms(uniform_bins()[lbp_codes(faces)], LBP_BINS)


def lpq(faces: np.ndarray) -> np.ndarray:
    """Local phase quantisation (Ojansivu and Heikkilä, 2008): 12,544 counts."""
    return _histograms(lpq_codes(faces), LPQ_BINS)


def lgbp(faces: np.ndarray) -> np.ndarray:
    """Local binary patterns of 18 Gabor magnitude maps: 52,038 counts."""
    # Rounded so that a flat patch, such as an occluding block, is flat in the maps too.
    return np.array([lbp(gabor_magnitudes(face).round(3)).ravel() for face in faces])


def lbp_codes(faces: np.ndarray) -> np.ndarray:
    """For each inner pixel, a bit for each neighbour that is at least as bright."""
    centres = faces[:, 1:-1, 1:-1]
    _, height, width = centres.shape
    codes = np.zeros(centres.shape, np.uint8)
    for bit, (row, column) in enumerate(NEIGHBOURS):
        codes |= (faces[:, row : row + height, column : column + width] >= centres) * np.uint8(1 << bit)
    return codes


@cache
def uniform_bins() -> np.ndarray:
    """A bin for each of the 58 codes with at most two changes round the circle, and one for the rest."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes << 1 | codes >> 7)) <= 2
    return np.where(uniform, uniform.cumsum() - 1, LBP_BINS - 1).astype(np.uint8)


def lpq_codes(faces: np.ndarray) -> np.ndarray:
    """For each whole window, the signs of four decorrelated Fourier coefficients."""
    strip = faces.reshape(-1, faces.shape[2]).astype(np.float32)
    codes = np.zeros(strip.shape, np.uint8)
    for bit, kernel in enumerate(_lpq_kernels()):
        codes |= (cv2.filter2D(strip, -1, kernel) > LEAST_RESPONSE) * np.uint8(1 << bit)
    inner = slice(LPQ_WINDOW // 2, -(LPQ_WINDOW // 2))
    return codes.reshape(faces.shape)[:, inner, inner]


@cache
def lpq_decorrelation() -> np.ndarray:
    """The rotation that makes the eight responses independent when pixels correlate by their distance."""
    offsets, waves = _window_waves()
    pixels = NEIGHBOUR_CORRELATION ** np.linalg.norm(offsets[:, None] - offsets, axis=2)
    # Eigenvalues come in equal pairs and eigenvectors have no sign, so settle both for every platform.
    tilt = 1 + np.arange(8) / 1000
    rotation = np.linalg.eigh(tilt[:, None] * (waves @ pixels @ waves.T) * tilt).eigenvectors.T
    return rotation * np.sign(rotation @ np.sqrt(np.arange(2, 10)))[:, None]


def _window_waves() -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's offset from the window's centre, and its share in each real and imaginary response."""
    offsets = np.indices((LPQ_WINDOW, LPQ_WINDOW)).reshape(2, -1).T - LPQ_WINDOW // 2
    waves = np.exp(-2j * np.pi / LPQ_WINDOW * (LPQ_FREQUENCIES @ offsets.T))
    return offsets, np.vstack([waves.real, waves.imag])


def _lpq_kernels() -> np.ndarray:
    return (lpq_decorrelation() @ _window_waves()[1]).reshape(-1, LPQ_WINDOW, LPQ_WINDOW).astype(np.float32)


def gabor_magnitudes(face: np.ndarray) -> np.ndarray:
    """One face's 18 maps, by wavelength and then orientation."""
    padded = np.pad(face.astype(np.float32), GABOR_MARGIN, "symmetric")
    responses = fft.ifft2(fft.fft2(padded) * _gabor_spectra(padded.shape), overwrite_x=True)
    return np.abs(responses[:, GABOR_MARGIN:-GABOR_MARGIN, GABOR_MARGIN:-GABOR_MARGIN])


@cache
def _gabor_spectra(shape: tuple[int, int]) -> np.ndarray:
    y, x = np.meshgrid(*(fft.fftfreq(size) * size for size in shape), indexing="ij")
    kernels = []
    for wavelength in WAVELENGTHS:
        variance = (ENVELOPE * wavelength) ** 2
        envelope = np.exp(-(x**2 + y**2) / (2 * variance)) / (2 * np.pi * variance)
        for angle in ORIENTATIONS:
            kernels.append(
                envelope * np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / wavelength)
            )
    return fft.fft2(kernels).astype(np.complex64)


def _histograms(codes: np.ndarray, bins: int) -> np.ndarray:
    """Counts fit a byte, since a cell of a 96 x 64 face has at most 126 pixels."""
    _, height, width = codes.shape
    cells = (np.arange(height) * CELLS // height)[:, None] * CELLS + np.arange(width) * CELLS // width
    first_bins = (cells * bins).ravel()
    counts = [np.bincount(first_bins + face.ravel(), minlength=CELLS**2 * bins) for face in codes]
    return np.array(counts, np.uint8)
