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
_NUMBERED = re.compile(r"(.*?)([0-9]{1,15})([^0-9]*)", re.DOTALL)
P = TypeVar("P", bound=PurePath)


def is_picture(path: PurePath) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def sequences_in(pictures: Iterable[P]) -> dict[tuple[P, str], list[P]]:
    """By their folder and the rest of their name, each in the order of its numbers."""
    found = defaultdict(list)
    for path in pictures:
        if name := _NUMBERED.fullmatch(path.stem):
            found[path.parent, (name[1] + name[3]).strip("-_ .()")].append(path)
    return {key: sorted(paths, key=_number) for key, paths in found.items() if len(paths) >= MIN_PICTURES}


def _number(path: PurePath) -> int:
    if not (name := _NUMBERED.fullmatch(path.stem)):
        raise UserError(f"{path.name} has no number in its name.")
    return int(name[2])


def as_frames(pictures: Sequence[P]) -> tuple[list[P], list[str]]:
    """One picture for each frame, and what the user should know.

    Labels count by the pictures' numbers, so where one is missing, the one before it stands in.
    """
    ordered = sorted(pictures, key=_number)
    steps = [_number(after) - _number(before) for before, after in pairwise(ordered)]
    if 0 in steps:
        one, other = ordered[steps.index(0) :][:2]
        raise UserError(f"{one.name} and {other.name} have the same number. Move one of them away.")
    step = gcd(*steps) or 1
    missing = sum(steps) // step - len(steps)
    notes = [f"Frame 0 is {ordered[0].name}" + (f", and the numbers rise by {step}." if step > 1 else ".")]
    if missing:
        first = next(_number(path) + step for path, gap in zip(ordered, steps, strict=False) if gap > step)
        gaps = f"Pictures are missing from the numbering: {missing:,}, of which the first is number {first}."
        if missing > len(ordered):
            raise UserError(f"{gaps} That is too many for one recording.")
        notes.append(f"{gaps} The picture before each gap is held, so that later frames keep their numbers.")
    return [
        path for path, gap in zip(ordered, [*steps, step], strict=True) for _ in range(gap // step)
    ], notes
