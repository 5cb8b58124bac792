"""JPEGs of exact frames, for the paused picture and for sheets of crops."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np

from annotation.media import cache, decoders, pieces, stored
from annotation.media.cropping import crop, poses_for_crops
from annotation.media.crops import WHOLE_FRAME
from annotation.media.decoding import Index, check_frame
from annotation.media.folder import ClipFolder
from annotation.media.frames import Developer, to_jpeg
from annotation.media.pieces import MAX_SIDE
from annotation.media.urgency import give_way, urgently

CROP_WIDTH = 320
# The original gives the better picture, so it is used while reaching any frame of it decodes no more.
_PIXELS_DECODED_FOR_A_JUMP = 25_000_000


def stills(
    folder: ClipFolder,
    first: int,
    count: int,
    cache_bytes: int,
    view: str = WHOLE_FRAME,
    width: int | None = None,
) -> list[bytes]:
    """JPEGs of `count` frames from `first`, or fewer at the clip's end."""
    check_frame(first, frame_count := stored.read_facts(folder).frame_count)
    return stills_of(folder, list(range(first, min(first + count, frame_count))), cache_bytes, view, width)


def stills_of(
    folder: ClipFolder,
    numbers: list[int],
    cache_bytes: int,
    view: str = WHOLE_FRAME,
    width: int | None = None,
) -> list[bytes]:
    facts, shift = stored.read_facts(folder), folder.frames.start
    size = facts.size_within(MAX_SIDE)
    if view == WHOLE_FRAME:
        width = min(width or size[0], size[0])
        size, kind = (width, max(1, round(size[1] * width / size[0]))), f"{view}-{width}"
    else:
        width = min(width or CROP_WIDTH, MAX_SIDE)
        kind = f"{view}-{width}-{folder.appearance}{stored.tracking_version(folder)}"
    paths = {number: folder.cache / kind / f"{shift + number}.jpg" for number in numbers}
    found = {number: cache.fetch(path) or b"" for number, path in paths.items()}
    if missing := sorted(number for number, jpeg in found.items() if not jpeg):
        poses = None if view == WHOLE_FRAME else poses_for_crops(folder.whole)
        shrink = [*[size[0] / facts.width] * 3, 1]
        with urgently(folder.cache.parent) if len(numbers) == 1 else nullcontext():
            for number, picture in zip(missing, _pictures(folder, missing, size, cache_bytes), strict=True):
                shown = (
                    picture if poses is None else crop(picture, poses[shift + number] * shrink, view, width)
                )
                found[number] = to_jpeg(shown)
                cache.keep(folder, paths[number], found[number], cache_bytes)
                if len(numbers) > 1:
                    give_way()
    return [found[number] for number in numbers]


def needs_pieces(folder: ClipFolder) -> bool:
    """Whether the original's key frames are too far apart for jumping about in it."""
    facts = stored.read_facts(folder)
    return _longest_run(folder.root) * facts.width * facts.height > _PIXELS_DECODED_FOR_A_JUMP


@lru_cache(maxsize=256)
def _longest_run(root: Path) -> int:
    index = Index.load(root / stored.INDEX)
    return int(np.diff(index.entries[:, 0], prepend=0, append=len(index.places)).max())


def _pictures(
    folder: ClipFolder, numbers: list[int], size: tuple[int, int], cache_bytes: int
) -> Iterator[np.ndarray]:
    from_piece = Developer(size, stored.Display())
    from_original = Developer(size, stored.read_facts(folder).display)
    for piece, group in groupby(numbers, lambda number: number // pieces.FRAMES):
        own = list(group)
        if content := _piece_to_cut(folder, piece, own, cache_bytes):
            yield from map(from_piece, pieces.frames_in(content, [n % pieces.FRAMES for n in own]))
            continue
        with decoders.borrowed(folder, folder.frames.start + own[0]) as decoder:
            yield from (from_original(decoder.frame(folder.frames.start + number)) for number in own)


def _piece_to_cut(folder: ClipFolder, piece: int, numbers: list[int], cache_bytes: int) -> bytes | None:
    """A coder who steps back would pay the way from the key frame for each run, so the piece is made then."""
    if not needs_pieces(folder):
        return None
    if (content := cache.fetch(pieces.path_of(folder, piece), held=True)) or len(numbers) == 1:
        return content
    is_near = decoders.distance_to(folder, folder.frames.start + numbers[0]) < pieces.FRAMES
    return None if is_near else pieces.piece(folder, piece, cache_bytes)
