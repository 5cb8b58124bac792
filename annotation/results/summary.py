"""Each group's mean over its subjects, for whole clips and over time.

A subject's clips are pooled first, so that every subject counts once however many trials they had.
"""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from annotation.domain.errors import UserError
from annotation.domain.results.combinations import Combination
from annotation.domain.results.scores import MEASURES, Means, means_of
from annotation.results.combinations import combinations_of, usable_in
from annotation.results.factors import CONDITION, SUBJECT, Factor
from annotation.results.labels import StudyLabels
from annotation.results.tables import Pooling, check_bin, grouped

MAX_GROUPS = 48
USUAL_GROUPS = range(2, 7)
COURSE_POINTS, MAX_COURSE_POINTS = 30, 120
MIN_COURSE_BIN_S = 0.1
INTENSITY_MEASURES = ("peak", "mean_intensity")


class Group(NamedTuple):
    """`where` has the value of each attribute that is compared."""

    name: str
    where: dict[str, str]


class Course(NamedTuple):
    """Each of `means` has a row for each group and a column for each time bin."""

    measure: str
    bin_s: float
    means: Means


class Summary:
    def __init__(
        self,
        labels: StudyLabels,
        combine: Sequence[str] = (),
        code: str = "",
        measure: str = "",
        compare: Sequence[str] = (),
        bin_s: float | None = None,
    ) -> None:
        """The study's saved combinations come before those of `combine`."""
        check_bin(bin_s)
        self.labels, self.bin_s, self._code = labels, bin_s, code
        self.combinations = combinations_of(labels.study, [*usable_in(labels.study), *combine])
        named = [labels.factors[name] for name in compare if name] if compare else _usual_comparison(labels)
        self.compared = list(dict.fromkeys(named))
        self.subjects = Pooling(labels, [labels.factors[SUBJECT], *self.compared])
        self.group_of_clip, firsts = grouped(
            [np.zeros(len(labels.codings), int), *(f.numbers for f in self.compared)]
        )
        self.groups = [self._group(clip) for clip in firsts]
        self.scores = cache(self.subjects.scores)
        self.measure = measure or ("mean_intensity" if self.chosen.is_pspi else "share")

    def _group(self, clip: int) -> Group:
        where = {factor.name: factor.values[clip] for factor in self.compared}
        return Group(", ".join(value or f"no {name}" for name, value in where.items()) or "All clips", where)

    @cached_property
    def chosen(self) -> Combination:
        """What the plots show: unless one is named, the first combination, or else the commonest code."""
        named = [combination for combination in self.combinations if combination.name == self._code]
        if others := named or self.combinations[len(self.labels.study.aus) :]:
            return others[0]
        if not self.combinations:
            raise UserError(f"{self.labels.study} has no codes.")
        return max(
            self.combinations, key=lambda one: np.nansum(self.scores(one)[:, MEASURES.index("events")])
        )

    @property
    def has_too_many_groups(self) -> bool:
        return len(self.groups) > MAX_GROUPS

    def values(self, combination: Combination) -> np.ndarray:
        """The measure, for each row of `subjects`."""
        return self.scores(combination)[:, MEASURES.index(self.measure)]

    def _is_ungraded(self, combination: Combination) -> np.ndarray:
        """Which of `values` are intensities that are missing only because an event has no grade."""
        scorable = self.scores(combination)[:, MEASURES.index("scorable_s")] > 0
        return scorable & np.isnan(self.values(combination)) & (self.measure in INTENSITY_MEASURES)

    @property
    def ungraded(self) -> int:
        return int(self._is_ungraded(self.chosen).sum())

    @cached_property
    def group_of_row(self) -> np.ndarray:
        return self.group_of_clip[self.subjects.clips]

    def means(self, combination: Combination) -> Means:
        values, groups = self.values(combination), self.group_of_row
        # Where no event has a grade, as is usual for AU43, only the zeros of subjects without an event are
        # left, and their mean would say that the code never occurred.
        unknown = np.setdiff1d(groups[self._is_ungraded(combination)], groups[values > 0])
        return means_of(np.where(np.isin(groups, unknown), np.nan, values), groups, len(self.groups))

    @cached_property
    def course(self) -> Course:
        """Of the chosen code: its intensity if that is the measure, and else the share of time."""
        measure = self.measure if self.measure in INTENSITY_MEASURES else "share"
        longest = float(self.labels.times.durations.max(initial=MIN_COURSE_BIN_S))
        fits = self.bin_s and longest / self.bin_s <= MAX_COURSE_POINTS
        width = self.bin_s if self.bin_s and fits else _round_width(longest / COURSE_POINTS)
        pooling = Pooling(self.labels, self.subjects.factors, width)
        shape = len(self.groups), int(pooling.bin_numbers.max(initial=0)) + 1
        cells = self.group_of_clip[pooling.clips] * shape[1] + pooling.bin_numbers
        means = means_of(pooling.scores(self.chosen)[:, MEASURES.index(measure)], cells, math.prod(shape))
        return Course(measure, width, Means._make(part.reshape(shape) for part in means))


def _usual_comparison(labels: StudyLabels) -> list[Factor]:
    """The condition, or else the first attribute with a few values, a clip's before a subject's."""
    if condition := labels.factors.find(CONDITION):
        return [condition]
    few = [factor for factor in labels.factors.attributes if len(factor.levels) in USUAL_GROUPS]
    return sorted(few, key=lambda factor: factor.of_subject)[:1]


def _round_width(seconds: float) -> float:
    unit = 10.0 ** math.floor(math.log10(seconds))
    return max(MIN_COURSE_BIN_S, next(unit * n for n in (1, 2, 5, 10) if unit * n >= seconds - 1e-9))
