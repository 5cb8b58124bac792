"""What an import will take in time and disk. docs/benchmarks.md says how the figures were measured."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.template.defaultfilters import filesizeformat

from annotation.domain.errors import UserError

_CPU_SECONDS_A_FRAME, _CPU_SECONDS_A_PIXEL = 0.003, 0.9e-8
_BYTES_A_FRAME = 2400
_USUAL_PIXELS, _USUAL_BYTES_A_FRAME = 1280 * 720, 5e6 / 8 / 30


class Extent(NamedTuple):
    size: int
    frames: float
    pixels: int


def guessed(size: int, frames: int = 0) -> Extent:
    """For files that have not been opened: as if they were 720p at 30 frames and 5 Mbit a second."""
    return Extent(size, frames or size / _USUAL_BYTES_A_FRAME, _USUAL_PIXELS)


def measured(files: list[Path], are_pictures: bool) -> Extent:
    """From the first file's header."""
    from annotation.media.container import frames_and_pixels

    size = sum(path.stat().st_size for path in files)
    try:
        frames, pixels = frames_and_pixels(files[0])
    except UserError:
        return guessed(size, len(files) * are_pictures)
    return Extent(size, len(files) if are_pictures else frames * size / files[0].stat().st_size, pixels)


def in_words(extents: Collection[Extent]) -> str:
    disk = sum(size + frames * _BYTES_A_FRAME for size, frames, _ in extents)
    work = sum(
        frames * (_CPU_SECONDS_A_FRAME + pixels * _CPU_SECONDS_A_PIXEL) for _, frames, pixels in extents
    )
    minutes, free = work / settings.JOB_PROCESSES / 60, shutil.disk_usage(settings.HOME).free
    time = (
        "a minute or two"
        if minutes < 2
        else f"{minutes:.0f} minutes"
        if minutes < 90
        else f"{minutes / 60:.1f} hours"
    )
    room = f"only {filesizeformat(free)} is" if disk > free else f"{filesizeformat(free)} is"
    return f"It will take roughly {time} and {filesizeformat(disk)} of disk, where {room} free.".replace(
        "\xa0", " "
    )
