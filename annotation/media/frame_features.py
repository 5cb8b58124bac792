"""What models measure in the picture of each tracked frame.

Decoding costs more than measuring, so tracking measures what it is asked to as it goes. What is wanted
only later takes one more decoding for all of it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock

from annotation.domain.progress import Progress, quiet
from annotation.media import stored
from annotation.media.crops import read_poses
from annotation.media.files import atomic_write, remove
from annotation.media.folder import ClipFolder
from annotation.media.points import BLOCK, SHAPE, Points


class Sighting(NamedTuple):
    """A frame with the subject's points, or None without their face. The pose is the steadied one."""

    frame: int
    picture: np.ndarray
    points: np.ndarray | None
    pose: np.ndarray | None = None


class FrameFeature(NamedTuple):
    """`look` takes what it needs from one picture that shows the face.

    `rows` makes rows of `shape` from many such looks, their points and the picture's size. The name must
    tell all that they depend on.
    """

    name: str
    shape: tuple[int, ...]
    dtype: str
    look: Callable[[np.ndarray, np.ndarray, Any], Any]
    rows: Callable[[list[Any], np.ndarray, tuple[int, int]], np.ndarray]
    needs_pose: bool = True


class Batch(NamedTuple):
    """Points, and the rows of each feature. They are NaN without a face."""

    frames: np.ndarray
    points: np.ndarray
    rows: list[np.ndarray]


def measured(
    sightings: Iterable[Sighting], features: Sequence[FrameFeature], size: tuple[int, int]
) -> Iterator[Batch]:
    no_face = np.full(SHAPE, np.nan, np.float32)
    looked = (
        (frame, no_face, None)
        if points is None
        else (frame, points, [feature.look(picture, points, pose) for feature in features])
        for frame, picture, points, pose in sightings
    )
    while batch := list(islice(looked, BLOCK)):
        frames, meshes, looks = zip(*batch, strict=True)
        points, seen = np.array(meshes), [row for row, found in enumerate(looks) if found is not None]
        tables = [np.full((len(batch), *feature.shape), np.nan, feature.dtype) for feature in features]
        for column, (feature, table) in enumerate(zip(features, tables, strict=True) if seen else ()):
            table[seen] = feature.rows([looks[row][column] for row in seen], points[seen], size)
        yield Batch(np.array(frames), points, tables)


def path_of(folder: ClipFolder, feature: FrameFeature, stamp: str) -> Path:
    return folder.features / f"{feature.name}{stamp}.npy"


def is_measured(folder: ClipFolder, feature: FrameFeature) -> bool:
    """Or there is no track, and so nothing to measure."""
    track = stored.read_track(folder)
    return not track or any(path_of(one, feature, track.stamp).exists() for one in (folder.whole, folder))


def forget_all_but(whole: ClipFolder, features: Sequence[FrameFeature]) -> None:
    """Delete what was computed from a recording, but for these, which would take another decoding."""
    track = stored.read_track(whole)
    kept = {path_of(whole, feature, track.stamp) for feature in features} if track else set()
    for path in set(whole.features.glob("*")) - kept:
        remove(path)


def read_rows(folder: ClipFolder, feature: FrameFeature) -> np.ndarray:
    """A row for each of the folder's frames that is tracked, mapped from disk."""
    measure_missing(folder, [feature])
    track = stored.read_track(folder)
    assert track
    if not (of_whole := path_of(folder.whole, feature, track.stamp)).exists():
        return np.load(path_of(folder, feature, track.stamp), mmap_mode="r")
    first = np.count_nonzero(track.tracked[: folder.frames.start])
    return np.load(of_whole, mmap_mode="r")[first : first + np.count_nonzero(track.tracked[folder.frames])]


def measure_missing(folder: ClipFolder, features: Sequence[FrameFeature], progress: Progress = quiet) -> None:
    if all(is_measured(folder, feature) for feature in features):
        return
    # Trials of one recording can be measured by several processes at once.
    with FileLock(folder.features / "lock"), ExitStack() as stack:
        missing = [feature for feature in features if not is_measured(folder, feature)]
        if not (missing and (track := stored.read_track(folder))):
            return
        frames = folder.frames.start + np.flatnonzero(track.tracked[folder.frames])
        writers = [stack.enter_context(writing(folder, one, track.stamp, len(frames))) for one in missing]
        facts = stored.read_facts(folder)
        sightings = _decoded_again(folder.whole, Points(track), frames, progress)
        for batch in measured(sightings, missing, (facts.width, facts.height)):
            for write, rows in zip(writers, batch.rows, strict=True):
                write(rows)


def _decoded_again(
    whole: ClipFolder, mesh: Points, frames: np.ndarray, progress: Progress
) -> Iterator[Sighting]:
    from annotation.media.frames import FrameReader

    poses = read_poses(whole)
    with FrameReader(whole) as reader:
        for done, frame in enumerate(frames.tolist()):
            progress(done / len(frames), "Measuring the face")
            if poses is None or np.isnan(mesh[frame, 0, 0]):
                yield Sighting(frame, np.zeros(0), None)
            else:
                yield Sighting(frame, reader.picture(frame), mesh[frame].copy(), poses[frame])


@contextmanager
def writing(
    folder: ClipFolder, feature: FrameFeature, stamp: str, count: int
) -> Iterator[Callable[[np.ndarray], object]]:
    """Yield a function that takes the next rows. A mapped table would fill the memory."""
    with atomic_write(path_of(folder, feature, stamp)) as partial, partial.open("wb") as file:
        header = {"descr": feature.dtype, "fortran_order": False, "shape": (count, *feature.shape)}
        np.lib.format.write_array_header_1_0(file, header)
        yield lambda rows: file.write(rows.tobytes())
