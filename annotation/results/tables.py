"""The table of results: pooled, cut into time bins, and laid out long or wide."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from typing import Any, TextIO

import numpy as np

from annotation.domain.errors import UserError
from annotation.domain.results.combinations import Combination
from annotation.domain.results.names import variable_names
from annotation.domain.results.scores import DECIMALS, MEASURES
from annotation.formats.csvfile import disarmed, write_harmless
from annotation.models import Coding
from annotation.results.combinations import combinations_of
from annotation.results.factors import CLIP, CODER, CONDITION, SUBJECT, Factor
from annotation.results.labels import StudyLabels

MIN_BIN_S, MAX_BIN_S = 0.01, 86_400
MAX_BINS = 500_000
# What a sheet in Excel holds.
MAX_COLUMNS = 16_384
MAX_CELLS = 25_000_000
CELLS_AT_ONCE = 500_000
BIN_COLUMNS = ("bin_start_s", "bin_end_s")

Text = Callable[[str], str]


@dataclass(frozen=True)
class TableOptions:
    """Clips that are alike in all of `by` are pooled. `bin_s` is the width of the time bins."""

    combine: Sequence[str] = ()
    by: Sequence[str] = ()
    bin_s: float | None = None
    wide: bool = False

    def __post_init__(self) -> None:
        check_bin(self.bin_s)


def check_bin(seconds: float | None) -> None:
    if seconds is not None and not MIN_BIN_S <= seconds <= MAX_BIN_S:
        raise UserError(f"A time bin lasts from {MIN_BIN_S} to {MAX_BIN_S:,} seconds.")


class Pooling:
    """Rows of clips, or of their time bins, that are alike in all of `factors`."""

    def __init__(self, labels: StudyLabels, factors: Sequence[Factor], bin_s: float | None = None) -> None:
        if bin_s and labels.times.bin_counts(bin_s).sum() > MAX_BINS:
            raise UserError(f"Bins of {bin_s:g} s would number over {MAX_BINS:,}. Choose longer ones.")
        self.labels, self.factors, self.bin_s = labels, list(dict.fromkeys(factors)), bin_s
        self.bins = labels.times.bins(bin_s)
        keys = [factor.numbers[self.bins.clips] for factor in self.factors]
        self.row_of_bin, firsts = grouped([*keys, self.bins.numbers])
        # Of each row's first member.
        self.clips, self.bin_numbers = self.bins.clips[firsts], self.bins.numbers[firsts]

    def __len__(self) -> int:
        return len(self.clips)

    def scores(self, combination: Combination) -> np.ndarray:
        """A row for each row, and a column for each of MEASURES."""
        return self.labels.totals(combination, self.bins).pooled(self.row_of_bin, len(self)).scores()

    def value(self, factor: Factor, row: int) -> str:
        return factor.values[self.clips[row]]

    def span(self, row: int) -> tuple[float, ...]:
        """The start and end of its time bin, if there are bins."""
        number = int(self.bin_numbers[row])
        return tuple(round(n * self.bin_s, DECIMALS) for n in (number, number + 1)) if self.bin_s else ()

    @cached_property
    def attributes(self) -> list[Factor]:
        """Those that are pooled by, and those that follow from a row's subject or clip."""
        names = {factor.name for factor in self.factors}
        follows = {True: SUBJECT in names, False: names >= {SUBJECT, CLIP}}
        return [f for f in self.labels.factors.attributes if f.name in names or follows[f.of_subject]]

    def origins(self, row_of_bin: np.ndarray) -> list[str]:
        """Who made the labels of each row: people, a model, or both."""
        origins = self.labels.origins[self.bins.clips]
        words, usual = [], "synthetic" if self.labels.study.synthetic else "human"
        found = [np.bincount(row_of_bin, origins == origin) > 0 for origin in Coding.Origin.values]
        for human, model, suggested in zip(*found, strict=True):
            by_model = f"{'partly ' * bool(human)}{Coding.Origin.MODEL.label}"
            words.append("suggestion" if suggested else by_model if model else usual if human else "")
        return words


