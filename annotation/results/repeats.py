"""Having a coder redo clips, blind to their own first coding, for intra-rater agreement."""

from datetime import timedelta
from random import SystemRandom

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.assignment.assignment import coder_called
from annotation.coding import lifecycle
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.models import Coding, Study, Submission
from annotation.reliability.pairs import COMPARED_KINDS

MAX_REPEATS, MAX_DAYS = 500, 3650
# Sooner than this, a coder may be remembering a clip instead of coding it.
USUAL_DAYS = 14


def repeats_in(study: Study) -> QuerySet[Coding]:
    return Coding.objects.filter(clip__study=study, clip__binned_at=None, kind=Coding.Kind.REPEAT)


def originals_in(study: Study) -> QuerySet[Submission]:
    """First submissions that a person made without suggestions."""
    unaided = {"coding__origin": Coding.Origin.HUMAN, "coding__assisted_by": ""}
    return Submission.objects.filter(
        coding__clip__study=study, coding__kind__in=COMPARED_KINDS, is_first=True, **unaided
    )


@transaction.atomic
def assign(user: Actor, study: Study, coder: str, count: int, days: int = USUAL_DAYS) -> int:
    """Put a random sample of up to `count` of the coder's clips in their queue. Returns how many."""
    permissions.require(user, study, permissions.LEADS)
    account = coder_called(study, coder)
    long_ago = originals_in(study).filter(
        coder=coder,
        coding__coder=coder,
        coding__status=Coding.Status.SUBMITTED,
        coding__submitted_at__lte=timezone.now() - timedelta(days),
    )
    clips = study.clips.filter(pk__in=long_ago.values("coding__clip"), subject__allows_coding=True)
    lifecycle.lock_clips(clips.values("pk"))
    free = list(clips.exclude(pk__in=repeats_in(study).values("clip")).values_list("pk", flat=True))
    if not free:
        when = f" at least {days} days ago" if days else ""
        raise UserError(f"{coder} has no clip left to redo that they submitted{when} without suggestions.")
    made = Coding.objects.bulk_create(
        Coding(clip_id=clip, user=account, coder=coder, kind=Coding.Kind.REPEAT, assigned=True, blind=True)
        for clip in SystemRandom().sample(free, min(count, len(free)))
    )
    return len(made)
