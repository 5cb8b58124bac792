"""Checking the arrays of a model file, which may come from anywhere."""

import numpy as np


def checked(
    array: np.ndarray, shape: tuple[int, ...], least: float = -1e30, most: float = 1e30
) -> np.ndarray:
    if (
        array.shape != shape
        or array.dtype.kind not in "biuf"
        or not ((array >= least) & (array <= most)).all()
    ):
        raise ValueError("an array does not fit the method")
    return array


def checked_indices(array: np.ndarray, shape: tuple[int, ...], count: int) -> np.ndarray:
    return checked(array, shape, 0, count - 1).astype(int)
