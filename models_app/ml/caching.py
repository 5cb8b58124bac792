"""Keeping what is costly to compute: a clip's features, and parts that folds and methods have in common."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock

from annotation.media.files import atomic_write
from annotation.media.folder import ClipFolder
from annotation.media.stored import read_track
from models_app.ml.base import Arrays, Example


def cache_path(folder: ClipFolder, name: str, suffix: str = ".npy") -> Path:
    """It names the face track, so that what was computed from another is never read."""
    track = read_track(folder)
    return folder.features / f"{name}{track.stamp if track else ''}{suffix}"


def cached(
    folder: ClipFolder, name: str, compute: Callable[[], np.ndarray], mapped: bool = False
) -> np.ndarray:
    """The array called `name`, computed on first use. The name must tell all that the array depends on.

    With `mapped`, rows are read from disk as they are used, so a long clip need not fit in memory.
    """
    path = cache_path(folder, name)
    if not path.exists():
        array = compute()
        with atomic_write(path) as partial:
            np.save(partial, array)
    return np.load(path, mmap_mode="r" if mapped else None)


@dataclass(frozen=True)
class SharedParts:
    """A `Training.shared` for the processes of one evaluation, which have one seed and one list of AUs.

    The key holds every example's labels, so a part never reaches a fold that holds one of them out.
    """

    folder: Path

    def __call__(self, name: str, examples: Sequence[Example], compute: Callable[[], Arrays]) -> Arrays:
        path = self._path(name, examples)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                path.with_suffix(".begun").touch()
                write_arrays(path, compute())
        return read_arrays(path)

    def begun(self, name: str, examples: Sequence[Example]) -> bool:
        return self._path(name, examples).with_suffix(".begun").exists()

    def _path(self, name: str, examples: Sequence[Example]) -> Path:
        digest = hashlib.sha256(name.encode())
        for example in examples:
            digest.update(example.fingerprint)
        return self.folder / f"{digest.hexdigest()[:32]}.npz"


def write_arrays(path: Path, arrays: Arrays) -> None:
    # Given a path, NumPy would add its own suffix.
    with atomic_write(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> Arrays:
    with np.load(path) as stored:
        return dict(stored)
