"""A subject's face at rest, as far as it is known, and otherwise that of people in general."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from annotation.media import stored
from annotation.media.folder import ClipFolder
from annotation.media.frame_features import read_rows
from models_app.ml.base import ClipData, NeutralFrame
from models_app.ml.features.measures import (
    BROWS,
    COLUMN,
    EYES,
    HEAD,
    MEASURES,
    MOUTH,
    NAMED_MEASURES,
    read_measures,
)

# The measures that tell whether a region is relaxed.
TELLING = {
    BROWS: ("inner brow height", "middle brow height", "outer brow hair", "frown lines"),
    EYES: ("upper lid height", "lower lid depth"),
    MOUTH: (
        *("mouth width", "mouth corner droop", "nose to upper lip"),
        *("upper lip thickness", "lower lip thickness", "gap between the lips"),
    ),
    HEAD: ("head turn", "head pitch", "head tilt"),
}
# Parted lips are AU25 even in someone who is never seen to close them.
CLOSED_AT_REST = [COLUMN[name] for name in ("gap between the lips", "dark between the lips", "teeth showing")]
MAX_FRAMES = 600
MAX_SECONDS_A_FRAME = 10
# Distances between faces are root mean squares, in standard deviations of relaxed faces.
ALIKE, USUAL, MAX_RELAXED = 0.4, 0.9, 1.5
OTHER_REGIONS = 0.3
# A few seconds can all be one expression, so even a usual face is believed only so far.
FIRST_TRUST = 0.5
# But hardly anyone holds an expression for long. This many seconds halve the doubt that is left.
SECONDS_TO_TRUST = 60
TRUST_IN_SMOOTH_BROWS = 0.9


@dataclass(frozen=True, eq=False)
class Norms:
    """Each measure's mean and standard deviation over relaxed faces."""

    mean: np.ndarray
    spread: np.ndarray


class RegionAtRest(NamedTuple):
    """`trust` is how far the subject's own rest takes the place of people's in general, from 0 to 1."""

    frame: NeutralFrame
    relaxed: bool
    trust: float


class Rest(NamedTuple):
    """The arrays are measures by sides. `own` is the subject's, however little it is trusted."""

    expected: np.ndarray
    own: np.ndarray
    regions: dict[str, RegionAtRest]
    # Of the frames that coders are shown, the one nearest to rest in all regions.
    frame: NeutralFrame | None

    @property
    def never_relaxed(self) -> list[str]:
        return [name for name, region in self.regions.items() if name != HEAD and not region.relaxed]


def find_rest(clip: ClipData, norms: Norms) -> Rest | None:
    """From a coder's neutral frame and the subject's recordings, without labels. None if no face is seen."""
    chosen = clip.neutral if clip.neutral and _values_in(clip.neutral) is not None else None
    folders = [folder for folder in clip.subject_folders if stored.is_tracked(folder)] or [clip.folder]
    versions = tuple(map(stored.tracking_version, [*folders, *([chosen.folder] if chosen else [])]))
    alone = (clip.folder,), (stored.tracking_version(clip.folder),), None, norms
    return _find(tuple(folders), versions, chosen, norms) or _find(*alone)


def _values_in(frame: NeutralFrame) -> np.ndarray | None:
    values = read_measures(frame.folder)
    return None if values is None or np.isnan(values[frame.frame, 0, 0]) else values[frame.frame]


