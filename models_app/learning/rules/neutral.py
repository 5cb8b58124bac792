"""Finding the frame in which a subject's face is at rest."""

from collections.abc import Iterable

import numpy as np

from annotation.media.folder import ClipFolder
from models_app.learning.contract import NeutralFrame, Recording
from models_app.learning.rules.geometry import COLUMN
from models_app.learning.rules.measures import Measures, read_measures

# The tracker leaves up to this many millimetres between closed lips.
CLOSED = 1.0
_GAP = COLUMN["NO"]
_LIPS = [COLUMN["KN"], COLUMN["OL"]]


def neutral_frame(recording: Recording) -> NeutralFrame | None:
    """The coder's choice if it shows a tracked face, else the best frame in the subject's clips."""
    chosen = recording.neutral
    if chosen and (measures := read_measures(chosen.folder)) and _seen(measures)[chosen.frame]:
        return chosen
    return find_neutral([*recording.subject_folders, recording.folder])


def find_neutral(folders: Iterable[ClipFolder]) -> NeutralFrame | None:
    """The stillest, most usual face with closed lips that are not pressed. None if no face is seen."""
    tracked = {folder: measures for folder in dict.fromkeys(folders) if (measures := read_measures(folder))}
    places = [np.flatnonzero(_seen(measures)) for measures in tracked.values()]
    if not sum(map(len, places)):
        return None
    every = Measures(*map(np.concatenate, zip(*tracked.values(), strict=True)))
    best = np.argmin(_unrest(Measures(*(part[_seen(every)] for part in every))))
    owners = np.repeat(np.arange(len(places)), [len(frames) for frames in places])
    return NeutralFrame(list(tracked)[owners[best]], int(np.concatenate(places)[best]))


def _seen(measures: Measures) -> np.ndarray:
    return ~np.isnan(measures.motion)


def _unrest(face: Measures) -> np.ndarray:
    """How far each frame is from rest, roughly in millimetres."""
    gap = face.distances[:, _GAP]
    closed = gap <= gap.min() + CLOSED
    still = closed & (face.motion <= np.median(face.motion[closed]))
    usual = np.median(face.distances[still], axis=0)
    # Closed lips are often pressed, above all in speech, and pressing thins them.
    usual[_LIPS] = np.percentile(face.distances[still][:, _LIPS], 75, axis=0)
    off = np.abs(face.distances - usual)
    turn = np.degrees(np.linalg.norm(face.heading - np.median(face.heading, axis=0), axis=1))
    return off.sum(axis=1) + 3 * off[:, _LIPS].sum(axis=1) + 5 * gap + face.motion / 20 + turn / 2
