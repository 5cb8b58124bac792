"""The reliability report of a study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.agreement.disagreements import disagreements
from annotation.domain.agreement.statistics import defined, mcc, why_undefined
from annotation.domain.agreement.summary import Summary, overall_mcc, pooled_by, summarise
from annotation.domain.agreement.tally import Tally, joined, tally
from annotation.models import Coding, Study
from annotation.reliability.copies import Copy, without_copies
from annotation.reliability.pairs import ComparedPair, Filters, comparisons, load, passes

MAX_PERIODS = 16
# Pairs are tallied, and remembered, in batches of this much video. Each pair counts for a minute more.
_SECONDS_A_BATCH, _SECONDS_A_PAIR = 7200, 60


@dataclass(frozen=True)
class CoderPair:
    """`undefined` gives the reason for each AU that has no MCC."""

    coders: list[str]
    clips: int
    overall_mcc: float | None
    mcc: dict[str, float | None]
    undefined: dict[str, str]


@dataclass(frozen=True)
class Period:
    start: date
    overall_mcc: float | None


@dataclass(frozen=True)
class Section(Summary):
    """The figures for some pairs of codings."""

    pairs: int
    clips: int
    subjects: int
    seconds: float
    model_labelled: bool
    coder_pairs: list[CoderPair]
    drift: list[Period]


@dataclass(frozen=True)
class Report:
    """Shared suggestions inflate agreement, so assisted pairs are never pooled with independent ones."""

    study: Study
    filters: Filters
    study_clips: int
    independent: Section | None
    assisted: Section | None
    copies: list[Copy]


def compared_pairs(user: Actor, study: Study, filters: Filters) -> tuple[list[ComparedPair], list[Copy]]:
    found, copies = without_copies(comparisons(user, study, filters))
    return [pair for pair in found if passes(pair, filters)], copies


def next_with_disagreements(
    user: Actor, study: Study, filters: Filters, assisted: bool, au: list[str], cell: str, start: int
) -> tuple[int, ComparedPair] | None:
    """The first pair from `start` on that adds to a cell of the report, and its number."""
    found = [two for two in compared_pairs(user, study, filters)[0] if two.assisted == assisted][start:]
    for number, (comparison, pair) in enumerate(zip(found, load(found), strict=True), start):
        if disagreements(pair, facs.in_order(au or study.aus), cell):
            return number, comparison
    return None


def reliability(user: Actor, study: Study, filters: Filters | None = None) -> Report:
    filters = filters or Filters()
    found, copies = compared_pairs(user, study, filters)
    found.sort(key=lambda two: max(two.first.at, two.second.at))
    independent, assisted = (tuple(two for two in found if two.assisted == flag) for flag in (False, True))
    first, second = (_section(some, tuple(study.aus)) if some else None for some in (independent, assisted))
    clips = study.clips.filter(subject__allows_sharing=True) if filters.shared else study.clips.all()
    return Report(study, filters, clips.count(), first, second, copies)


@lru_cache(maxsize=16)
def _section(found: tuple[ComparedPair, ...], aus: tuple[str, ...]) -> Section:
    """Submissions never change, so the same ones always give the same figures."""
    sums = joined([_tally_of(some, aus) for some in _in_batches(found)])
    subjects, clips = [two.first.subject for two in found], [two.first.clip for two in found]
    return Section(
        **vars(summarise(sums, subjects, clips)),
        pairs=len(found),
        clips=len(set(clips)),
        subjects=len(set(subjects)),
        seconds=sum({two.first.clip: two.first.seconds for two in found}.values()),
        model_labelled=any(entry.origin == Coding.Origin.MODEL for two in found for entry in two),
        coder_pairs=_coder_pairs([two.coders for two in found], sums.counts, aus),
        drift=_drift([two.day for two in found], sums.counts),
    )


def _in_batches(found: Sequence[ComparedPair]) -> list[tuple[ComparedPair, ...]]:
    """With the newest last, another pair leaves all batches but the last as they were."""
    batches = np.cumsum([two.first.seconds + _SECONDS_A_PAIR for two in found]) // _SECONDS_A_BATCH
    return [
        tuple(two for _, two in batch)
        for _, batch in groupby(zip(batches, found, strict=True), itemgetter(0))
    ]


@lru_cache(maxsize=128)
def _tally_of(batch: tuple[ComparedPair, ...], aus: tuple[str, ...]) -> Tally:
    return tally(load(batch), aus)


def _coder_pairs(coders: list[tuple[str, ...]], counts: np.ndarray, aus: Sequence[str]) -> list[CoderPair]:
    clips, pooled = Counter(coders), pooled_by(counts, coders)
    tables = np.array(list(pooled.values()))
    pairs = []
    scores = mcc(tables).tolist(), mcc(tables.sum(axis=1)).tolist()
    for two, own, by_au, overall in zip(pooled, tables, *scores, strict=True):
        values = dict(zip(aus, map(defined, by_au), strict=True))
        reasons = {au: why_undefined(own[n]) for n, au in enumerate(aus) if values[au] is None}
        pairs.append(CoderPair(list(two), clips[two], defined(overall), values, reasons))
    return pairs


def _drift(days: list[date], counts: np.ndarray) -> list[Period]:
    first = min(days)
    length = timedelta((max(days) - first).days // MAX_PERIODS + 1)
    starts = [first + (day - first) // length * length for day in days]
    return [Period(start, overall_mcc(own)) for start, own in pooled_by(counts, starts).items()]
