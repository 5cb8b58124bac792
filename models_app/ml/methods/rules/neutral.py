"""Finding the frame in which a subject's face is at rest."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from annotation.media.folder import ClipFolder
from annotation.media.stored import tracking_version
from models_app.ml.base import ClipData, NeutralFrame
from models_app.ml.features.geometry import COLUMN
from models_app.ml.methods.rules.measures import Measures, read_measures

# The tracker leaves up to this many millimetres between closed lips.
CLOSED = 1.0
# Of a long clip, so many frames at even steps are considered.
MAX_FRAMES = 3000
_LIPS = [COLUMN["KN"], COLUMN["OL"]]


def neutral_frame(clip: ClipData) -> NeutralFrame | None:
    """The coder's choice if it shows a tracked face, else the best frame in the subject's clips."""
    chosen = clip.neutral
    if chosen and (measures := read_measures(chosen.folder)) and measures.at(chosen.frame).seen:
        return chosen
    return find_neutral(clip.subject_folders) or find_neutral([clip.folder])


def find_neutral(folders: Iterable[ClipFolder]) -> NeutralFrame | None:
    """The stillest, most usual face with closed lips that are not pressed. None if no face is seen."""
    return _find(tuple((folder, tracking_version(folder)) for folder in folders))


@lru_cache(maxsize=256)
def _find(versions: tuple[tuple[ClipFolder, int], ...]) -> NeutralFrame | None:
    candidates, faces = [], []
    for folder, _ in versions:
        if measures := read_measures(folder):
            seen = np.flatnonzero(measures.seen)
            frames = seen[:: len(seen) // MAX_FRAMES + 1]
            candidates += [NeutralFrame(folder, frame) for frame in frames.tolist()]
            faces.append(measures.at(frames))
    if not candidates:
        return None
    return candidates[np.argmin(_unrest(Measures(*map(np.concatenate, zip(*faces, strict=True)))))]


def _unrest(face: Measures) -> np.ndarray:
    """How far each frame is from rest, roughly in millimetres."""
    closed = face.parting <= face.parting.min() + CLOSED
    still = closed & (face.motion <= np.median(face.motion[closed]))
    usual = np.median(face.distances[still], axis=0)
    # Closed lips are often pressed, above all in speech, and pressing thins them.
    usual[_LIPS] = np.percentile(face.distances[still][:, _LIPS], 75, axis=0)
    off = np.abs(face.distances - usual)
    turn = np.degrees(np.linalg.norm(face.heading - np.median(face.heading, axis=0), axis=1))
    return off.sum(axis=1) + 3 * off[:, _LIPS].sum(axis=1) + 5 * face.parting + face.motion / 20 + turn / 2
