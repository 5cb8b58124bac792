"""Small ROC plots, one an AU, that share a legend."""

from collections.abc import Sequence
from typing import NamedTuple

from annotation.core.plots.drawing import COLOURS, Drawing, Scale, room_for
from annotation.core.plots.lines import DASHES
from models_app.ml.metrics import Scores

LEFT, TOP, SIDE = 42, 8, 150
TICKS = {0: "0", 0.5: "0.5", 1: "1"}
MAX_CURVES = len(DASHES)


class Curve(NamedTuple):
    label: str
    # Of one AU. None when this method has no curve for it.
    scores: Scores | None


def roc(curves: Sequence[Curve], title: str) -> Drawing:
    """A dot marks the rates of the suggestions themselves."""
    x, y = Scale(0, 1, LEFT, LEFT + SIDE), Scale(0, 1, TOP + SIDE, TOP)
    drawing = Drawing(title, x.end + 10, y.start + 38)
    for tick, text in TICKS.items():
        drawing.rule(x(0), y(tick), x(1), y(tick))
        drawing.rule(x(tick), y(0), x(tick), y(1))
        drawing.text(x(0) - 5, y(tick), text, "end", font_size=11)
        drawing.text(x(tick), y(0) + 11, text, font_size=11)
    drawing.rule(x(0), y(0), x(1), y(1))
    drawing.text(x(0.5), y(0) + 28, "False positive rate", font_size=11)
    drawing.text(-y(0.5), 8, "True positive rate", font_size=11, transform="rotate(-90)")
    for number, (label, scores) in enumerate(curves):
        if scores:
            drawing.item(f"{label}: area {scores['auc']:.2f}")
            points = " ".join(f"{x(fpr):.1f},{y(tpr):.1f}" for fpr, tpr in scores["roc"])
            drawing.add("polyline", points=points, fill="none", stroke_linejoin="round", **_pen(number))
            drawing.add("circle", cx=x(scores["fpr"]), cy=y(scores["tpr"]), r=3.5, fill=COLOURS[number])
    return drawing


def legend(labels: Sequence[str]) -> Drawing:
    width = room_for(labels) + 44
    drawing = Drawing("Legend", width * len(labels), 20)
    for number, label in enumerate(labels):
        drawing.add("path", d=f"M{width * number:g} 10h28", **_pen(number))
        drawing.text(width * number + 34, 10, label, "start")
    return drawing


def _pen(number: int) -> dict[str, str]:
    return {"stroke": COLOURS[number], "stroke_dasharray": DASHES[number], "stroke_width": "2"}
