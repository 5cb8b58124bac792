"""JPEGs of exact frames, for the paused picture and for sheets of crops."""

import functools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from annotation.media import cache, stored
from annotation.media.cropping import crop, poses_for_crops
from annotation.media.crops import WHOLE_FRAME
from annotation.media.decoding import Decoder, Index, check_frame
from annotation.media.folder import ClipFolder
from annotation.media.frames import Developer, to_jpeg
from annotation.media.proxy import MAX_SIDE

CROP_WIDTH = 320
# The original gives the better picture, so it is used while reaching any frame of it decodes no more.
_PIXELS_DECODED_FOR_A_JUMP = 25_000_000
_MAX_IDLE = 8


class _Source(NamedTuple):
    key: tuple[ClipFolder, bool]
    decoder: Decoder
    display: stored.Display


_idle: list[_Source] = []
_idle_lock = threading.Lock()


def stills(
    folder: ClipFolder,
    first: int,
    count: int,
    cache_bytes: int,
    view: str = WHOLE_FRAME,
    width: int | None = None,
) -> list[bytes]:
    """JPEGs of `count` frames from `first`, or fewer at the clip's end."""
    facts = stored.read_facts(folder)
    check_frame(first, facts.frame_count)
    if folder.excerpt:
        count = min(count, facts.frame_count - first)
        return stills(folder.whole, folder.frames.start + first, count, cache_bytes, view, width)
    size = facts.size_within(MAX_SIDE)
    if view == WHOLE_FRAME:
        width = min(width or size[0], size[0])
        size, kind = (width, max(1, round(size[1] * width / size[0]))), f"{view}-{width}"
    else:
        width = min(width or CROP_WIDTH, MAX_SIDE)
        kind = f"{view}-{width}-{folder.appearance}{stored.tracking_version(folder)}"
    paths = {n: folder.cache / kind / f"{n}.jpg" for n in range(first, min(first + count, facts.frame_count))}
    found = {number: cache.fetch(path) or b"" for number, path in paths.items()}
    if missing := [number for number, jpeg in found.items() if not jpeg]:
        poses = None if view == WHOLE_FRAME else poses_for_crops(folder)
        shrink = size[0] / facts.width
        for number, picture in _pictures(folder, facts, missing, size):
            shown = (
                picture if poses is None else crop(picture, poses[number] * [*[shrink] * 3, 1], view, width)
            )
            found[number] = to_jpeg(shown)
            cache.keep(paths[number], found[number], folder.cache.parent, cache_bytes)
    return list(found.values())


def _pictures(
    folder: ClipFolder, facts: stored.Facts, numbers: list[int], size: tuple[int, int]
) -> Iterator[tuple[int, np.ndarray]]:
    with _borrowed(folder, facts, numbers[0]) as source:
        develop = Developer(size, source.display)
        for number in numbers:
            yield number, develop(source.decoder.frame(number))


@contextmanager
def _borrowed(folder: ClipFolder, facts: stored.Facts, first: int) -> Iterator[_Source]:
    """Decoders are kept where they stopped, since the next request is often for the next frames."""
    _start_closing_erased()
    key = folder, stored.has_proxy(folder)
    with _idle_lock:
        mine = [source for source in _idle if source.key == key]
        source = next((s for s in mine if s.decoder.next_frame == first), mine[0] if mine else None)
        if source:
            _idle.remove(source)
    source = source or _open(key, facts)
    try:
        yield source
    finally:
        with _idle_lock:
            _idle.append(source)
            if len(_idle) > _MAX_IDLE:
                _idle.pop(0).decoder.close()


def _open(key: tuple[ClipFolder, bool], facts: stored.Facts) -> _Source:
    folder, has_proxy = key
    index = Index.load(folder.root / stored.INDEX)
    longest_run = np.diff(index.entries[:, 0], prepend=0, append=facts.frame_count).max()
    if has_proxy and longest_run * facts.width * facts.height > _PIXELS_DECODED_FOR_A_JUMP:
        proxy_index = Index.load(folder.root / stored.PROXY_INDEX)
        return _Source(
            key, Decoder(folder.root / stored.PROXY, proxy_index, threads="SLICE"), stored.Display()
        )
    return _Source(key, Decoder(folder.original, index), facts.display)


@functools.cache
def _start_closing_erased() -> None:
    threading.Thread(target=_close_erased, daemon=True).start()


def _close_erased() -> None:
    """A worker erases, and cannot reach into this process. Windows keeps a file for as long as it is open."""
    while True:
        time.sleep(0.25)
        with _idle_lock:
            for source in [source for source in _idle if not stored.exists(source.key[0])]:
                _idle.remove(source)
                source.decoder.close()
