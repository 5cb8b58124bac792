"""The overview as shaded tables, in which each cell links to its frames."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, urlencode

from django.utils.safestring import SafeString

from annotation.dataset.overview import Group, Overview
from annotation.dataset.question import phone_name
from annotation.domain import facs

# Sounds that the lips make alike stand together.
_PHONE_ORDER = (
    "SIL B P M F V W UW UH OW OY AO R ER CH JH SH ZH AW AA AH AE AY EH EY IH IY Y S Z TH DH T D N L K G NG HH"
)
MEASURES = {"events": "Events", "frames": "Frames", "share": "Share of frames"}


class Cell(NamedTuple):
    """`weight` shades it. Without a `link` there are no frames to open."""

    text: str
    weight: float = 0
    hint: str = ""
    link: str = ""


class Row(NamedTuple):
    name: str
    note: str
    cells: list[Cell]


class Table(NamedTuple):
    corner: str
    columns: Sequence[str]
    rows: list[Row]

    def __str__(self) -> SafeString:
        """Not a template, which would take longer over thousands of cells than all the counting."""
        most = max((cell.weight for row in self.rows for cell in row.cells), default=0) or 1
        head = "".join(f'<th scope="col">{escape(name)}</th>' for name in (self.corner, *self.columns))
        body = "".join(
            f'<tr><th scope="row">{escape(name)} <span class="muted">{escape(note)}</span></th>'
            f"{''.join(_html(cell, most) for cell in cells)}</tr>"
            for name, note, cells in self.rows
        )
        return SafeString(
            f'<table class="shaded"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        )


def _html(cell: Cell, most: float) -> str:
    text = f'<a href="{escape(cell.link)}">{escape(cell.text)}</a>' if cell.link else escape(cell.text)
    shade = f' style="--shade:{cell.weight / most:.2f}"' if cell.weight else ""
    return f'<td title="{escape(cell.hint)}"{shade}>{text}</td>'


def _share(part: int, whole: int, of: str, link: str, unit: str = "%") -> Cell:
    if not whole:
        return Cell("–", hint=f"No {of}")
    text = "<1" if 0 < part < whole / 200 else f"{100 * part / whole:.0f}"
    return Cell(text + unit, part / whole, f"{part:,} of {whole:,} {of}", link if part else "")


class Tables:
    def __init__(
        self, figures: Overview, sheet: str, filters: dict[str, str], names: Mapping[str, str]
    ) -> None:
        """`sheet` is the address of the search, which keeps to the page's `filters`."""
        self.figures, self.sheet, self.filters, self.names = figures, sheet, filters, names
        self.aus = list(map(facs.label, figures.aus))

    def _links(self, **narrower: object) -> Callable[[str], str]:
        kept = urlencode({name: value for name, value in (self.filters | narrower).items() if value})
        return lambda question: f"{self.sheet}?q={quote(question)}{kept and '&'}{kept}"

    def _by_au(self, columns: Sequence[str], cells: Callable[[int], Iterable[Cell]]) -> Table:
        rows = enumerate(self.figures.aus)
        return Table("AU", columns, [Row(au, self.names[au], list(cells(n))) for n, au in rows])

    def totals(self) -> Table:
        total, link = self.figures.total, self._links()
        subjects = self.figures.subjects

        def cells(n: int) -> Iterable[Cell]:
            events, frames = total.events[n], link(self.aus[n]) if total.events[n] else ""
            yield Cell(f"{events:,}", link=frames)
            yield Cell(f"{sum(bool(subject.events[n]) for subject in subjects):,}", link=frames)
            yield Cell(f"{total.present[n]:,}", link=frames)
            yield Cell(f"{total.scored[n]:,}")
            yield _share(total.present[n], total.scored[n], "scored frames", frames)
            yield Cell(f"{total.event_seconds[n] / events:.2f} s" if events else "–", link=frames)

        columns = "Events", "Subjects", "Frames present", "Frames scored", "Share", "Mean duration"
        return self._by_au(columns, cells)

    def groups(self, kind: str, groups: Iterable[Group], measure: str) -> Table:
        """`kind` is `subject` or `tag`."""

        def cells(group: Group) -> Iterable[Cell]:
            link = self._links(**{kind: group.name})
            counts = zip(self.aus, group.events, group.present, group.scored, strict=True)
            for au, events, present, scored in counts:
                cell = _share(present, scored, "scored frames", link(au))
                count = events if measure == "events" else present
                yield cell if measure == "share" or not scored else Cell(f"{count:,}", count, *cell[2:])

        rows = [Row(g.name, f"{g.clips:,} clip{'s' * (g.clips != 1)}", list(cells(g))) for g in groups]
        return Table(kind.capitalize(), self.aus, rows)

    def durations(self) -> Table:
        edges = self.figures.duration_edges
        between = (f"{low:g}–{high:g}" for low, high in pairwise(edges))
        links = [self._links(shortest=low, longest=high) for low, high in pairwise((0, *edges, None))]

        def cells(n: int) -> Iterable[Cell]:
            for count, link in zip(self.figures.durations[n], links, strict=True):
                share = _share(count, self.figures.total.events[n], "events", link(self.aus[n]))
                yield share._replace(text=f"{count:,}")

        return self._by_au([f"under {edges[0]:g} s", *between, f"{edges[-1]:g} s and up"], cells)

    def together(self) -> Table:
        link = self._links()

        def cells(n: int) -> Iterable[Cell]:
            mine = self.aus[n]
            for other, both, of in zip(
                self.aus, self.figures.together[n], self.figures.beside[n], strict=True
            ):
                words = f"frames of {mine} with {other} scored"
                yield Cell("") if other == mine else _share(both, of, words, link(f"{mine} + {other}"))

        return self._by_au(self.aus, cells)

    def phonemes(self) -> Table:
        figures, link = self.figures, self._links()
        order = map(figures.phones.index, _PHONE_ORDER.split())
        heard = [p for p in order if any(scored[p] for scored in figures.scored_in_phone)]

        def cells(n: int) -> Iterable[Cell]:
            for p in heard:
                name = phone_name(figures.phones[p])
                counts = figures.present_in_phone[n][p], figures.scored_in_phone[n][p]
                yield _share(*counts, f"scored frames of {name}", link(f"{self.aus[n]} during {name}"), "")

        rows = [Row(au, "", list(cells(n))) for n, au in enumerate(figures.aus)]
        return Table("AU", [figures.phones[p] for p in heard], rows)
