"""A drawn face, plain enough to be quick and lifelike enough for the real tracker to follow its lips."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from annotation.demo.synthetic.script import Take
from annotation.demo.synthetic.sitting import Sitting

SIZE = (480, 360)
_MIDDLE, _EYE_LINE, _MOUTH_LINE = 240, 150, 238
_FINE = 4  # bits after the point in drawing coordinates, so that small movements show

Colour = tuple[float, ...]


class Looks(NamedTuple):
    skin: Colour
    hair: Colour
    backdrop: Colour
    half_width: int


_LOOKS = (
    Looks((232, 190, 165), (70, 45, 30), (120, 150, 180), 84),
    Looks((176, 124, 92), (25, 20, 20), (190, 200, 185), 88),
    Looks((240, 204, 180), (170, 120, 60), (95, 125, 120), 80),
    Looks((140, 96, 72), (30, 24, 22), (205, 190, 165), 85),
    Looks((214, 170, 128), (110, 105, 105), (135, 120, 160), 87),
)


class Mouth(NamedTuple):
    """In pixels."""

    half_width: float
    gap: float
    lip: float
    jaw: float


_AT_REST = Mouth(33, 0, 9, 0)
_MOVED_BY = {
    "18": Mouth(-13, -1, 2, 0),
    "20": Mouth(10, 1, -2, 0),
    "22": Mouth(-7, 4, 5, 0),
    "24": Mouth(1, 0, -5.5, 0),
    "25": Mouth(0, 8, 0, 2),
    "26": Mouth(-1, 10, 0, 9),
    "27": Mouth(-2, 22, -1, 19),
}


def _mouths(take: Take) -> list[Mouth]:
    active = np.column_stack([take.labels.frames(au) for au in _MOVED_BY])
    shapes = np.array(_AT_REST) + _eased(active) @ np.array(list(_MOVED_BY.values()))
    return [Mouth(*shape) for shape in shapes]


def _eased(active: np.ndarray) -> np.ndarray:
    padded = np.pad(active, ((1, 1), (0, 0)), "edge")
    return 0.7 * active + 0.15 * (padded[:-2] + padded[2:])


class Wince(NamedTuple):
    """How strongly AUs 4, 6, 7, 9, 10 and 43 show, from 0 to 1."""

    brows: float = 0
    cheeks: float = 0
    lids: float = 0
    nose: float = 0
    lip: float = 0
    closed: float = 0


def draw_frames(take: Take) -> Iterator[np.ndarray]:
    looks = _LOOKS[take.subject % len(_LOOKS)]
    still = _head(looks)
    _draw_wince(still, looks, Wince())
    for seconds, mouth in zip(take.clock.middles, _mouths(take), strict=True):
        picture = still.copy()
        _draw_mouth(picture, looks, mouth)
        yield _filmed(picture, seconds, take.seed % 628 / 100)


def draw_sitting(sitting: Sitting) -> Iterator[np.ndarray]:
    looks = _LOOKS[sitting.subject % len(_LOOKS)]
    still = _head(looks)
    strengths = _eased(np.column_stack([sitting.strengths(au) for au in ("4", "6", "7", "9", "10", "43")]))
    for seconds, wince in zip(sitting.clock.middles, map(Wince._make, strengths), strict=True):
        picture = still.copy()
        _draw_wince(picture, looks, wince)
        _draw_mouth(picture, looks, _AT_REST._replace(gap=10 * wince.lip), raised=4 * wince.lip)
        yield _filmed(picture, seconds, sitting.subject)


def _filmed(picture: np.ndarray, seconds: float, phase: float) -> np.ndarray:
    sway = cv2.getRotationMatrix2D((_MIDDLE, 320), 2 * np.sin(1.7 * seconds + phase), 1)
    picture = cv2.warpAffine(picture, sway, SIZE, borderMode=cv2.BORDER_REPLICATE)
    picture[:24, :104] = 0
    cv2.putText(picture, "SYNTHETIC", (6, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255,) * 3, 1, cv2.LINE_AA)
    return picture


def _shade(colour: Colour, *by: float) -> Colour:
    return tuple((np.array(colour) * by).tolist())


def _oval(picture: np.ndarray, x: float, y: float, across: float, down: float, colour: Colour) -> None:
    centre, axes = ((round(a * 2**_FINE), round(b * 2**_FINE)) for a, b in ((_MIDDLE + x, y), (across, down)))
    cv2.ellipse(picture, centre, axes, 0, 0, 360, colour, -1, cv2.LINE_AA, _FINE)


def _band(picture: np.ndarray, xs: np.ndarray, top: np.ndarray, bottom: np.ndarray, colour: Colour) -> None:
    outline = np.column_stack([_MIDDLE + np.append(xs, xs[::-1]), np.append(top, bottom[::-1])])
    cv2.fillPoly(picture, [np.round(outline * 2**_FINE).astype(np.int32)], colour, cv2.LINE_AA, _FINE)


_ACROSS = np.linspace(-1, 1, 25)
_ARCH = 1 - _ACROSS**2


def _head(looks: Looks) -> np.ndarray:
    skin, wide = looks.skin, looks.half_width
    picture = np.full((*SIZE[::-1], 3), looks.backdrop, np.uint8)
    _oval(picture, 0, 400, 170, 85, _shade(looks.backdrop, 0.45))
    _oval(picture, 0, 285, 50, 62, _shade(skin, 0.74))
    _oval(picture, 0, 130, wide + 12, 100, looks.hair)
    for side in (-1, 1):
        _oval(picture, side * wide, 172, 11, 24, _shade(skin, 0.88))
    _oval(picture, 0, 176, wide, 112, skin)
    _oval(picture, 0, 66, wide - 22, 24, looks.hair)
    shadows = picture.copy()
    for side in (-1, 1):
        _oval(shadows, side * 37, _EYE_LINE - 3, 25, 14, _shade(skin, 0.8))
        _oval(shadows, side * 13, 186, 4, 22, _shade(skin, 0.8))
    _oval(shadows, 0, 206, 20, 7, _shade(skin, 0.68))
    picture[120:226, 172:308] = cv2.GaussianBlur(shadows, (0, 0), 3)[120:226, 172:308]
    _oval(picture, 0, 197, 10, 8, _shade(skin, 1.03))
    for side in (-1, 1):
        _oval(picture, side * 10, 206, 5, 2.5, _shade(skin, 0.35))
    return picture


def _draw_wince(picture: np.ndarray, looks: Looks, wince: Wince) -> None:
    for side in (-1, 1):
        _draw_eye(picture, looks, side * 37, wince)
        # A lowered brow is also drawn in, most at its inner end.
        xs, lowered = side * (37 - 6 * wince.brows) + 23 * _ACROSS, wince.brows * (7 - 5 * side * _ACROSS)
        _band(picture, xs, 128 - 8 * _ARCH + lowered, 131 - 5 * _ARCH + lowered, _shade(looks.hair, 0.8))
        if wince.brows:
            _oval(picture, side * 4, 131, 1, 9, _shade(looks.skin, 1 - 0.45 * wince.brows))
        if wince.cheeks:
            crease = _EYE_LINE + 13 + (7 - 4 * wince.cheeks) * _ARCH
            _band(
                picture,
                side * 39 + 19 * _ACROSS,
                crease,
                crease + 1,
                _shade(looks.skin, 1 - 0.4 * wince.cheeks),
            )
    for y in (158, 164, 170) if wince.nose else ():
        _oval(picture, 0, y, 9, 1, _shade(looks.skin, 1 - 0.45 * wince.nose))


def _draw_eye(picture: np.ndarray, looks: Looks, x: float, wince: Wince) -> None:
    upper = (7 - 2.5 * wince.lids) * (1 - wince.closed) - wince.closed
    lower = (6 - 3 * wince.lids - 1.5 * wince.cheeks) * (1 - wince.closed) + wince.closed
    _band(picture, x + 17 * _ACROSS, _EYE_LINE - upper * _ARCH, _EYE_LINE + lower * _ARCH, (240, 238, 232))
    opening, middle = (upper + lower) / 2, _EYE_LINE + (lower - upper) / 2
    _oval(picture, x, middle, 6.5, opening, (80, 60, 45))
    _oval(picture, x, middle, 3, min(3, opening), (10, 10, 10))
    _band(picture, x + 18 * _ACROSS, _EYE_LINE - (upper + 2) * _ARCH, _EYE_LINE - upper * _ARCH, (40, 28, 25))


def _draw_mouth(picture: np.ndarray, looks: Looks, mouth: Mouth, raised: float = 0) -> None:
    _oval(picture, 0, 254 + mouth.jaw / 2, 52, 34 + mouth.jaw / 2, looks.skin)
    xs, line, bulge = mouth.half_width * _ACROSS, _MOUTH_LINE + 0.35 * mouth.gap - 2 * raised, _ARCH**0.7
    top, bottom = line - 0.5 * mouth.gap * bulge, line + 0.5 * mouth.gap * bulge
    bow = 1 - 0.25 * np.exp(-((_ACROSS / 0.15) ** 2))
    _band(picture, xs, top - 0.8 * mouth.lip * bulge * bow, top, _shade(looks.skin, 0.76, 0.48, 0.55))
    _band(picture, xs, bottom, bottom + 1.15 * mouth.lip * bulge, _shade(looks.skin, 0.86, 0.56, 0.63))
    _band(picture, xs, top, bottom, (45, 15, 20))
    if mouth.gap > 4:
        teeth = np.minimum(top + 0.25 * mouth.gap, top.min() + 5).clip(top)
        _band(picture, xs[6:-6], top[6:-6] + 1, teeth[6:-6] + 0.5, (235, 230, 220))
