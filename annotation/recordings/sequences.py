"""Pictures that are numbered as the frames of one recording."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import gcd
from pathlib import PurePath
from typing import TypeVar

from annotation.domain.errors import UserError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp", ".jp2")
MIN_PICTURES = 3
_MAX_CAMERAS = 4
_NUMBER = re.compile("([0-9]+)")
P = TypeVar("P", bound=PurePath)


def is_picture(path: PurePath) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def sequences_in(pictures: Iterable[P]) -> dict[tuple[P, str], list[P]]:
    """By their folder and the rest of their name."""
    alike = defaultdict(list)
    for path in pictures:
        alike[path.parent, *_NUMBER.split(path.stem)[::2]].append(path)
    found: dict[tuple[P, str], list[P]] = defaultdict(list)
    for paths in alike.values():
        for rest, series in _by_counter(paths).items():
            found[paths[0].parent, rest] += series
    return {key: paths for key, paths in found.items() if len(paths) >= MIN_PICTURES}


def _by_counter(paths: list[P]) -> dict[str, list[P]]:
    """The last number in a name counts the frames, unless it hardly changes, as in 0001_cam2.png."""
    names = [_NUMBER.split(path.stem) for path in paths]
    best: dict[str, list[P]] = {}
    for at in range(len(names[0]) - 2, 0, -2):
        series = defaultdict(list)
        for path, name in zip(paths, names, strict=True):
            series["".join(name[:at] + name[at + 1 :]).strip("-_ .()")].append(path)
        best = series if not best or len(series) < len(best) else best
        if len(paths) > _MAX_CAMERAS * len(best):
            break
    return best


def _numbers(pictures: Sequence[P]) -> dict[P, int]:
    """From the last number in their names that differs."""
    columns = list(zip(*(_NUMBER.findall(path.stem) for path in pictures), strict=False))
    if not columns:
        raise UserError("Each picture needs a number in its name.")
    counter = next((column for column in reversed(columns) if len(set(column)) > 1), columns[-1])
    return dict(zip(pictures, map(int, counter), strict=True))


def as_frames(pictures: Sequence[P]) -> tuple[list[P], list[str]]:
    """One picture for each frame, and what the user should know.

    Labels count by the pictures' numbers, so where one is missing, the one before it stands in.
    """
    number = _numbers(pictures)
    ordered = sorted(pictures, key=number.__getitem__)
    steps = [number[after] - number[before] for before, after in pairwise(ordered)]
    if 0 in steps:
        one, other = ordered[steps.index(0) :][:2]
        raise UserError(f"{one.name} and {other.name} have the same number. Move one of them away.")
    step = gcd(*steps) or 1
    missing = sum(steps) // step - len(steps)
    notes = [f"Frame 0 is {ordered[0].name}" + (f", and the numbers rise by {step}." if step > 1 else ".")]
    if missing:
        first = next(number[path] + step for path, gap in zip(ordered, steps, strict=False) if gap > step)
        gaps = f"Pictures are missing from the numbering: {missing:,}, of which the first is number {first}."
        if missing > len(ordered):
            raise UserError(f"{gaps} That is too many for one recording.")
        notes.append(f"{gaps} The picture before each gap is held, so that later frames keep their numbers.")
    return [
        path for path, gap in zip(ordered, [*steps, step], strict=True) for _ in range(gap // step)
    ], notes
