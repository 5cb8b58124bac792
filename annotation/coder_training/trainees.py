"""Training coders against gold codings."""

from collections.abc import Collection
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Exists, Q, QuerySet

from annotation.adjudication.comparing import pair_of
from annotation.assignment import assignment
from annotation.blinding import blinding
from annotation.core import permissions
from annotation.domain.agreement.statistics import PASS_MARK
from annotation.domain.agreement.summary import Summary, overall_mcc, summarise
from annotation.domain.agreement.tally import tally
from annotation.domain.errors import UserError
from annotation.models import Coding, Study, Submission
from annotation.models.codings import OWN_KINDS


@dataclass(frozen=True)
class Attempt:
    practice: Coding
    gold: Coding
    score: float | None


@dataclass(frozen=True)
class TraineeResult:
    """`summary` has the gold codings as the first coder. It is None until something has been submitted."""

    trainee: str
    left: int
    attempts: list[Attempt]
    summary: Summary | None

    @property
    def score(self) -> float | None:
        return self.summary.overall_mcc if self.summary else None

    @property
    def passed(self) -> bool | None:
        """None while clips are left."""
        return None if self.left or not self.summary else (self.score or 0) >= PASS_MARK

    @property
    def model_labelled(self) -> bool:
        return any(attempt.gold.origin == Coding.Origin.MODEL for attempt in self.attempts)


def gold_codings(study: Study) -> QuerySet[Coding]:
    # They are few, so finding them first is quicker than going through the study's clips.
    gold = Coding.objects.filter(gold=True)
    return gold.filter(clip__in=study.clips.filter(pk__in=gold.values("clip")))


@transaction.atomic
def set_gold(user: User, coding: Coding, gold: bool) -> None:
    """A clip has one gold coding. Taking it away also takes back the practice that nobody has started."""
    permissions.require(user, coding.clip.study, permissions.LEADS)
    of_clip = Coding.objects.filter(clip=coding.clip)
    if gold:
        if coding.status != Coding.Status.SUBMITTED or coding.kind == Coding.Kind.PRACTICE:
            raise UserError("Only a submitted coding can be gold, and not one made for practice.")
        of_clip.update(gold=Q(pk=coding.pk))
    elif coding.gold:
        of_clip.update(gold=False)
        of_clip.filter(assignment.UNTOUCHED, kind=Coding.Kind.PRACTICE).delete()


@transaction.atomic
def give_practice(user: User, study: Study, trainee: str) -> int:
    """Put the gold clips that the trainee has neither coded nor been shown in their queue."""
    permissions.require(user, study, permissions.LEADS)
    learner = assignment.coder_called(study, trainee)
    own = Coding.objects.filter(clip__study=study, kind__in=OWN_KINDS, coder=trainee)
    gold = gold_codings(study).filter(clip__subject__allows_coding=True)
    clips = list(
        gold.exclude(clip__in=own.filter(assignment.TAKEN_ON).values("clip"))
        .filter(~Exists(permissions.exposures_of("clip").filter(user=learner)))
        .values_list("clip", flat=True)
    )
    if not clips:
        raise UserError(f"There is no gold clip that {trainee} has not already been given, coded or seen.")
    own.filter(clip__in=clips).delete()
    Coding.objects.bulk_create(
        Coding(
            clip_id=clip, user=learner, coder=trainee, kind=Coding.Kind.PRACTICE, assigned=True, blind=True
        )
        for clip in clips
    )
    return len(clips)


def results(user: User, study: Study, trainee: str = "") -> list[TraineeResult]:
    """Each trainee's score on their first submissions, which reopening leaves as it is.

    A coder gets only their own.
    """
    practice = Coding.objects.filter(kind=Coding.Kind.PRACTICE, clip__in=gold_codings(study).values("clip"))
    if trainee:
        practice = practice.filter(coder=trainee)
    if permissions.role_of(user, study) in permissions.READERS and trainee != user.username:
        submitted = practice.filter(submissions__is_first=True).values("clip")
        permissions.whole_view(user, study, study.clips.filter(pk__in=submitted))
    else:
        practice = practice.filter(user=user)
    left = practice.values_list("coder").annotate(left=Count("pk", filter=Q(submissions=None)))
    stored = Submission.objects.select_related("coding__clip__subject", "coding__clip__study")
    order = blinding.clip_order(blinding.hidden_from(user, study).order, "coding__clip__")
    tries = stored.filter(coding__in=practice, is_first=True).order_by(*order)
    answers = stored.filter(coding__in=gold_codings(study)).order_by("pk")
    gold = {submission.coding.clip_id: submission for submission in answers}
    scored = [(gold[one.coding.clip_id], one) for one in tries if one.coding.clip_id in gold]
    return [
        _result(name, count, [two for two in scored if two[1].coding.coder == name], study.aus)
        for name, count in left.order_by("coder")
    ]


def _result(
    trainee: str, left: int, scored: list[tuple[Submission, Submission]], aus: Collection[str]
) -> TraineeResult:
    if not scored:
        return TraineeResult(trainee, left, [], None)
    sums = tally((pair_of(*two) for two in scored), list(aus))
    clips = [own.coding.clip for _, own in scored]
    attempts = [
        Attempt(own.coding, gold.coding, overall_mcc(counts))
        for (gold, own), counts in zip(scored, sums.counts, strict=True)
    ]
    return TraineeResult(
        trainee, left, attempts, summarise(sums, [c.subject_id for c in clips], [c.pk for c in clips])
    )
