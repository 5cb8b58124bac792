"""Horizontal bars, with intervals and a reference line."""

from collections.abc import Sequence
from typing import NamedTuple

from annotation.core.plots.drawing import COLOURS, WIDTH, Drawing, Mark, Scale, room_for

ROW, TOP, BOTTOM = 24, 22, 42


class Bar(NamedTuple):
    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    href: str = ""


def bars(
    items: Sequence[Bar],
    *,
    title: str,
    axis: str,
    limits: tuple[float, float] = (0, 1),
    mark: Mark | None = None,
    number: str = ".2f",
) -> Drawing:
    """The axis covers `limits` and every value. `number` is the format of the values."""
    values = [v for bar in items for v in (bar.value, bar.low, bar.high) if v is not None]
    left, bottom = room_for(bar.label for bar in items), TOP + ROW * len(items)
    right = WIDTH - room_for(format(value, number) for value in [*values, 0]) - 8
    x = Scale(min([limits[0], *values]), max([limits[1], *values]), left, right)
    drawing = Drawing(title, WIDTH, bottom + BOTTOM)
    for tick, text in x.ticks().items():
        drawing.rule(x(tick), TOP, x(tick), bottom)
        drawing.text(x(tick), bottom + 12, text)
    drawing.text((left + right) / 2, bottom + 32, axis)
    if mark:
        drawing.dashed(x(mark.value), TOP - 4, x(mark.value), bottom)
        drawing.text(x(mark.value), TOP - 13, mark.label)
    for row, bar in enumerate(items):
        _draw_bar(drawing, bar, x, TOP + ROW * (row + 0.5), number)
    return drawing


def _draw_bar(drawing: Drawing, bar: Bar, x: Scale, y: float, number: str) -> None:
    shown = "undefined" if bar.value is None else format(bar.value, number)
    drawing.item(f"{bar.label}: {shown}", bar.href)
    drawing.text(x.start - 8, y, bar.label, "end")
    zero = x(max(0, x.low))
    if bar.value is None:
        drawing.text(zero + 6, y, shown, "start", font_style="italic")
        return
    start, end = sorted((zero, x(bar.value)))
    drawing.add(
        "rect", x=start, y=y - 7, width=end - start, height=14, rx=2, fill=COLOURS[0], fill_opacity=0.75
    )
    drawing.text(WIDTH - 2, y, shown, "end")
    if bar.low is not None and bar.high is not None:
        drawing.line(x(bar.low), y, x(bar.high), y)
        for end in (x(bar.low), x(bar.high)):
            drawing.line(end, y - 4, end, y + 4)