def grouped(keys: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The group of each element, in the order of the keys, and the first element of each group."""
    groups = firsts = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        _, firsts, groups = np.unique(
            groups * (key.max(initial=0) + 1) + key, return_index=True, return_inverse=True
        )
    return groups, firsts


@dataclass
class Table:
    """Rows are made when they are asked for. None stands for a missing value."""

    columns: list[str]
    count: int
    part: Callable[[range, Text], Iterable[Sequence[Any]]]

    def rows(self, text: Text = str) -> Iterator[Sequence[Any]]:
        """`text` is applied to each cell that holds text."""
        numbers, step = range(self.count), max(1, CELLS_AT_ONCE // len(self.columns))
        return chain.from_iterable(self.part(numbers[n : n + step], text) for n in numbers[::step])

    def write_csv(self, file: TextIO) -> None:
        write_harmless(file, [disarmed(name) for name in self.columns], self.rows(disarmed))

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, part: slice) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.part(range(self.count)[part], str)]


def table_of(labels: StudyLabels, options: TableOptions, by_coder: bool = False) -> Table:
    """With `by_coder`, different coders' labels are never pooled."""
    combinations = combinations_of(labels.study, options.combine)
    names = [*options.by] or (_usual_columns(labels) if options.wide else [SUBJECT, CLIP])
    owners = [SUBJECT] * options.wide + [CODER] * by_coder
    names = [*owners, *names] if options.wide else [*names, *owners]
    pooling = Pooling(labels, [labels.factors[name] for name in names], options.bin_s)
    if len(pooling) * len(combinations) * len(MEASURES) > MAX_CELLS:
        raise UserError(
            f"The table would hold over {MAX_CELLS:,} figures. Pool it, or choose longer time bins."
        )
    return _wide(pooling, combinations, owners) if options.wide else _long(pooling, combinations)


def _usual_columns(labels: StudyLabels) -> list[str]:
    """Columns for each condition, else for each trial if subjects had the same ones, else for all pooled."""
    factors = labels.factors
    if (condition := factors.find(CONDITION)) and not condition.of_subject:
        return [condition.name]
    _, firsts = grouped([factors[SUBJECT].numbers, factors[CLIP].numbers])
    most = np.bincount(factors[SUBJECT].numbers[firsts]).max(initial=0)
    return [CLIP] if 1 < most == len(factors[CLIP].levels) else []


def _long(pooling: Pooling, combinations: Sequence[Combination]) -> Table:
    keys = [factor for factor in pooling.factors if factor not in pooling.attributes]
    before = [*(factor.name for factor in keys), "code"]
    after = [*BIN_COLUMNS * bool(pooling.bin_s), *MEASURES, "origin"]
    # An attribute gives way to the table's own names.
    names = variable_names([*before, *after, *(factor.name for factor in pooling.attributes)])
    scores = np.stack([pooling.scores(combination) for combination in combinations], axis=1)
    origins = pooling.origins(pooling.row_of_bin)

    def part(numbers: range, text: Text) -> Iterable[Sequence[Any]]:
        rows, codes = np.divmod(np.array(numbers, int), len(combinations))
        distinct, places = np.unique(rows, return_inverse=True)

        def column(cell: Callable[[int], Any]) -> np.ndarray:
            return np.array([cell(row) for row in distinct.tolist()], object)[places]

        def values(factor: Factor, missing: str | None) -> np.ndarray:
            return column(lambda row: text(pooling.value(factor, row)) or missing)

        return zip(
            *(values(factor, "") for factor in keys),
            np.array([text(combination.name) for combination in combinations], object)[codes],
            *(values(factor, None) for factor in pooling.attributes),
            *(column(lambda row: cells_of(pooling.span(row))).T if pooling.bin_s else ()),
            *map(_cell_array, scores[rows, codes].T),
            column(lambda row: origins[row] or None),
            strict=True,
        )

    return Table([*before, *names[len(before + after) :], *after], len(pooling) * len(combinations), part)


def _wide(pooling: Pooling, combinations: Sequence[Combination], owners: Sequence[str]) -> Table:
    keys = [factor for factor in pooling.factors if factor.name in owners]
    about = [*keys, *(factor for factor in pooling.attributes if factor.of_subject)]
    spread = [factor for factor in pooling.factors if factor not in about]
    # A trial's name stands for its condition too, where all subjects had the same.
    if CLIP in (factor.name for factor in spread):
        clip = pooling.labels.factors[CLIP]
        spread = [
            f for f in spread if f is clip or len(grouped([clip.numbers, f.numbers])[1]) > len(clip.levels)
        ]
    lines, line_firsts = grouped([factor.numbers[pooling.clips] for factor in keys])
    places, place_firsts = grouped([*(f.numbers[pooling.clips] for f in spread), pooling.bin_numbers])
    width = len(combinations) * len(MEASURES) * len(place_firsts)
    if width + len(about) >= MAX_COLUMNS or width * len(line_firsts) > MAX_CELLS:
        raise UserError(
            f"The wide table would have {width:,} columns, which is too many. "
            "Pool it, choose longer time bins, or take the long table."
        )
    endings = [
        [pooling.value(f, row) or f"no {f.name}" for f in spread] + [f"{t:g}s" for t in pooling.span(row)[:1]]
        for row in place_firsts
    ]
    figures = (
        " ".join([prefix, measure, *ending])
        for prefix, measure, ending in product(map(_prefix, combinations), MEASURES, endings)
    )
    scores = np.full((len(line_firsts), len(combinations), len(MEASURES), len(place_firsts)), np.nan)
    for number, combination in enumerate(combinations):
        scores[lines, number, :, places] = pooling.scores(combination)
    origins = pooling.origins(lines[pooling.row_of_bin])

    def part(numbers: range, text: Text) -> Iterator[list[Any]]:
        for number in numbers:
            whose = (text(pooling.value(factor, line_firsts[number])) or None for factor in about)
            yield [*whose, origins[number] or None, *_cell_array(scores[number].ravel())]

    return Table(variable_names([*(factor.name for factor in about), "origin", *figures]), len(scores), part)


def _prefix(combination: Combination) -> str:
    """AU6_AU12 for 6+12, unless it was given a name."""
    return combination.title.replace(" + ", " ")


def _cell_array(figures: np.ndarray) -> np.ndarray:
    """`cells_of` for many figures, most of which are alike."""
    distinct, places = np.unique(figures, return_inverse=True)
    return np.array(cells_of(distinct.tolist()), object)[places]


def cells_of(figures: Sequence[float]) -> list[float | None]:
    """Whole numbers lose their point."""
    return [None if value != value else int(value) if value.is_integer() else value for value in figures]
