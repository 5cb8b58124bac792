"""A small timeline of one coding, with a lane for each AU."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotation.core.plots.drawing import COLOURS, WIDTH, Drawing, Scale, room_for
from annotation.domain import facs
from annotation.domain.labels import PRESENT

ROW, FOOT = 14, 18


def lanes(aus: Sequence[str], intervals: Sequence[Mapping[str, Any]], frames: int, *, title: str) -> Drawing:
    """A full bar is present. A thin one is not coded or unscorable."""
    drawing = Drawing(title, WIDTH, ROW * len(aus) + FOOT)
    x = Scale(0, frames, room_for(map(facs.label, aus)), WIDTH - 2)
    middles = {au: ROW * (row + 0.5) for row, au in enumerate(aus)}
    for au, y in middles.items():
        drawing.text(x.start - 6, y, facs.label(au), "end", font_size=11)
        drawing.rule(x(0), y, x(frames), y)
    for place, words, anchor in ((0, "frame 0", "start"), (frames, f"{frames - 1:,}", "end")):
        drawing.text(x(place), ROW * len(aus) + FOOT / 2, words, anchor, font_size=11)
    for interval in intervals:
        au, onset, offset, state = (interval[key] for key in ("au", "onset", "offset", "state"))
        height, colour = (ROW - 4, COLOURS[0]) if state == PRESENT else (3, COLOURS[-1])
        drawing.item(f"{facs.label(au)} {state}, frames {onset}-{offset}")
        width = max(x(offset + 1) - x(onset), 1.0)
        drawing.add("rect", x=x(onset), y=middles[au] - height / 2, width=width, height=height, fill=colour)
    return drawing
