"""The report's plots, and its files for download."""

from collections.abc import Callable

from annotation.core.plots.bars import Bar, bars
from annotation.core.plots.drawing import Drawing, Mark
from annotation.core.plots.heat_map import heat_map
from annotation.core.plots.lines import Series, lines
from annotation.domain import facs
from annotation.domain.agreement.statistics import PASS_MARK
from annotation.domain.agreement.tally import TOLERANCES
from annotation.domain.errors import NotFound
from annotation.reliability import writing
from annotation.reliability.report import Report, Section

FILES = ("table.csv", "methods.txt", "mcc.svg", "tolerance.svg", "drift.svg", "confusion.svg")
MAX_CURVES = 8
_PASS = Mark(PASS_MARK, f"pass, {PASS_MARK:.2f}")

Link = Callable[[str, list[str]], str]
"""The address of the disagreements behind a cell, for some AUs."""


def plots(section: Section, link: Link = lambda cell, aus: "") -> dict[str, Drawing | None]:
    """A plot that would be empty is None."""
    note = ", model-labelled" if section.model_labelled else ""
    return {
        "mcc": _mcc(section, note, link),
        "tolerance": _tolerance(section, note),
        "drift": _drift(section, note),
        "confusion": _confusion(section, note, link),
    }


def file_text(report: Report, name: str, assisted: bool) -> str:
    section = report.assisted if assisted else report.independent
    if section and name == "table.csv":
        return writing.as_csv(report, section)
    if section and name == "methods.txt":
        return writing.methods(report, section) + "\n"
    if section and name in FILES and (plot := plots(section)[name.removesuffix(".svg")]):
        return str(plot)
    raise NotFound("There is no such file for these codings.")


def _mcc(section: Section, note: str, link: Link) -> Drawing:
    items = [
        Bar(facs.label(au), row.mcc, row.mcc_low, row.mcc_high, link("frames", [au]))
        for au, row in section.aus.items()
    ]
    return bars(items, title="MCC by AU", axis=f"MCC with 95% interval{note}", mark=_PASS)


def _tolerance(section: Section, note: str) -> Drawing | None:
    values = {au: row.mcc for au, row in section.aus.items() if row.mcc is not None}
    weakest = sorted(values, key=values.__getitem__)[:MAX_CURVES]
    if not weakest:
        return None
    series = [
        Series(
            facs.label(au),
            [0, *TOLERANCES.values()],
            [row.mcc, *(scores.mcc for scores in row.tolerance.values())],
        )
        for au, row in section.aus.items()
        if au in weakest
    ]
    ticks = {0.0: "0"} | {seconds: name for name, seconds in TOLERANCES.items()}
    return lines(
        series,
        title="MCC by tolerance",
        x_axis="Seconds by which boundaries may differ",
        y_axis=f"MCC{note}",
        x_ticks=ticks,
        limits=(0.6, 1),
        mark=_PASS,
    )


def _drift(section: Section, note: str) -> Drawing | None:
    if len(section.drift) < 2:
        return None
    days = [period.start.toordinal() for period in section.drift]
    ticks = {float(p.start.toordinal()): p.start.isoformat() for p in (section.drift[0], section.drift[-1])}
    return lines(
        [Series("All AUs together", days, [period.overall_mcc for period in section.drift])],
        title="Agreement over time",
        x_axis="Date of the later submission",
        y_axis=f"MCC of all AUs{note}",
        x_ticks=ticks,
        limits=(0.6, 1),
        mark=_PASS,
    )


def _confusion(section: Section, note: str, link: Link) -> Drawing | None:
    aus = [au for au, others in section.confused.items() if others]
    if not aus:
        return None
    return heat_map(
        [facs.label(au) for au in aus],
        aus,
        [[None if au == other else section.confused[au].get(other, 0) for other in aus] for au in aus],
        title=f"AUs taken for each other{note}",
        href=lambda row, column: link("confused", [aus[row], aus[column]]),
    )
