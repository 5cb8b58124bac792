"""The reliability report of a study."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from django.core.cache import cache

from annotation.access import Actor
from annotation.domain.agreement.statistics import defined, mcc, why_undefined
from annotation.domain.agreement.summary import Summary, overall_mcc, pooled_by, summarise
from annotation.domain.agreement.tally import tally
from annotation.models import Coding, Study
from annotation.reliability.pairs import Comparison, Filters, comparisons, load

MOST_PERIODS = 16
_CACHE_SECONDS = 24 * 3600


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


def reliability(user: Actor, study: Study, filters: Filters | None = None) -> Report:
    filters = filters or Filters()
    found = comparisons(user, study, filters)
    independent, assisted = ([two for two in found if two.assisted == flag] for flag in (False, True))
    sections = (_remembered(some, study.aus) if some else None for some in (independent, assisted))
    clips = study.clips.filter(subject__allows_sharing=True) if filters.shared else study.clips.all()
    return Report(study, filters, clips.count(), *sections)


def _remembered(found: list[Comparison], aus: Sequence[str]) -> Section:
    """Submissions never change, so the same ones always give the same figures."""
    entries = [(e.submission, e.subject, e.coder, e.origin, e.at.microsecond) for two in found for e in two]
    key = "reliability-" + hashlib.sha256(repr((entries, aus)).encode()).hexdigest()
    if (section := cache.get(key)) is None:
        section = _section(found, aus)
        cache.set(key, section, _CACHE_SECONDS)
    return section


def _section(found: list[Comparison], aus: Sequence[str]) -> Section:
    sums = tally(load(found), aus)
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


def _coder_pairs(coders: list[tuple[str, ...]], counts: np.ndarray, aus: Sequence[str]) -> list[CoderPair]:
    clips = Counter(coders)
    pairs = []
    for two, own in pooled_by(counts, coders).items():
        values = dict(zip(aus, map(defined, mcc(own).tolist()), strict=True))
        reasons = {au: why_undefined(row) for au, row in zip(aus, own, strict=True) if values[au] is None}
        pairs.append(CoderPair(list(two), clips[two], overall_mcc(own), values, reasons))
    return pairs


def _drift(days: list[date], counts: np.ndarray) -> list[Period]:
    first = min(days)
    length = timedelta((max(days) - first).days // MOST_PERIODS + 1)
    starts = [first + (day - first) // length * length for day in days]
    return [Period(start, overall_mcc(own)) for start, own in pooled_by(counts, starts).items()]
