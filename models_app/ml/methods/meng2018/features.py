"""A clip's feature sets, a row a frame, computed once and then read from disk a few rows at a time."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from annotation.media import stored
from annotation.media.files import atomic_write
from models_app.ml.base import ClipData, Example
from models_app.ml.caching import cache_path, cached
from models_app.ml.features import faces, mfcc, shape, smile, texture

FRAMES_A_CHUNK = 256
# Neighbouring frames say much the same, and 20,000 rows of LGBP already take 1 GB.
MAX_TRAINING_FRAMES = 20_000

TEXTURES = {"lbp": texture.lbp, "lpq": texture.lpq, "lgbp": texture.lgbp}
WIDTHS = {"lbp": 2891, "lpq": 12544, "lgbp": 52038, "face": 128 * 96, "mfcc": 91, "lips": 72, **smile.WIDTHS}
# These are numbers, with NaN where they were not observed. The others are bytes.
NUMBERS = ("mfcc", "lips", *smile.WIDTHS)


class TrainingFrames(NamedTuple):
    parts: list[np.ndarray]
    targets: np.ndarray


def chunks(frame_count: int) -> Iterator[slice]:
    return (slice(first, first + FRAMES_A_CHUNK) for first in range(0, frame_count, FRAMES_A_CHUNK))


def observed(clip: ClipData, name: str) -> np.ndarray:
    """Which frames have this feature set: those with sound, or with a face."""
    if name in NUMBERS:
        return ~np.isnan(mapped(clip, name)[:, 0])
    folder, count = clip.folder, clip.clock.frame_count

    def found() -> np.ndarray:
        read: Callable = stored.read_points
        return np.concatenate([~np.isnan(read(folder)[chunk, 0, 0]) for chunk in chunks(count)])

    return cached(folder, "thesis-found-1", found) if stored.is_tracked(folder) else np.zeros(count, bool)


def mapped(clip: ClipData, name: str) -> np.ndarray:
    """The rows, mapped from disk. Only those that are `observed` mean anything."""
    if name == "mfcc":
        return _mfcc(clip)
    if name in NUMBERS:
        return _lips(clip) if name == "lips" else smile.read_descriptors(clip, name)
    if not observed(clip, name).any():
        return np.broadcast_to(np.uint8(0), (clip.clock.frame_count, WIDTHS[name]))
    if name == "face" and not clip.occluded:
        return _faces(clip)
    suffix = "-occluded" if clip.occluded else ""
    return _streamed(clip, name + suffix, WIDTHS[name], _from_faces(clip, name))


def joined_chunks(clip: ClipData, names: Sequence[str]) -> Iterator[np.ndarray]:
    """The feature sets side by side as numbers, with NaN for what was not observed."""
    seen = {name: observed(clip, name) for name in names}
    for chunk in chunks(clip.clock.frame_count):
        # Mapped afresh each time, so that the rows already read do not stay in memory.
        yield np.hstack(
            [
                np.where(seen[name][chunk, None], mapped(clip, name)[chunk], np.float32("nan"))
                for name in names
            ]
        )


def training_frames(
    examples: Sequence[Example], names: Sequence[str], aus: Sequence[str], seed: int
) -> TrainingFrames:
    """The scored frames that have every feature set. A set that no scored frame has is given as zeros."""
    targets = np.concatenate([example.targets(aus) for example in examples])
    usable = (targets >= 0).any(axis=1)
    had: list[str] = []
    for name in names:
        seen = usable & np.concatenate([observed(example.recording, name) for example in examples])
        if seen.any():
            usable, had = seen, [*had, name]
    rows = np.flatnonzero(usable & bool(had))
    rows = np.sort(np.random.default_rng(seed).permutation(rows)[:MAX_TRAINING_FRAMES])
    parts = [
        _gather(examples, name, rows) if name in had else np.zeros((len(rows), WIDTHS[name]), np.uint8)
        for name in names
    ]
    return TrainingFrames(parts, targets[rows])


def _gather(examples: Sequence[Example], name: str, rows: np.ndarray) -> np.ndarray:
    values = np.empty((len(rows), WIDTHS[name]), np.float32 if name in NUMBERS else np.uint8)
    starts = np.cumsum([0, *(example.labels.frame_count for example in examples)])
    places = np.searchsorted(rows, starts)
    for example, start, first, after in zip(examples, starts, places, places[1:], strict=False):
        values[first:after] = mapped(example.recording, name)[rows[first:after] - start]
    return values


def _mfcc(clip: ClipData) -> np.ndarray:
    def compute() -> np.ndarray:
        return mfcc.mfcc_context(stored.read_sound(clip.folder), clip.clock.middles)

    return cached(clip.folder, "thesis-mfcc-1", compute, mapped=True)


def _lips(clip: ClipData) -> np.ndarray:
    mesh, count = stored.read_points(clip.folder), clip.clock.frame_count
    if mesh is None or clip.occluded:
        return np.broadcast_to(np.float32("nan"), (count, WIDTHS["lips"]))

    def compute() -> np.ndarray:
        return np.concatenate([shape.mouth_shape(mesh[chunk]) for chunk in chunks(count)], dtype=np.float32)

    return cached(clip.folder, "thesis-lips-1", compute, mapped=True)


def _faces(clip: ClipData) -> np.ndarray:
    return _streamed(clip, "face", WIDTHS["face"], faces.read_faces(clip.folder))


def _from_faces(clip: ClipData, name: str) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(zlib.crc32(clip.key.encode()))
    for chunk in chunks(clip.clock.frame_count):
        pictures = _faces(clip)[chunk].reshape(-1, *faces.LARGE)
        pictures = faces.shrunk(pictures) if name in TEXTURES else pictures
        pictures = faces.occluded(pictures, rng) if clip.occluded else pictures
        yield TEXTURES[name](pictures) if name in TEXTURES else pictures


def _streamed(clip: ClipData, name: str, width: int, pieces: Iterable[np.ndarray]) -> np.ndarray:
    """Like `cached`, for rows of bytes that may not fit in memory. `pieces` is read only the first time."""
    path = cache_path(clip.folder, f"thesis-{name}-1", ".bytes")
    if not path.exists():
        with atomic_write(path) as partial, partial.open("wb") as file:
            file.writelines(piece.tobytes() for piece in pieces)
    return np.memmap(path, np.uint8, "r", shape=(clip.clock.frame_count, width))
