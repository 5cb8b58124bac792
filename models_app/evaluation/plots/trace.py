"""Probabilities over time, a lane an AU, drawn over the labels and under the phonemes."""

import numpy as np

from annotation.core.plots.drawing import COLOURS, LETTER_WIDTH, Drawing, Scale, room_for
from annotation.domain import facs
from annotation.domain.labels import spans_of
from annotation.domain.phones import spoken
from models_app.evaluation.tracing import Trace

WIDTH, TOP, LANE, GAP = 1040, 30, 38, 9
PRESENT, UNSCORED = COLOURS[1], COLOURS[-1]


def over_time(trace: Trace, frames: slice) -> Drawing:
    edges = trace.clip_data.clock.edges[frames.start : frames.stop + 1]
    x = Scale(edges[0], edges[-1], room_for(map(facs.label, trace.aus)), WIDTH - 14)
    bottom = TOP + (LANE + GAP) * len(trace.aus)
    drawing = Drawing("Probabilities over time, against the labels", WIDTH, bottom + 32)
    for tick, text in x.ticks().items():
        drawing.rule(x(tick), TOP, x(tick), bottom - GAP)
        drawing.text(x(tick), bottom + 2, text)
    drawing.text((x.start + x.end) / 2, bottom + 22, "Seconds")
    _draw_phonemes(drawing, trace, x)
    for column, au in enumerate(trace.aus):
        top = TOP + (LANE + GAP) * column
        y = Scale(0, 1, top + LANE, top)
        if trace.labels:
            _draw_labels(drawing, au, trace.labels.frames(au)[frames], edges, x, y, frames.start)
        drawing.item(f"The probability of {facs.label(au)}")
        drawing.text(x.start - 8, y(0.5), facs.label(au), "end")
        drawing.rule(x.start, y(0), x.end, y(0))
        drawing.line(x.start, y(0.5), x.end, y(0.5), stroke_opacity=0.25, stroke_dasharray="2 4")
        _draw_curve(drawing, trace.probabilities[frames, column], (edges[:-1] + edges[1:]) / 2, x, y)
    return drawing


def _draw_phonemes(drawing: Drawing, trace: Trace, x: Scale) -> None:
    for label, start, end in spoken(trace.clip_data.speech.phones if trace.clip_data.speech else ()):
        if end > x.low and start < x.high:
            left, right = x(max(start, x.low)), x(min(end, x.high))
            drawing.item(label)
            width = max(right - left - 1, 0.5)
            drawing.add("rect", x=left, y=2, width=width, height=20, rx=2, fill=COLOURS[2], fill_opacity=0.2)
            if len(label) * LETTER_WIDTH <= width:
                drawing.text((left + right) / 2, 12, label, font_size=10)


def _draw_labels(
    drawing: Drawing, au: str, values: np.ndarray, edges: np.ndarray, x: Scale, y: Scale, first: int
) -> None:
    for words, colour, marked in (("present", PRESENT, values > 0), ("not scored", UNSCORED, values < 0)):
        for onset, offset in spans_of(marked):
            drawing.item(f"{facs.label(au)} {words}, frames {first + onset}-{first + offset}")
            left, right = x(edges[onset]), x(edges[offset + 1])
            drawing.add(
                "rect", x=left, y=y(1), width=right - left, height=LANE, fill=colour, fill_opacity=0.3
            )


def _draw_curve(drawing: Drawing, probabilities: np.ndarray, times: np.ndarray, x: Scale, y: Scale) -> None:
    """It breaks where the model had nothing to go on."""
    runs = (range(first, last + 1) for first, last in spans_of(~np.isnan(probabilities)))
    path = "".join(
        "M" + "L".join(f"{x(times[n]):.1f} {y(probabilities[n]):.1f}" for n in run) for run in runs
    )
    drawing.add("path", d=path, fill="none", stroke=COLOURS[0], stroke_width=2, stroke_linejoin="round")
