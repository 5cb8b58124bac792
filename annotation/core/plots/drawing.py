"""What all plots share: the SVG document, colours, scales and axes.

Plots carry no style sheet. Text takes the page's colour, so one drawing serves light and dark pages, and
stands alone as a file.
"""

import math
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.safestring import SafeString

# Each has a contrast of 3:1 or more on white and on near-black.
COLOURS = ("#3b82c4", "#c9722b", "#2f9673", "#b565a7", "#8a8535", "#7d8794")
WIDTH = 560
LETTER_WIDTH = 7


class Mark(NamedTuple):
    """A dashed reference line, such as a pass mark."""

    value: float
    label: str


class Scale(NamedTuple):
    """Turns values from `low` to `high` into positions from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return self.start + share * (self.end - self.start)

    def ticks(self) -> dict[float, str]:
        """About five round values, with their text."""
        rough = (self.high - self.low or 1) / 6
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        steps = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return {n * step: f"{n * step:,.10g}" for n in steps}


class Drawing:
    def __init__(self, title: str, width: float, height: float) -> None:
        self.root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "class": "plot"})
        self.root.attrib |= _attributes(
            viewBox=f"0 0 {width:g} {height:g}",
            width=width,
            height=height,
            role="group",
            aria_label=title,
            fill="currentColor",
            font_family="system-ui, sans-serif",
            font_size=12,
        )
        self._parent = self.root

    def __str__(self) -> str:
        """Templates show this as it is: ElementTree has escaped every text in it."""
        return SafeString(tostring(self.root, "unicode"))

    def add(self, tag: str, **attributes: Any) -> Element:
        return SubElement(self._parent, tag, _attributes(**attributes))

    def item(self, description: str, href: str = "") -> None:
        """Shapes added from here on belong to one item, with a tooltip and perhaps a link."""
        self._parent = SubElement(self.root, "a", href=href) if href else SubElement(self.root, "g")
        self.add("title").text = description

    def text(self, x: float, y: float, words: str, anchor: str = "middle", **attributes: Any) -> None:
        self.add("text", x=x, y=y, dy="0.35em", text_anchor=anchor, **attributes).text = words

    def line(self, x1: float, y1: float, x2: float, y2: float, **attributes: Any) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke="currentColor", **attributes)

    def rule(self, x1: float, y1: float, x2: float, y2: float) -> None:
        self.line(x1, y1, x2, y2, stroke_opacity=0.14)

    def dashed(self, x1: float, y1: float, x2: float, y2: float) -> None:
        self.line(x1, y1, x2, y2, stroke_opacity=0.7, stroke_dasharray="4 3")


def room_for(labels: Any) -> float:
    """About the width of the longest label, with a margin."""
    return LETTER_WIDTH * max(map(len, labels), default=0) + 12


def _attributes(**values: Any) -> dict[str, str]:
    return {
        name.replace("_", "-"): f"{round(value, 2):g}" if isinstance(value, float) else str(value)
        for name, value in values.items()
    }
