"""A grid of shaded cells, each with its number written in it."""

from collections.abc import Callable, Sequence

from annotation.core.plots.drawing import COLOURS, Drawing, room_for

ROW, TOP = 26, 24


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float | None]],
    *,
    title: str,
    href: Callable[[int, int], str] | None = None,
    number: str = ",.0f",
) -> Drawing:
    """`None` leaves a cell out and 0 leaves it blank. `href` takes the indices of a row and a column."""
    cells = [
        (r, c, value) for r, row in enumerate(values) for c, value in enumerate(row) if value is not None
    ]
    left = room_for(rows)
    width = max(ROW, room_for([*columns, *(format(value, number) for *_, value in cells)]))
    most = max((value for *_, value in cells), default=0) or 1
    drawing = Drawing(title, left + width * len(columns), TOP + ROW * len(rows))
    for c, label in enumerate(columns):
        drawing.text(left + width * (c + 0.5), TOP / 2, label)
    for r, label in enumerate(rows):
        drawing.text(left - 8, TOP + ROW * (r + 0.5), label, "end")
    for r, c, value in cells:
        x, y, shown = left + width * c, TOP + ROW * r, format(value, number)
        drawing.item(f"{rows[r]} and {columns[c]}: {shown}", href(r, c) if href and value else "")
        # The deepest shade still leaves the number readable on a light page and on a dark one.
        shade = 0.06 + 0.64 * value / most
        drawing.add(
            "rect",
            x=x + 1,
            y=y + 1,
            width=width - 2,
            height=ROW - 2,
            rx=2,
            fill=COLOURS[0],
            fill_opacity=shade,
        )
        if value:
            drawing.text(x + width / 2, y + ROW / 2, shown)
    return drawing
