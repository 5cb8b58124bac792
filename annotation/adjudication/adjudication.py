"""Settling two codings into a consensus. The codings themselves never change."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce

from annotation.adjudication.comparing import standing_submission
from annotation.coding import editing
from annotation.core import permissions
from annotation.domain.agreement.consensus import starting_consensus
from annotation.domain.errors import Conflict, NotAllowed, UserError
from annotation.domain.labels import Interval, Labels
from annotation.models import Clip, Coding, Decision, Study
from annotation.reliability.pairs import COMPARED_KINDS

CONSENSUS = "consensus"


def submitted_codings(codings: QuerySet[Coding]) -> QuerySet[Coding]:
    """The primary coder's first."""
    submitted = codings.filter(kind__in=COMPARED_KINDS, status=Coding.Status.SUBMITTED)
    return submitted.order_by("kind", "pk")


def clips_to_settle(user: User, study: Study) -> QuerySet[Clip]:
    """Clips that two coders have submitted, each with the `stage` of its consensus. Open ones come first."""
    permissions.require(user, study, permissions.LEADS)
    codings = Coding.objects.filter(clip__study=study)
    seconded = submitted_codings(codings).filter(kind=Coding.Kind.SECOND).values("clip")
    of_those = submitted_codings(Coding.objects.filter(clip__in=seconded)).order_by().values("clip")
    twice = of_those.annotate(coders=Count("pk")).filter(coders__gt=1).values("clip")
    status = Coding.objects.filter(clip=OuterRef("pk"), kind=Coding.Kind.CONSENSUS).values("status")
    clips = study.clips.filter(pk__in=twice, subject__allows_coding=True).exclude(
        pk__in=permissions.blind_clip_ids(user)
    )
    staged = clips.annotate(stage=Coalesce(Subquery(status), Value(Coding.Status.NOT_STARTED)))
    return staged.select_related("subject").order_by("stage", "subject__code", "name")


def unsettled(clips: QuerySet[Clip]) -> QuerySet[Clip]:
    return clips.exclude(Q(stage=Coding.Status.SUBMITTED))


@transaction.atomic
def consensus_of(user: User, clip: Clip) -> Coding:
    """The clip's consensus. Until someone edits it, it is what the first two coders agreed."""
    permissions.require(user, clip.study, permissions.LEADS)
    if permissions.blind_clip_ids(user).filter(clip=clip).exists():
        raise NotAllowed(f"You are still coding {clip} blind. Submit your coding first.")
    two = list(submitted_codings(clip.codings.all())[:2])
    if len(two) < 2:
        raise UserError(f"{clip} needs two submitted codings before it can be adjudicated.")
    by_model = any(coding.origin == Coding.Origin.MODEL for coding in two)
    consensus, _ = clip.codings.get_or_create(
        kind=Coding.Kind.CONSENSUS,
        defaults={
            "coder": CONSENSUS,
            "user": user,
            "origin": Coding.Origin.MODEL if by_model else Coding.Origin.HUMAN,
        },
    )
    if consensus.status == Coding.Status.NOT_STARTED:
        agreed = starting_consensus(*(standing_submission(coding, latest=True).labels() for coding in two))
        editing.prefill(consensus, _within(agreed, clip.study.aus), two[0].assisted_by or two[1].assisted_by)
    permissions.record_shown(user, [clip.pk])
    return consensus


def _within(labels: Labels, aus: list[str]) -> Labels:
    return Labels(
        labels.frame_count, tuple(i for i in labels.intervals if i.au in aus), labels.coded & set(aus)
    )


def decide(
    user: User, consensus: Coding, au: str, onset: int, offset: int, reason: str | None = None
) -> Decision:
    """Note that a disagreement is settled. Without a `reason`, an earlier one is kept."""
    if consensus.kind != Coding.Kind.CONSENSUS:
        raise UserError("Only a consensus has decisions.")
    permissions.require(user, consensus.clip.study, permissions.LEADS)
    if not consensus.is_open:
        raise Conflict("The consensus has been submitted. Reopen it to change it.")
    Interval(au, onset, offset).check(consensus.clip.frame_count)
    changes = {"user": user} | ({} if reason is None else {"reason": reason})
    return consensus.decisions.update_or_create(au=au, onset=onset, offset=offset, defaults=changes)[0]
