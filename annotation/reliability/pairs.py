"""Which first submissions are compared with which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import combinations, groupby
from typing import NamedTuple

from django.db.models import Case, Exists, OuterRef, When
from django.db.models.functions import Length

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.agreement.sweep import Pair, Version
from annotation.media.stored import read_clock
from annotation.models import Clip, Coding, Study, Submission

COMPARED_KINDS = (Coding.Kind.PRIMARY, Coding.Kind.SECOND)
PAIRS_A_QUERY = 400


@dataclass(frozen=True)
class Filters:
    """`coder` and `other` are in either order. The dates are those of a pair's later submission."""

    subject: str = ""
    tag: str = ""
    coder: str = ""
    other: str = ""
    since: date | None = None
    until: date | None = None
    shared: bool = False  # only the subjects who allow sharing, as in a release


class FirstSubmission(NamedTuple):
    """A first submission, without its labels."""

    submission: int
    coding: int
    clip: int
    subject: int
    seconds: float
    coder: str
    origin: str
    at: datetime
    assisted_by: str
    imported: bool
    size: int  # of its packed labels
    had_been_shown: bool


class ComparedPair(NamedTuple):
    first: FirstSubmission
    second: FirstSubmission

    @property
    def day(self) -> date:
        return max(self.first.at, self.second.at).date()

    @property
    def coders(self) -> tuple[str, ...]:
        return tuple(sorted((self.first.coder, self.second.coder)))

    @property
    def assisted(self) -> bool:
        first, second = self
        return bool(first.assisted_by or first.had_been_shown or second.assisted_by or second.had_been_shown)


def shown_before() -> Exists:
    """True of a submission whose coder had been shown labels or suggestions for the clip."""
    own = permissions.exposures_of("coding__clip").filter(user=OuterRef("user"))
    return Exists(own.filter(at__lt=OuterRef("at")))


def comparisons(user: Actor, study: Study, filters: Filters) -> list[ComparedPair]:
    """Every two coders of each chosen clip, the primary coder first. `passes` applies the other filters."""
    firsts = Submission.objects.filter(is_first=True, coding__kind__in=COMPARED_KINDS)
    seconds = Submission.objects.filter(is_first=True, coding__kind=Coding.Kind.SECOND)
    clips = study.clips.filter(pk__in=seconds.values("coding__clip"))
    if filters.shared:
        clips = clips.filter(subject__allows_sharing=True)
    if filters.subject:
        clips = clips.filter(subject__code=filters.subject)
    if filters.tag:
        clips = clips.filter(tags__name=filters.tag.lower())
    # Not nested in the query, which PostgreSQL would plan badly until it has statistics on new rows.
    permissions.whole_view(user, study, clips)
    rows = (
        firsts.filter(coding__clip__in=clips)
        .order_by("coding__clip", "coding__kind", "coding")
        .values_list(
            *("pk", "coding", "coding__clip", "coding__clip__subject", "coding__clip__duration"),
            *("coder", "coding__origin", "at", "coding__assisted_by", "coding__imported"),
            Length("rows"),
            Case(When(coding__imported=False, then=shown_before()), default=False),
        )
    )
    by_clip = groupby(map(FirstSubmission._make, rows), lambda entry: entry.clip)
    found = (ComparedPair(*two) for _, entries in by_clip for two in combinations(entries, 2))
    return [pair for pair in found if pair.first.coder != pair.second.coder]


def passes(comparison: ComparedPair, filters: Filters) -> bool:
    first, second = comparison
    in_time = (filters.since or date.min) <= comparison.day <= (filters.until or date.max)
    return in_time and {filters.coder, filters.other} <= {"", first.coder, second.coder}


def load(found: Sequence[ComparedPair]) -> Iterator[Pair]:
    """The labels and clocks, a few hundred clips at a time."""
    for start in range(0, len(found), PAIRS_A_QUERY):
        some = found[start : start + PAIRS_A_QUERY]
        stored = Submission.objects.filter(pk__in={entry.submission for two in some for entry in two})
        versions = {
            pk: Version(rows, coded) for pk, rows, coded in stored.values_list("pk", "rows", "coded_aus")
        }
        clips = Clip.everything.defer("transcript", "attributes").in_bulk({two.first.clip for two in some})
        for first, second in some:
            yield Pair(
                versions[first.submission], versions[second.submission], read_clock(clips[first.clip].folder)
            )
