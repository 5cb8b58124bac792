"""How far a study's coding has come."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Sum

from annotation.assignment import assignment, sampling
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.models import Coding, Study
from annotation.models.codings import OPEN_STATUSES
from annotation.studies.clip_search import find_clips

_DONE = Q(status=Coding.Status.SUBMITTED)


@dataclass(frozen=True)
class CoderProgress:
    coder: str
    submitted: int
    in_progress: int
    not_started: int
    active_seconds: float
    video_seconds_left: float
    pace: float | None  # active seconds for each second of video, over what they have submitted
    primaries: int
    primaries_submitted: int

    @property
    def total(self) -> int:
        return self.submitted + self.in_progress + self.not_started

    @property
    def work_seconds_left(self) -> float | None:
        return self.pace and self.pace * self.video_seconds_left


@dataclass(frozen=True)
class StudyProgress:
    clips: int
    submitted: int
    unassigned: int
    checks: int
    checks_submitted: int
    checks_unassigned: int
    unassisted: int
    coders: list[CoderProgress]


def study_progress(user: Actor, study: Study) -> StudyProgress:
    permissions.require(user, study, permissions.LEADS)
    assignment.catch_up(study)
    work = assignment.work_in(study).filter(clip__subject__allows_coding=True)
    clips = sampling.codable(study).aggregate(
        all=Count("pk"),
        checks=Count("pk", filter=Q(is_check=True)),
        plain=Count("pk", filter=Q(unassisted=True)),
    )
    seconds = work.filter(kind=Coding.Kind.SECOND, clip__is_check=True).aggregate(
        all=Count("clip", distinct=True), done=Count("clip", filter=_DONE, distinct=True)
    )
    coders = _by_coder(work)
    return StudyProgress(
        clips=clips["all"],
        submitted=sum(coder.primaries_submitted for coder in coders),
        unassigned=clips["all"] - sum(coder.primaries for coder in coders),
        checks=clips["checks"],
        checks_submitted=seconds["done"],
        checks_unassigned=clips["checks"] - seconds["all"],
        unassisted=clips["plain"],
        coders=coders,
    )


def _by_coder(work: QuerySet[Coding]) -> list[CoderProgress]:
    timed = Q(_DONE, active_seconds__gt=0, imported=False)
    statuses = (Coding.Status.SUBMITTED, Coding.Status.IN_PROGRESS, Coding.Status.NOT_STARTED)
    rows = (
        work.values_list("coder")
        .order_by("coder")
        .annotate(
            **{status.name: Count("pk", filter=Q(status=status)) for status in statuses},
            active=Sum("active_seconds"),
            left=Sum("clip__duration", filter=Q(status__in=OPEN_STATUSES), default=0),
            pace=Sum("active_seconds", filter=timed) / Sum("clip__duration", filter=timed),
            primaries=Count("pk", filter=Q(kind=Coding.Kind.PRIMARY)),
            primaries_submitted=Count("pk", filter=Q(_DONE, kind=Coding.Kind.PRIMARY)),
        )
    )
    return [CoderProgress(*row) for row in rows]


def find_work(user: Actor, study: Study, q: str = "", coder: str = "", status: str = "") -> QuerySet[Coding]:
    permissions.require(user, study, permissions.LEADS)
    chosen = {name: value for name, value in (("coder", coder), ("status", status)) if value}
    work = assignment.work_in(study).filter(**chosen)
    if q:
        work = work.filter(clip__in=find_clips(user, study, q))
    return work.order_by("clip__subject__code", "clip__name", "kind", "pk")


def described(ids: list[int]) -> list[Coding]:
    """One page of codings with their clips. Sorting whole rows would cost more than finding them."""
    found = Coding.objects.select_related("clip__subject", "clip__study").in_bulk(ids)
    return [found[pk] for pk in ids]
