"""Lines over a numeric axis. Series differ by dash as well as by colour."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from annotation.core.plots.drawing import COLOURS, WIDTH, Drawing, Mark, Scale, room_for

DASHES = ("none", "7 3", "2 3", "9 3 2 3", "4 4")
LEFT, TOP, BOTTOM, LEGEND_ROW = 56, 14, 214, 18
MAX_DOTS = 30


class Series(NamedTuple):
    """A `None` among `ys` leaves a gap. `errors` give the line a band, and `hrefs` link its dots."""

    label: str
    xs: Sequence[float]
    ys: Sequence[float | None]
    errors: Sequence[float] = ()
    hrefs: Sequence[str] = ()


def lines(
    series: Sequence[Series],
    *,
    title: str,
    x_axis: str,
    y_axis: str,
    x_ticks: Mapping[float, str] | None = None,
    limits: tuple[float, float] = (0, 1),
    mark: Mark | None = None,
    x_limits: Sequence[float] = (),
) -> Drawing:
    """The vertical axis covers `limits` and every value. Several series get a legend."""
    xs = [*x_limits, *(value for one in series for value in one.xs)]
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
        _draw_links(drawing, one, x, y, pen["stroke"])
    return drawing


def _draw_axes(
    drawing: Drawing, x: Scale, y: Scale, ticks: Mapping[float, str], x_axis: str, y_axis: str
) -> None:
    draw_y_axis(drawing, y, x.end + 12, y_axis)
    for tick, text in ticks.items():
        drawing.line(x(tick), BOTTOM, x(tick), BOTTOM + 4, stroke_opacity=0.4)
        drawing.text(x(tick), BOTTOM + 14, text)
    drawing.text((x.start + x.end) / 2, BOTTOM + 34, x_axis)


def draw_y_axis(drawing: Drawing, y: Scale, right: float, words: str) -> None:
    for tick, text in y.ticks().items():
        drawing.rule(LEFT, y(tick), right, y(tick))
        drawing.text(LEFT - 6, y(tick), text, "end")
    drawing.text(-(TOP + BOTTOM) / 2, 10, words, transform="rotate(-90)")


def _draw_band(drawing: Drawing, series: Series, x: Scale, y: Scale, colour: str) -> None:
    places = zip(series.xs, series.ys, series.errors, strict=False)
    for _, run in groupby(places, lambda place: place[1] is None):
        known = [(across, up, error) for across, up, error in run if up is not None]
        edge = [(a, up + error) for a, up, error in known] + [(a, up - error) for a, up, error in known[::-1]]
        if corners := " ".join(f"{x(across):.1f},{y(up):.1f}" for across, up in edge):
            drawing.add("polygon", points=corners, fill=colour, fill_opacity=0.14, pointer_events="none")


def _draw_links(drawing: Drawing, series: Series, x: Scale, y: Scale, colour: str) -> None:
    """The unseen rim makes a small dot easy to click."""
    for across, up, href in zip(series.xs, series.ys, series.hrefs, strict=False):
        if up is not None:
            drawing.item(f"{series.label} at {across:g}: {up:.3g}", href)
            drawing.add(
                "circle", cx=x(across), cy=y(up), r=2.5, fill=colour, stroke="transparent", stroke_width=8
            )


def _draw_series(drawing: Drawing, series: Series, x: Scale, y: Scale, pen: dict[str, str]) -> None:
    drawing.item(series.label)
    _draw_band(drawing, series, x, y, pen["stroke"])
    steps, move = [], "M"
    for across, up in zip(series.xs, series.ys, strict=True):
        if up is not None:
            steps.append(f"{move}{x(across):.1f} {y(up):.1f}")
            if len(series.xs) <= MAX_DOTS and not series.hrefs:
                drawing.add("circle", cx=x(across), cy=y(up), r=3, fill=pen["stroke"])
        move = "M" if up is None else "L"
    drawing.add("path", d="".join(steps), fill="none", stroke_width=2, stroke_linejoin="round", **pen)
