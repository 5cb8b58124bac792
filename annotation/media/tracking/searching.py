"""Choosing a person, and knowing them again after they were lost."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from annotation.domain.errors import UserError
from annotation.media.cropping import crop
from annotation.media.crops import pose_of
from annotation.media.tracking.mesh import Face, FaceFinder, Region

# Correlation of two steadied, coarse pictures of a head, below which they are taken for two people.
_ALIKE = 0.78
# Where nobody else has been seen or chosen, a face that comes is most likely the subject in another light.
_ROUGHLY_ALIKE, _SECONDS_OF_DOUBT = 0.45, 2
_SMALLEST_TILE = 200
_SECONDS_BETWEEN_SWEEPS = 0.5
# Being where the subject was adds to a face's likeness: just after losing them, or after skipped frames.
_BY_PLACE, _SECONDS_TRUSTED_BY_PLACE, _SECONDS_TRUSTED_UNWATCHED = 0.2, 0.5, 10


class FaceBox(NamedTuple):
    """Where the user says that the subject is, in pixels of one upright frame."""

    frame: int
    x: float
    y: float
    width: float
    height: float


def tiles_of(picture: np.ndarray, levels: int) -> Iterator[Region]:
    """The whole picture, then overlapping squares that halve, so that small faces are seen large."""
    height, width = picture.shape[:2]
    side = float(max(height, width))
    for _ in range(levels):
        counts = (max(1, int(np.ceil((length - side) / (0.75 * side))) + 1) for length in (width, height))
        xs, ys = (
            np.linspace(side / 2, length - side / 2, count) if count > 1 else [length / 2]
            for length, count in zip((width, height), counts, strict=True)
        )
        yield from (Region(float(x), float(y), side) for y in ys for x in xs)
        side /= 2
        if side < _SMALLEST_TILE:
            return


def faces_in(finder: FaceFinder, picture: np.ndarray, areas: Iterable[Region]) -> list[Face]:
    faces: list[Face] = []
    tried: list[Region] = []
    for area in areas:
        for region in finder.detect(picture, area):
            if any(region.holds_same_face(other) for other in tried):
                continue
            tried.append(region)
            face = finder.measure(picture, region)
            if face and not any(face.region.holds_same_face(other.region) for other in faces):
                faces.append(face)
    return faces


def face_in_box(finder: FaceFinder, picture: np.ndarray, box: FaceBox) -> Face:
    drawn = Region(box.x + box.width / 2, box.y + box.height / 2, 1.5 * max(box.width, box.height))
    faces = faces_in(finder, picture, [drawn, drawn._replace(side=2 * drawn.side)])
    inside = [
        face
        for face in faces or filter(None, [finder.measure(picture, drawn)])
        if abs(face.region.x - drawn.x) < box.width / 2 and abs(face.region.y - drawn.y) < box.height / 2
    ]
    if not inside:
        raise UserError(
            "No face was found in the box. Draw it around the head, on a frame that shows the face."
        )
    return min(inside, key=lambda face: face.region.distance(drawn))


def look_of(picture: np.ndarray, face: Face) -> np.ndarray:
    """A unit vector that is much the same for one person in one recording, whatever the brightness."""
    head = cv2.GaussianBlur(crop(picture, pose_of(face.points), "face", 24), (0, 0), 1).astype(float).ravel()
    head -= head.mean()
    return head / (np.linalg.norm(head) + 1e-9)


class Search:
    """Looks for the subject while they are lost. With nobody chosen yet, it takes the largest face."""

    def __init__(self) -> None:
        self.strict = False
        self._looks: list[np.ndarray] = []
        self._last: Region | None = None
        self._bystanders: list[Region] = []
        self._lost_at = 0.0
        self._swept_at = -np.inf

    def remember(self, picture: np.ndarray, face: Face) -> None:
        """Keep how the subject looked when first chosen, and lately."""
        self._looks = [*self._looks[:1], *self._looks[1:][-15:], look_of(picture, face)]

    def has_stayed(self, picture: np.ndarray, face: Face, seconds: float) -> bool:
        """Whether a face in the subject's place, after so many seconds that were passed over, is theirs."""
        is_soon = seconds <= _SECONDS_TRUSTED_UNWATCHED
        if not self.strict:
            return is_soon or self._resemblance(picture, face) >= _ROUGHLY_ALIKE
        return self._resemblance(picture, face) + _BY_PLACE * is_soon >= _ALIKE

    def lose(self, finder: FaceFinder, picture: np.ndarray, face: Face, seconds: float) -> None:
        """Take note of the last picture with the subject in it: any other face there is someone else."""
        self._last, self._lost_at = face.region, seconds
        others = faces_in(finder, picture, tiles_of(picture, 2))
        self._bystanders = [other.region for other in others if not other.region.holds_same_face(face.region)]
        self.strict |= bool(self._bystanders)

    def find(self, finder: FaceFinder, picture: np.ndarray, seconds: float) -> Face | None:
        sweep = abs(seconds - self._swept_at) >= _SECONDS_BETWEEN_SWEEPS
        self._swept_at = seconds if sweep else self._swept_at
        whole = list(tiles_of(picture, 1))
        if self._last is None:
            faces = faces_in(finder, picture, whole)
            faces = faces or faces_in(finder, picture, list(tiles_of(picture, 4 if sweep else 1))[1:])
            return max(faces, key=lambda face: face.region.side, default=None)
        nearby = Region(self._last.x, self._last.y, 2.5 * self._last.side)
        faces = faces_in(finder, picture, [nearby, *(tiles_of(picture, 3) if sweep else whole)])
        scored = [
            (self._likeness(picture, face, seconds), face) for face in faces if not self._bystander(face)
        ]
        likeness, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        strict = self.strict or abs(seconds - self._lost_at) < _SECONDS_OF_DOUBT
        return best if likeness >= (_ALIKE if strict else _ROUGHLY_ALIKE) else None

    def _bystander(self, face: Face) -> bool:
        for number, region in enumerate(self._bystanders):
            if face.region.holds_same_face(region):
                self._bystanders[number] = face.region
                return True
        return False

    def _likeness(self, picture: np.ndarray, face: Face, seconds: float) -> float:
        assert self._last is not None
        just_lost = abs(seconds - self._lost_at) < _SECONDS_TRUSTED_BY_PLACE
        in_place = just_lost and face.region.holds_same_face(self._last)
        return self._resemblance(picture, face) + _BY_PLACE * in_place

    def _resemblance(self, picture: np.ndarray, face: Face) -> float:
        return float((np.array(self._looks) @ look_of(picture, face)).max())
