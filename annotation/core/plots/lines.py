"""Lines over a numeric axis. Series differ by dash as well as by colour."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from annotation.core.plots.drawing import COLOURS, WIDTH, Drawing, Mark, Scale, room_for

DASHES = ("none", "7 3", "2 3", "9 3 2 3", "4 4")
LEFT, TOP, BOTTOM, LEGEND_ROW = 56, 14, 214, 18
MAX_DOTS = 30


class Series(NamedTuple):
    """A `None` among `ys` leaves a gap."""

    label: str
    xs: Sequence[float]
    ys: Sequence[float | None]


def lines(
    series: Sequence[Series],
    *,
    title: str,
    x_axis: str,
    y_axis: str,
    x_ticks: Mapping[float, str] | None = None,
    limits: tuple[float, float] = (0, 1),
    mark: Mark | None = None,
) -> Drawing:
    """The vertical axis covers `limits` and every value. Several series get a legend."""
    xs = [value for one in series for value in one.xs]
    ys = [value for one in series for value in one.ys if value is not None]
    legend = room_for(one.label for one in series) + 36 if len(series) > 1 else 0
    x = Scale(min(xs, default=0), max(xs, default=1), LEFT + 12, WIDTH - (32 + legend if legend else 42))
    y = Scale(min([limits[0], *ys]), max([limits[1], *ys]), BOTTOM, TOP)
    drawing = Drawing(title, WIDTH, max(BOTTOM + 44, TOP + LEGEND_ROW * len(series)))
    _draw_axes(drawing, x, y, x_ticks or x.ticks(), x_axis, y_axis)
    if mark:
        drawing.dashed(LEFT, y(mark.value), x.end + 12, y(mark.value))
        drawing.text(x.end + 12, y(mark.value) + 10, mark.label, "end")
    for number, one in enumerate(series):
        pen = {"stroke": COLOURS[number % len(COLOURS)], "stroke_dasharray": DASHES[number % len(DASHES)]}
        _draw_series(drawing, one, x, y, pen)
        if legend:
            left, row = WIDTH - legend, TOP + LEGEND_ROW * number
            drawing.add("path", d=f"M{left:g} {row}h28", stroke_width=2, **pen)
            drawing.text(left + 34, row, one.label, "start")
    return drawing


def _draw_axes(
    drawing: Drawing, x: Scale, y: Scale, ticks: Mapping[float, str], x_axis: str, y_axis: str
) -> None:
    for tick, text in y.ticks().items():
        drawing.rule(LEFT, y(tick), x.end + 12, y(tick))
        drawing.text(LEFT - 6, y(tick), text, "end")
    for tick, text in ticks.items():
        drawing.line(x(tick), BOTTOM, x(tick), BOTTOM + 4, stroke_opacity=0.4)
        drawing.text(x(tick), BOTTOM + 14, text)
    drawing.text((x.start + x.end) / 2, BOTTOM + 34, x_axis)
    drawing.text(-(TOP + BOTTOM) / 2, 10, y_axis, transform="rotate(-90)")


def _draw_series(drawing: Drawing, series: Series, x: Scale, y: Scale, pen: dict[str, str]) -> None:
    drawing.item(series.label)
    steps, move = [], "M"
    for across, up in zip(series.xs, series.ys, strict=True):
        if up is not None:
            steps.append(f"{move}{x(across):.1f} {y(up):.1f}")
            if len(series.xs) <= MAX_DOTS:
                drawing.add("circle", cx=x(across), cy=y(up), r=3, fill=pen["stroke"])
        move = "M" if up is None else "L"
    drawing.add("path", d="".join(steps), fill="none", stroke_width=2, stroke_linejoin="round", **pen)
