"""Cutting turned and scaled pieces out of pictures."""

from collections.abc import Iterator

import cv2
import numpy as np

from annotation.domain.errors import UserError
from annotation.media.crops import VIEWS, read_poses, view_matrix
from annotation.media.folder import ClipFolder
from annotation.media.frames import read_frames


def warp(
    picture: np.ndarray, matrix: np.ndarray, size: tuple[int, int], border: int = cv2.BORDER_CONSTANT
) -> np.ndarray:
    """The crop that `matrix` places on the picture. OpenCV counts from a pixel's centre, hence the halves."""
    centred = np.array([[across, down, at + (across + down - 1) / 2] for across, down, at in matrix.tolist()])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, centred, size, flags=flags, borderMode=border)


def crop(picture: np.ndarray, pose: np.ndarray, view: str, width: int) -> np.ndarray:
    matrix, height = view_matrix(pose, view, width), VIEWS[view].height_at(width)
    # Interpolation alone would skip pixels when shrinking, so cut larger and then average.
    times = int(np.clip(np.hypot(*matrix[:, 0]) + 0.5, 1, 4))
    large = warp(picture, matrix / (times, times, 1), (width * times, height * times))
    return cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)


def poses_for_crops(folder: ClipFolder) -> np.ndarray:
    poses = read_poses(folder)
    if poses is None:
        raise UserError("No face has been found in this clip, so there is nothing to hold steady.")
    return poses


def read_crops(
    folder: ClipFolder, view: str, width: int, first: int = 0, last: int | None = None
) -> Iterator[np.ndarray]:
    poses = poses_for_crops(folder)
    for number, picture in enumerate(read_frames(folder, first, last), first):
        yield crop(picture, poses[number], view, width)
