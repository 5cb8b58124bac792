"""A learned network, a row a node: its value a frame earlier, its value now, and its measurement."""

import math
import re
from typing import NamedTuple

from annotation.core.plots.drawing import COLOURS, Drawing, room_for
from models_app.ml.base import Graph, Link

ROW, TOP, HEIGHT = 44, 52, 26
# Between the two frames, and how far a link within a frame bows out for each row that it spans.
GAP, BOW, MAX_BOW = 170, 20, 150
MEASURED_WIDTH = 84
WITHIN, ACROSS, EXPERT = "currentColor", COLOURS[0], COLOURS[1]
FILLS = {"phoneme": COLOURS[2], "au": COLOURS[0], "measurement": COLOURS[-1]}

Point = tuple[float, float]


class _Layout(NamedTuple):
    """`now` and `measured` are the left edges of those columns; the earlier frame's is at 1."""

    rows: dict[str, int]
    width: float
    now: float
    measured: float


def network(graph: Graph) -> Drawing:
    hidden = sorted((name for name, kind in graph.nodes.items() if kind != "measurement"), key=_place)
    rows = {name: TOP + ROW * row for row, name in enumerate(hidden)}
    dynamic = any(link.across_time for link in graph.links)
    width, bows = room_for(hidden) + 14, _bow(ROW * len(hidden))
    now = width + GAP if dynamic else bows
    layout = _Layout(rows, width, now, now + width + bows + 16)
    drawing = Drawing("The learned network", layout.measured + MEASURED_WIDTH + 2, TOP + ROW * len(rows) - 20)
    if dynamic:
        drawing.text(1 + width / 2, 16, "Frame before")
    drawing.text(now + width / 2, 16, "This frame" if dynamic else "Hidden")
    drawing.text(layout.measured + MEASURED_WIDTH / 2, 16, "Evidence")
    for link in graph.links:
        if link.target in rows:
            _draw_link(drawing, link, layout)
        else:
            _draw_measurement(drawing, link, layout, graph.nodes[link.source])
    for name, y in rows.items():
        drawing.item(name)
        for left in (1, now) if dynamic else (now,):
            _draw_node(drawing, name, left, y, width, graph.nodes[name])
    return drawing


def _place(name: str) -> list[int]:
    """The phoneme, which has no number, comes first."""
    return [int(number) for number in re.findall(r"\d+", name)]


def _bow(span: float) -> float:
    return min(16 + BOW * abs(span) / ROW, MAX_BOW)


def _draw_node(drawing: Drawing, name: str, left: float, y: float, width: float, kind: str) -> None:
    colour = FILLS[kind]
    shape = {"x": left, "y": y - HEIGHT / 2, "width": width, "height": HEIGHT}
    corner = 3 if kind == "measurement" else HEIGHT / 2
    drawing.add("rect", **shape, rx=corner, fill=colour, fill_opacity=0.18, stroke=colour)
    drawing.text(left + width / 2, y, name)


def _draw_link(drawing: Drawing, link: Link, layout: _Layout) -> None:
    source, target = layout.rows[link.source], layout.rows[link.target]
    when = " a frame before" * link.across_time + " (expert link)" * link.expert
    drawing.item(f"{link.target} depends on {link.source}{when}")
    if link.across_time:
        # Links that meet at one node fan out, so that each keeps an arrowhead of its own.
        start, end = (
            (1 + layout.width, source),
            (layout.now - 1, target + 10 * math.tanh((source - target) / 150)),
        )
        _draw_arrow(drawing, start, start, end, EXPERT if link.expert else ACROSS, link.expert)
        return
    # Links down the page bow to the right and those up it to the left, so a cycle shows as a loop.
    side = 1 if target > source else -1
    edge = layout.now + layout.width * (side > 0)
    control = edge + side * 1.6 * _bow(target - source), (source + target) / 2
    _draw_arrow(drawing, (edge, source + 5 * side), control, (edge, target - 5 * side), WITHIN)


def _draw_measurement(drawing: Drawing, link: Link, layout: _Layout, kind: str) -> None:
    y = layout.rows[link.source]
    drawing.item(link.target)
    start = layout.now + layout.width, y
    _draw_arrow(drawing, start, start, (layout.measured - 1, y), FILLS["measurement"])
    name = "as heard" if kind == "phoneme" else "as seen"
    _draw_node(drawing, name, layout.measured, y, MEASURED_WIDTH, "measurement")


def _draw_arrow(
    drawing: Drawing, start: Point, control: Point, end: Point, colour: str, dashed: bool = False
) -> None:
    curve = "M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}".format(*start, *control, *end)
    dashes = "5 3" if dashed else "none"
    drawing.add("path", d=curve, fill="none", stroke=colour, stroke_width=1.2, stroke_dasharray=dashes)
    angle = math.degrees(math.atan2(end[1] - control[1], end[0] - control[0]))
    place = f"translate({end[0]:.1f} {end[1]:.1f}) rotate({angle:.0f})"
    drawing.add("path", d="M0 0l-8 -3v6z", fill=colour, transform=place)
