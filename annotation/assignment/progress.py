"""How far a study's coding has come."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from annotation.assignment import assignment, sampling
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.models import Coding, Study
from annotation.models.codings import OPEN_STATUSES, QUEUED_KINDS, TAKEN_ON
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
    primaries_standing: int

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
    of_checks = work.filter(clip__is_check=True).exclude(kind=Coding.Kind.PRACTICE)
    coders = _by_coder(work)
    # Nearly every clip is counted by its primary coding, in the one pass that counts the coders' work.
    primary = Coding.objects.filter(TAKEN_ON, clip=OuterRef("clip"), kind=Coding.Kind.PRIMARY)
    others = Coding.objects.filter(clip__study=study, clip__binned_at=None, clip__subject__allows_coding=True)
    stand_ins = others.standing().exclude(kind=Coding.Kind.PRIMARY).filter(~Exists(primary.standing()))
    has_primary = dict(stand_ins.values_list("clip", Exists(primary)))
    return StudyProgress(
        clips=clips["all"],
        submitted=sum(coder.primaries_standing for coder in coders) + len(has_primary),
        unassigned=clips["all"]
        - sum(coder.primaries for coder in coders)
        - [*has_primary.values()].count(False),
        checks=clips["checks"],
        checks_submitted=_clips_with_two(of_checks.filter(submitted_at__isnull=False)),
        checks_unassigned=clips["checks"] - _clips_with_two(of_checks),
        unassisted=clips["plain"],
        coders=coders,
    )


def _clips_with_two(codings: QuerySet[Coding]) -> int:
    return codings.values("clip").annotate(coders=Count("pk")).filter(coders__gt=1).count()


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
            primaries_standing=Count("submitted_at", filter=Q(kind=Coding.Kind.PRIMARY)),
        )
    )
    return [CoderProgress(*row) for row in rows]


def find_work(user: Actor, study: Study, q: str = "", coder: str = "", status: str = "") -> QuerySet[Coding]:
    """Consensus codings too. Discarded ones are found only when `status` asks for them."""
    permissions.require(user, study, permissions.LEADS)
    chosen = {name: value for name, value in (("coder", coder), ("status", status)) if value}
    kinds = (
        [Coding.Kind.DISCARDED]
        if status == Coding.Status.DISCARDED
        else [*QUEUED_KINDS, Coding.Kind.CONSENSUS]
    )
    work = Coding.objects.filter(TAKEN_ON, clip__study=study, clip__binned_at=None, kind__in=kinds, **chosen)
    if q:
        work = work.filter(clip__in=find_clips(user, study, q))
    return work.order_by("clip__subject__code", "clip__name", "kind", "pk")


def names_in(study: Study, totals: StudyProgress) -> list[str]:
    """Everyone whose work `find_work` can list."""
    rest = Coding.objects.filter(TAKEN_ON, kind__in=[Coding.Kind.CONSENSUS, Coding.Kind.DISCARDED])
    names = rest.filter(clip__study=study, clip__binned_at=None).values_list("coder", flat=True).distinct()
    return sorted({*names, *(row.coder for row in totals.coders)})


def described(ids: list[int]) -> list[Coding]:
    """One page of codings with their clips. Sorting whole rows would cost more than finding them."""
    found = Coding.objects.select_related("clip__subject", "clip__study").in_bulk(ids)
    return [found[pk] for pk in ids]
