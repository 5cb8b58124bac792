"""Each group's mean, beside the points that it is the mean of."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotation.core.plots.drawing import COLOURS, LETTER_WIDTH, WIDTH, Drawing, Scale
from annotation.core.plots.lines import BOTTOM, LEFT, TOP, draw_y_axis

MAX_JOINED = 40
MAX_SPREAD = 36
# Its multiples fall evenly between 0 and 1, so points spread without chance.
_GOLDEN = 0.618034


class Point(NamedTuple):
    label: str
    value: float
    href: str = ""


class Cloud(NamedTuple):
    """The whiskers reach `error` above and below the mean."""

    label: str
    points: Sequence[Point]
    mean: float | None
    error: float | None = None
    href: str = ""


def points(clouds: Sequence[Cloud], *, title: str, y_axis: str) -> Drawing:
    """Points with the same label are joined, where they are few enough to follow."""
    values = [point.value for cloud in clouds for point in cloud.points]
    y = Scale(min([0, *values]), max([0, *values]) * 1.05 or 1, BOTTOM, TOP)
    slot = (WIDTH - LEFT - 12) / max(len(clouds), 1)
    longest = LETTER_WIDTH * max((len(cloud.label[:30]) for cloud in clouds), default=0)
    drawing = Drawing(title, WIDTH, BOTTOM + (44 if longest < slot else max(44, longest * 0.7 + 24)))
    draw_y_axis(drawing, y, WIDTH - 12, y_axis)
    spread = min(slot * 0.35, MAX_SPREAD)
    labels = dict.fromkeys(point.label for cloud in clouds for point in cloud.points)
    shifts = {label: spread * (n * _GOLDEN % 1 - 1) for n, label in enumerate(labels)}
    middles = [LEFT + slot * (n + 0.5) for n in range(len(clouds))]
    paths = defaultdict(list)
    for cloud, middle in zip(clouds, middles, strict=True):
        for point in cloud.points:
            paths[point.label].append(f"{middle + shifts[point.label]:.1f} {y(point.value):.1f}")
    if len(paths) <= MAX_JOINED:
        joined = "".join("M" + "L".join(path) for path in paths.values())
        drawing.add("path", d=joined, fill="none", stroke="currentColor", stroke_opacity=0.12)
    for number, (cloud, middle) in enumerate(zip(clouds, middles, strict=True)):
        colour = COLOURS[number % len(COLOURS)]
        for point in cloud.points:
            drawing.item(f"{point.label}, {cloud.label}: {point.value:.3g}", point.href)
            across = middle + shifts[point.label]
            drawing.add("circle", cx=across, cy=y(point.value), r=3.5, fill=colour, fill_opacity=0.6)
        _draw_mean(drawing, cloud, middle + spread / 2, spread / 3, y)
        if longest < slot:
            drawing.text(middle, BOTTOM + 14, cloud.label[:30])
            drawing.text(middle, BOTTOM + 30, f"n = {len(cloud.points)}", font_size=11)
        else:
            drawing.text(
                0, 0, cloud.label[:30], "end", transform=f"translate({middle:g} {BOTTOM + 10}) rotate(-40)"
            )
    return drawing


def _draw_mean(drawing: Drawing, cloud: Cloud, x: float, reach: float, y: Scale) -> None:
    if cloud.mean is None:
        drawing.item(f"{cloud.label}: no scores")
        return
    drawing.item(f"{cloud.label}: mean {cloud.mean:.3g}", cloud.href)
    drawing.line(x - reach, y(cloud.mean), x + reach, y(cloud.mean), stroke_width=3)
    if cloud.error:
        drawing.line(x, y(cloud.mean - cloud.error), x, y(cloud.mean + cloud.error), stroke_width=1.5)