@lru_cache(maxsize=256)
def _find(
    folders: tuple[ClipFolder, ...], versions: tuple[int, ...], chosen: NeutralFrame | None, norms: Norms
) -> Rest | None:
    """`versions` is only part of the key, so that tracking a clip again is noticed."""
    frames, values, seconds = _sample(folders)
    if chosen:
        frames, values = [*frames, chosen], np.concatenate([values, np.array([_values_in(chosen)])])
    if not frames:
        return None
    scaled = (values.mean(axis=2) - norms.mean) / norms.spread
    general = np.repeat(norms.mean[:, None], 2, axis=1)
    own, expected, regions, unrest = general.copy(), general.copy(), {}, _parting(values)
    settled = 1.0 if chosen else seconds**2 / (seconds**2 + SECONDS_TO_TRUST**2)
    places = {
        r: scaled[:, [COLUMN[name] for name in names]] / len(names) ** 0.5 for r, names in TELLING.items()
    }
    # Expressions take the whole face, so brows are likelier to rest while the mouth does.
    elsewhere = OTHER_REGIONS * sum(np.square(places[region]).sum(axis=1) for region in (BROWS, EYES, MOUTH))
    for region, place in places.items():
        apart, unusual = np.square(place[:, None] - place).sum(axis=2), np.linalg.norm(place, axis=1)
        alike = np.exp(-apart / (2 * ALIKE**2))
        # Rest is near to a relaxed face, and often returned to. The longer the video, the more the latter.
        likelihood = (1 + 3 * settled) * np.log(alike.mean(axis=1)) - unusual**2 - elsewhere
        best = -1 if chosen else int(np.argmax(likelihood))
        trust = settled + (1 - settled) * FIRST_TRUST * np.exp(-0.5 * (unusual[best] / USUAL) ** 4)
        natural = region == BROWS and _natural_brows(alike[best] @ scaled / alike[best].sum())
        trust = max(trust, TRUST_IN_SMOOTH_BROWS * natural)
        # One frame would carry its noise into every other, so those like it are averaged.
        rows = [row for row, measure in enumerate(MEASURES.values()) if measure.region == region]
        own[rows] = np.average(values[:, rows], axis=0, weights=alike[best] ** (8 if chosen else 1))
        expected[rows] += trust * (own[rows] - general[rows])
        relaxed = bool(unusual[best] < MAX_RELAXED or settled > 0.5 or natural)
        regions[region] = RegionAtRest(frames[best], relaxed, float(trust))
        unrest += apart[best] * (0.2 if region == HEAD else 1)
    own[CLOSED_AT_REST] = expected[CLOSED_AT_REST] = 0
    in_clips = (_in_clip(frames[row], folders) for row in np.argsort(unrest, kind="stable"))
    return Rest(expected, own, regions, chosen or next(filter(None, in_clips), None))


def _in_clip(frame: NeutralFrame, folders: Sequence[ClipFolder]) -> NeutralFrame | None:
    for folder in folders:
        first, after = folder.frames.start, folder.frames.stop or np.inf
        if folder.whole == frame.folder and first <= frame.frame < after:
            return NeutralFrame(folder, frame.frame - first)
    return None


def _parting(values: np.ndarray) -> np.ndarray:
    return np.maximum(values[:, COLUMN["gap between the lips"], 0], 0)


def _natural_brows(scaled: np.ndarray) -> bool:
    """Muscles that move the brows also crease the skin or widen the eyes. Without that, they were born so."""
    height = scaled[COLUMN["inner brow height"]]
    signs = ("frown lines", "nose wrinkles") if height < 0 else ("forehead lines", "eye opening")
    return bool(abs(height) > 1 and max(scaled[COLUMN[name]] for name in signs) < 1)


def _sample(folders: Sequence[ClipFolder]) -> tuple[list[NeutralFrame], np.ndarray, float]:
    """Frames that show a face, evenly spaced in time, their measures, and for how many seconds one is shown.

    They come from the whole recordings, since a face rests between trials more than in them.
    """
    wholes = dict.fromkeys(folder.whole for folder in folders)
    seen = {whole: _seen(whole, track.tracked) for whole in wholes if (track := stored.read_track(whole))}
    step = sum(one.stands_for.sum() for one in seen.values()) // MAX_FRAMES + 1
    frames, values = [], [np.zeros((0, len(MEASURES), 2), np.float32)]
    for whole, one in seen.items():
        picked = np.searchsorted(one.stands_for.cumsum(), np.arange(0, one.stands_for.sum(), step), "right")
        frames += [NeutralFrame(whole, frame) for frame in one.frames[picked].tolist()]
        values.append(read_rows(whole, NAMED_MEASURES)[picked])
    return frames, np.concatenate(values), sum(one.stands_for.sum() / one.rate for one in seen.values())


class _Seen(NamedTuple):
    """The tracked frames. One between trials stands for those around it, and one without a face for none."""

    frames: np.ndarray
    stands_for: np.ndarray
    rate: float


def _seen(whole: ClipFolder, tracked: np.ndarray) -> _Seen:
    frames, rate = np.flatnonzero(tracked), stored.read_clock(whole).rate
    gaps = np.diff(frames, prepend=-1, append=len(tracked))
    shares = np.minimum((gaps[:-1] + gaps[1:]) / 2, MAX_SECONDS_A_FRAME * rate)
    return _Seen(frames, shares * ~np.isnan(read_rows(whole, NAMED_MEASURES)[:, 0, 0]), rate)
