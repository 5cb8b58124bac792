"""Settling two codings into a consensus. The codings themselves never change."""

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, Count, Exists, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from annotation.adjudication.comparing import pair_of, standing_submission
from annotation.coding import editing, lifecycle
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.agreement.consensus import starting_consensus
from annotation.domain.agreement.disagreements import disagreements
from annotation.domain.errors import UserError
from annotation.domain.labels import Interval, Labels
from annotation.models import Clip, Coding, Decision, Edit, Study
from annotation.reliability.pairs import COMPARED_KINDS

CONSENSUS = "consensus"
# The stage of a submitted consensus once a coder has submitted again. It sorts before "submitted".
OUTDATED = "outdated"


def submitted_codings(codings: QuerySet[Coding]) -> QuerySet[Coding]:
    """The primary coder's first."""
    return codings.filter(kind__in=COMPARED_KINDS, submitted_at__isnull=False).order_by("kind", "pk")


def _is_outdated() -> Exists:
    later = Coding.objects.filter(clip=OuterRef("clip"), submitted_at__gt=OuterRef("submitted_at"))
    return Exists(later.filter(kind__in=COMPARED_KINDS))


def is_outdated(consensus: Coding) -> bool:
    return Coding.objects.filter(_is_outdated(), pk=consensus.pk).exists()


def clips_to_settle(user: User, study: Study) -> QuerySet[Clip]:
    """Clips that two coders have submitted, each with the `stage` of its consensus. Open ones come first."""
    permissions.require(user, study, permissions.LEADS)
    codings = Coding.objects.filter(clip__study=study)
    seconded = submitted_codings(codings).filter(kind=Coding.Kind.SECOND).values("clip")
    of_those = submitted_codings(Coding.objects.filter(clip__in=seconded)).order_by().values("clip")
    twice = of_those.annotate(coders=Count("pk")).filter(coders__gt=1).values("clip")
    stage = Case(When(_is_outdated(), status=Coding.Status.SUBMITTED, then=Value(OUTDATED)), default="status")
    consensus = Coding.objects.filter(clip=OuterRef("pk"), kind=Coding.Kind.CONSENSUS)
    status = consensus.annotate(stage=stage).values("stage")
    clips = study.clips.filter(pk__in=twice, subject__allows_coding=True).exclude(
        pk__in=permissions.blind_clip_ids(user)
    )
    staged = clips.annotate(stage=Coalesce(Subquery(status), Value(Coding.Status.NOT_STARTED)))
    return staged.select_related("subject").order_by("stage", "subject__code", "name")


def next_to_settle(user: User, clip: Clip) -> Clip | None:
    # Not filtered by stage in the query, which PostgreSQL plans badly until it has statistics on new rows.
    first = clips_to_settle(user, clip.study).exclude(pk=clip.pk).first()
    return first if first and vars(first)["stage"] != Coding.Status.SUBMITTED else None


@transaction.atomic
def consensus_of(user: User, clip: Clip) -> Coding:
    """The clip's consensus. Until someone edits it, it is what the first two coders agreed."""
    permissions.require(user, clip.study, permissions.LEADS)
    lifecycle.lock_clips([clip.pk])
    permissions.show(user, [clip.pk])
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
    return consensus


def require_settled(user: Actor, consensus: Coding) -> None:
    """The consensus starts without what is disputed, so an open disagreement would be exported as absent.

    A disagreement is settled by a decision, or by editing its frames, which is then noted as one.
    """
    two = list(submitted_codings(consensus.clip.codings.all())[:2])
    if len(two) < 2 or (consensus.submitted_at and not is_outdated(consensus)):
        return
    pair = pair_of(*(standing_submission(coding, latest=True) for coding in two))
    decided = set(consensus.decisions.values_list("au", "onset", "offset"))
    places = dict.fromkeys(item[:3] for item in disagreements(pair, consensus.clip.study.aus))
    waiting = [place for place in places if place not in decided]
    start = consensus.edits.filter(kind__in=[Edit.Kind.PREFILL, Edit.Kind.SUBMIT, Edit.Kind.IMPORT]).last()
    before, now = editing.labels_at(consensus, start.revision if start else 0), consensus.labels()
    edited = {au: _scores(before, au) != _scores(now, au) for au in {au for au, _, _ in waiting}}
    if still_open := [(au, on, off) for au, on, off in waiting if not edited[au][on : off + 1].any()]:
        au, onset, offset = still_open[0]
        count = f"{len(still_open)} disagreements are" if len(still_open) > 1 else "1 disagreement is"
        raise UserError(
            f"{count} still open between {two[0].coder} and {two[1].coder}, starting with "
            f"{facs.label(au)} on "
            f"frames {onset}-{offset}. Settle each before you submit the consensus."
        )
    Decision.objects.bulk_create(
        Decision(consensus=consensus, user=user, au=au, onset=onset, offset=offset)
        for au, onset, offset in waiting
    )


def _scores(labels: Labels, au: str) -> np.ndarray:
    """What the lane says on each frame."""
    scores = np.full(labels.frame_count, "", object)
    for interval in labels.lane(au):
        scores[interval.onset : interval.offset + 1] = (
            f"{interval.state} {interval.intensity} {interval.side}"
        )
    return scores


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
    lifecycle.require(consensus, Edit.Kind.EDIT)
    Interval(au, onset, offset).check(consensus.clip.frame_count)
    changes = {"user": user} | ({} if reason is None else {"reason": reason})
    return consensus.decisions.update_or_create(au=au, onset=onset, offset=offset, defaults=changes)[0]
