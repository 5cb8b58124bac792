"""A summary as plots and tables, in which each figure links to its frames."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
from django.urls import reverse

from annotation.codebook.codebook import name_of
from annotation.core.plots.drawing import Drawing
from annotation.core.plots.lines import Series, lines
from annotation.core.plots.points import Cloud, Point, points
from annotation.domain.agreement.statistics import defined
from annotation.domain.results.combinations import Combination
from annotation.domain.results.scores import DECIMALS, MEASURES
from annotation.results.factors import CLIP, SUBJECT
from annotation.results.summary import Summary
from annotation.results.tables import Pooling

MAX_LINES = 12
MAX_LABEL = 22


class Measure(NamedTuple):
    """How it is shown. A share is shown as a percentage."""

    title: str
    heading: str
    decimals: int
    scale: int = 1

    def text(self, value: float, extra_decimals: int = 0) -> str:
        return "–" if np.isnan(value) else f"{value * self.scale:,.{self.decimals or extra_decimals}f}"


SHOWN = {
    "scorable_s": Measure("Seconds that could be scored", "Scorable (s)", 1),
    "events": Measure("Number of events", "Events", 0),
    "rate_per_min": Measure("Events a minute", "Events a minute", 1),
    "seconds": Measure("Seconds present", "Present (s)", 2),
    "share": Measure("Percent of time", "% of time", 1, 100),
    "latency_s": Measure("Seconds to first onset", "Latency (s)", 2),
    "peak": Measure("Peak intensity", "Peak", 0),
    "mean_intensity": Measure("Mean intensity", "Mean intensity", 2),
}


class Figure(NamedTuple):
    """Without a `link` there are no frames to open."""

    text: str
    link: str = ""
    spread: str = ""


class Figures:
    def __init__(self, summary: Summary, rows: str = "subjects") -> None:
        """`rows` says what the table of the chosen code has a row for: subjects, clips or groups."""
        self.summary, self.measure = summary, SHOWN[summary.measure]
        self.rows = "subjects" if rows == "groups" and not summary.compared else rows
        self._search = reverse("dataset-search", args=[summary.labels.study.name])

    def link(self, combination: Combination, where: Mapping[str, str], span: Sequence[float] = ()) -> str:
        conditions = [
            (SUBJECT, value) if name == SUBJECT else ("where", f"{name}={value}")
            for name, value in where.items()
        ]
        times = zip(("from_s", "to_s"), span, strict=False)
        return f"{self._search}?{urlencode([('q', str(combination)), *conditions, *times])}"

    def _where(self, pooling: Pooling, row: int) -> dict[str, str]:
        return {factor.name: pooling.value(factor, row) for factor in pooling.factors}

    def means_plot(self) -> Drawing:
        summary, scale = self.summary, self.measure.scale
        chosen, values = summary.chosen, summary.values(summary.chosen) * scale
        dots: list[list[Point]] = [[] for _ in summary.groups]
        for row in np.flatnonzero(~np.isnan(values)).tolist():
            where = self._where(summary.subjects, row)
            dots[summary.group_of_row[row]].append(
                Point(where[SUBJECT], float(values[row]), self.link(chosen, where))
            )
        means = summary.means(chosen)
        clouds = [
            Cloud(
                group.name, own, defined(mean * scale), defined(error * scale), self.link(chosen, group.where)
            )
            for group, own, mean, error in zip(summary.groups, dots, means.mean, means.error, strict=True)
        ]
        return points(
            clouds, title=f"{chosen.title}: each group's mean and subjects", y_axis=self._axis(self.measure)
        )

    def course_plot(self) -> Drawing | None:
        summary = self.summary
        if len(summary.groups) > MAX_LINES:
            return None
        measure, width, means = summary.course
        mean, error = means.mean * SHOWN[measure].scale, np.nan_to_num(means.error) * SHOWN[measure].scale
        spans = [(round(n * width, DECIMALS), round((n + 1) * width, DECIMALS)) for n in range(mean.shape[1])]
        series = [
            Series(
                group.name[:MAX_LABEL],
                [(start + end) / 2 for start, end in spans],
                list(map(defined, mean[number])),
                error[number].tolist(),
                [self.link(summary.chosen, group.where, span) for span in spans],
            )
            for number, group in enumerate(summary.groups)
        ]
        return lines(
            series,
            title=f"{summary.chosen.title} from the start of the trial",
            x_axis="Seconds from the start of the trial",
            y_axis=self._axis(SHOWN[measure]),
            limits=(0, float(np.nan_to_num(mean + error).max(initial=0)) or 1),
            x_limits=(0, spans[-1][1]),
        )

    def _axis(self, measure: Measure) -> str:
        """A plot that is saved as a file must say so by itself."""
        return measure.title + " (model-labelled)" * bool(self.summary.labels.model_labelled_count)

    @cached_property
    def notes(self) -> dict[Combination, str]:
        """What each code is called, and what each named combination stands for."""
        study = self.summary.labels.study
        return {
            one: f"({one})" if one.is_named else name_of(study, one.name) for one in self.summary.combinations
        }

    def all_codes(self) -> list[tuple[Combination, str, list[Figure]]]:
        """Each group's mean over its subjects, with their standard deviation."""
        return [(one, note, self._of_code(one)) for one, note in self.notes.items()]

    def _of_code(self, combination: Combination) -> list[Figure]:
        text = self.measure.text
        return [
            Figure(
                text(mean, 2),
                self.link(combination, group.where) if mean > 0 else "",
                text(error * count**0.5, 2) * int(count > 1),
            )
            for group, mean, error, count in zip(
                self.summary.groups, *self.summary.means(combination), strict=True
            )
        ]

    @cached_property
    def pooling(self) -> Pooling:
        labels = self.summary.labels
        own = {"subjects": [SUBJECT], "clips": [SUBJECT, CLIP], "groups": []}[self.rows]
        return Pooling(
            labels, [*(labels.factors[name] for name in own), *self.summary.compared], self.summary.bin_s
        )

    def table(self, rows: Sequence[int]) -> list[tuple[list[str], list[Figure]]]:
        """The names and figures of some rows of `pooling`, for the chosen code."""
        chosen, pooling = self.summary.chosen, self.pooling
        scores, table = pooling.scores(chosen), []
        for row in rows:
            where, span = self._where(pooling, row), pooling.span(row)
            link = self.link(chosen, where, span) if scores[row, MEASURES.index("seconds")] > 0 else ""
            figures = [
                Figure(SHOWN[name].text(value), link if name != "scorable_s" and not np.isnan(value) else "")
                for name, value in zip(MEASURES, scores[row], strict=True)
            ]
            table.append(([*where.values(), *([f"{span[0]:g}–{span[1]:g} s"] if span else [])], figures))
        return table
