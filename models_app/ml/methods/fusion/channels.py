"""The four kinds of evidence, each as blocks of values for chosen frames.

Context is taken at fixed seconds from a frame, never at fixed frames, so one model serves every frame rate.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from annotation.domain import phones
from annotation.domain.clock import FrameClock
from annotation.media.stored import read_sound
from models_app.ml.base import ClipData
from models_app.ml.caching import cached
from models_app.ml.features.mfcc import COEFFICIENTS, mfcc_context
from models_app.ml.features.regions import EYES, MOUTH, Region, nearby_mean, read_region, resting

MOTION_SECONDS = (-0.08, -0.04, 0.04, 0.08)
SOUND_SECONDS = (-0.16, -0.08, 0, 0.08, 0.16)
# Lips move before the sound and after it. Each moment is the middle of three looks, 20 ms apart.
PHONE_SECONDS = np.add.outer([-0.12, -0.06, -0.02, 0.02, 0.06, 0.12], [-0.02, 0, 0.02])
# Phones that look alike are pooled, so that what is learned of one serves sentences that hold the others.
VISEMES = (
    "SIL,B P M,F V,W UW,UH OW AO OY,R ER,SH ZH CH JH,IY Y IH EY,AA AE AY AW,EH AH,S Z,TH DH,T D N L,K G NG HH"
)
_VISEME_OF = np.array(
    [[p in viseme.split() for viseme in VISEMES.split(",")] for p in phones.PHONES], np.float32
)


class Block(NamedTuple):
    """How `width` values enter the classifier: as so many principal components (0 keeps all), weighted."""

    width: int
    components: int
    weight: float


class Channel(NamedTuple):
    """`read` gives an array for each block, with NaN in a frame that lacks the evidence; None if all do."""

    blocks: tuple[Block, ...]
    read: Callable[[ClipData, np.ndarray], list[np.ndarray] | None]


def _face(region: Region, clip: ClipData, frames: np.ndarray) -> list[np.ndarray] | None:
    """Each part against the subject's rest, against the seconds around, and as it is; then the motion."""
    rows = None if clip.occluded and region is MOUTH else read_region(clip.folder, region)
    if rows is None:
        return None
    values = rows[frames].astype(np.float32)
    bases = resting(clip, region), nearby_mean(clip, region, rows, frames), np.float32(0)
    ends = np.cumsum(region.parts)[:-1]
    parts = [part for base in bases for part in np.split(values - base, ends, axis=1)]
    now = values[:, : ends[0]]
    moved = [_around(rows[:, : ends[0]], clip.clock, frames, seconds) - now for seconds in MOTION_SECONDS]
    return [*parts, np.nan_to_num(np.hstack(moved))]


def _sound(clip: ClipData, frames: np.ndarray) -> list[np.ndarray] | None:
    """MFCCs, with the clip's own level and spread taken out."""

    def of_each_frame() -> np.ndarray:
        context = mfcc_context(read_sound(clip.folder), clip.clock.middles)
        return context.reshape(len(context), -1, COEFFICIENTS)[:, 2:5].mean(axis=1)

    rows = cached(clip.folder, "fusion-mfcc-1", of_each_frame)
    heard = rows[~np.isnan(rows[:, 0])]
    if not len(heard):
        return None
    rows = (rows - heard.mean(axis=0)) / (heard.std(axis=0) + 1)
    values = np.nan_to_num(np.hstack([_around(rows, clip.clock, frames, s) for s in SOUND_SECONDS]))
    values[np.isnan(rows[frames, 0])] = np.nan
    return [values]


def _phones(clip: ClipData, frames: np.ndarray) -> list[np.ndarray] | None:
    said = phones.phones_at(clip.speech, clip.clock.middles[frames, None, None] + PHONE_SECONDS)
    known = said != phones.UNKNOWN
    if not known.any():
        return None
    values = (_VISEME_OF[said] * known[..., None]).mean(axis=2).reshape(len(frames), -1)
    values[known.mean(axis=(1, 2)) < 0.5] = np.nan
    return [values]


def _around(rows: np.ndarray, clock: FrameClock, frames: np.ndarray, seconds: float) -> np.ndarray:
    """The values this long after each frame, interpolated between the two frames nearest to that time."""
    middles = clock.middles
    place = np.interp(middles[frames] + seconds, middles, np.arange(len(middles)))
    share = (place % 1).astype(np.float32)[:, None]
    return rows[np.floor(place).astype(int)] * (1 - share) + rows[np.ceil(place).astype(int)] * share


def _face_channel(region: Region) -> Channel:
    sizes = list(zip(region.parts, (0, 12, 30, 30, 12, 40), strict=False))
    parts = (Block(width, components, weight) for weight in (1, 0.6, 0.4) for width, components in sizes)
    motion = Block(len(MOTION_SECONDS) * region.parts[0], 0, 0.5)
    return Channel((*parts, motion), partial(_face, region))


CHANNELS = {
    "mouth": _face_channel(MOUTH),
    "eyes": _face_channel(EYES),
    "phonemes": Channel((Block(len(PHONE_SECONDS) * _VISEME_OF.shape[1], 0, 1.2),), _phones),
    "sound": Channel((Block(len(SOUND_SECONDS) * COEFFICIENTS, 0, 0.4),), _sound),
}
