"""openSMILE's low-level descriptors of the sound at each frame. The only module that needs openSMILE."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

from annotation.media import stored
from annotation.media.folder import ClipFolder
from models_app.ml.base import ClipData
from models_app.ml.caching import cached

WIDTHS = {"gemaps": 18, "compare": 130}
# Its longest window is 60 ms, and a spline needs several of them.
MIN_SECONDS = 0.2


@lru_cache(maxsize=1)
def read_descriptors(clip: ClipData, name: str) -> np.ndarray:
    """As z-scores over the subject's clips. NaN where there is no sound. Kept, since it is read in chunks."""
    mean, spread = _scale(clip.subject_folders, name) or _scale((clip.folder,), name) or (0, 1)
    return ((_raw(clip.folder, name) - mean) / spread).astype(np.float32)


@lru_cache(maxsize=256)
def _scale(folders: tuple[ClipFolder, ...], name: str) -> tuple[np.ndarray, np.ndarray] | None:
    rows = np.concatenate([np.zeros((0, WIDTHS[name])), *(_raw(folder, name) for folder in folders)])
    rows = rows[~np.isnan(rows[:, 0])]
    return (
        (rows.mean(axis=0), np.where(rows.std(axis=0) > 0, rows.std(axis=0), np.inf)) if len(rows) else None
    )


def _raw(folder: ClipFolder, name: str) -> np.ndarray:
    def compute() -> np.ndarray:
        sound, times = stored.read_sound(folder), stored.read_clock(folder).middles
        rows = np.full((len(times), WIDTHS[name]), np.nan, np.float32)
        if sound is not None and (seconds := len(sound) / stored.SAMPLE_RATE) >= MIN_SECONDS:
            signal, heard = np.asarray(sound, np.float32) / 2**15, (times >= 0) & (times < seconds)
            rows[heard] = np.hstack([_at(smile, signal, times[heard]) for smile in _extractors(name)])
        return rows

    return cached(folder, f"smile-{name}-1", compute)


def _at(smile: Any, signal: np.ndarray, times: np.ndarray) -> np.ndarray:
    table = smile.process_signal(signal, stored.SAMPLE_RATE)
    # The last time can be given twice. Windows are 20 ms long, so their middles lie 10 ms on.
    starts, rows = np.unique(table.index.get_level_values("start").total_seconds(), return_index=True)
    spline = CubicSpline(starts, np.nan_to_num(table.to_numpy()[rows]))
    return spline(np.clip(times - 0.01, starts[0], starts[-1]))


@cache
def _extractors(name: str) -> list[Any]:
    from opensmile import FeatureLevel, FeatureSet, Smile

    if name == "gemaps":
        return [Smile(FeatureSet.GeMAPSv01b, FeatureLevel.LowLevelDescriptors)]
    levels = FeatureLevel.LowLevelDescriptors, FeatureLevel.LowLevelDescriptors_Deltas
    return [Smile(FeatureSet.ComParE_2016, level) for level in levels]
