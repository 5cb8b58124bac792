"""Sharing clips among coders, and moving work from one to another."""

from collections import defaultdict
from collections.abc import Collection
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet, Sum

from annotation.assignment import sampling
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, NotAllowed, UserError
from annotation.models import Clip, Coding, Exposure, Plan, Study
from annotation.models.codings import OPEN_STATUSES, OWN_KINDS

# Opening a clip leaves an untouched coding behind. That is not work that anyone has taken on.
TAKEN_ON = Q(assigned=True) | Q(blind=True) | ~Q(status=Coding.Status.NOT_STARTED)
UNTOUCHED = Q(status=Coding.Status.NOT_STARTED, kind__in=OWN_KINDS)


def coders_of(study: Study) -> QuerySet[User]:
    members = User.objects.filter(memberships__study=study, memberships__role__in=permissions.CODERS)
    return members.order_by("username")


def coder_called(study: Study, name: str) -> User:
    return permissions.get_or_404(coders_of(study), f"lead or coder “{name}” in {study}", username=name)


def plan_of(study: Study) -> Plan | None:
    return Plan.objects.filter(study=study).first()


def work_in(study: Study) -> QuerySet[Coding]:
    return Coding.objects.filter(TAKEN_ON, clip__study=study, clip__binned_at=None, kind__in=OWN_KINDS)


@transaction.atomic
def share_out(
    user: Actor,
    study: Study,
    coders: Collection[str],
    check_share: float = 0.1,
    unassisted_share: float = 0.1,
    afresh: bool = False,
) -> Plan:
    """Give out every clip that nobody has, now and as more arrive. `afresh` first frees unstarted work."""
    permissions.require(user, study, permissions.LEADS)
    if not coders:
        raise UserError("Choose at least one coder.")
    plan = _locked_plan(study)
    _set_shares(plan, check_share, unassisted_share)
    plan.coders.set(coder_called(study, name) for name in coders)
    if afresh:
        work_in(study).filter(UNTOUCHED, assigned=True).exclude(kind=Coding.Kind.PRACTICE).delete()
    sampling.sample_new(plan)
    _Dealer(plan).deal(sampling.codable(study))
    return plan


@transaction.atomic
def set_unassisted_share(user: Actor, study: Study, share: float) -> Plan:
    """Draw clips to be coded without suggestions. It needs no sharing out, so it serves someone alone."""
    permissions.require(user, study, permissions.LEADS)
    catch_up(study)
    plan = _locked_plan(study)
    _set_shares(plan, plan.check_share, share)
    sampling.sample_new(plan)
    # Clips that were passed over are drawn again, and one of them may have become a check.
    _Dealer(plan).deal(sampling.codable(study).filter(is_check=True))
    return plan


def _locked_plan(study: Study) -> Plan:
    nothing_drawn = {"check_share": 0, "unassisted_share": 0}
    return Plan.objects.select_for_update().get_or_create(nothing_drawn, study=study)[0]


def _set_shares(plan: Plan, check_share: float, unassisted_share: float) -> None:
    if not (0 <= check_share <= 1 and 0 <= unassisted_share <= 1):
        raise UserError("A share must lie between 0 and 100%.")
    if check_share > plan.check_share or unassisted_share > plan.unassisted_share:
        sampling.forget_unsampled(plan.study)
    plan.check_share, plan.unassisted_share = check_share, unassisted_share
    plan.save()


def catch_up(study: Study, clip: Clip | None = None) -> None:
    """Draw and give out the clips that have arrived; with `clip`, only if it is one of them.

    This runs before anyone sees a queue or opens a clip, not inside ingest, so that a batch is drawn
    together and with the tags that it was given on arrival.
    """
    arrived = sampling.codable(study).filter(draw=None)
    if plan_of(study) and (arrived.filter(pk=clip.pk) if clip else arrived).exists():
        with transaction.atomic():
            plan = Plan.objects.select_for_update().get(study=study)
            first = min(arrived.values_list("pk", flat=True), default=None)
            if first is not None:
                sampling.sample_new(plan)
                _Dealer(plan).deal(sampling.codable(study).filter(pk__gte=first))


def queue(user: User, study: Study) -> QuerySet[Coding]:
    """What is begun, then practice, then the rest by name: nothing in the order tells which are checks."""
    catch_up(study)
    own = work_in(study).filter(user=user, status__in=OPEN_STATUSES, clip__subject__allows_coding=True)
    later = Q(status=Coding.Status.NOT_STARTED), ~Q(kind=Coding.Kind.PRACTICE)
    ranked = own.alias(unstarted=later[0], real=later[1])
    return ranked.select_related("clip__subject", "clip__study").order_by(
        "unstarted", "real", "clip__subject__code", "clip__name"
    )


def coding_to_manage(user: Actor, coding_id: int) -> Coding:
    """Who has a clip is no secret from a lead who is coding it blind. The labels stay behind the gate."""
    led = (
        Coding.objects.filter(clip__study__in=permissions.study_ids(user, permissions.LEADS))
        if user
        else Coding.objects.all()
    )
    own = Coding.objects.filter(user=user, clip__in=permissions.visible_clips(user))
    return permissions.get_or_404(
        (led | own).filter(kind__in=OWN_KINDS).select_related("clip__study"), "such coding", pk=coding_id
    )


@transaction.atomic
def reassign(user: Actor, coding: Coding, coder: str) -> Coding:
    """Work that is begun goes along with the coding. The edit log keeps who did what."""
    clip = coding.clip
    permissions.require(user, clip.study, permissions.LEADS)
    coding, heir = Coding.objects.select_for_update().get(pk=coding.pk), coder_called(clip.study, coder)
    if coding.submissions.exists() or coding.kind == Coding.Kind.PRACTICE:
        raise Conflict("Practice, and work that has been submitted once, stay with their coder.")
    others = clip.codings.filter(kind__in=OWN_KINDS, coder=heir.username).exclude(pk=coding.pk)
    if others.filter(TAKEN_ON).exists():
        raise Conflict(f"{heir} already has a coding of {clip}.")
    if coding.blind and permissions.has_been_shown(heir, clip):
        raise NotAllowed(f"{heir} has been shown labels or suggestions for {clip}, so cannot code it blind.")
    others.delete()
    if coding.revision and coding.user != heir:
        permissions.record_shown(coding.user, [clip.pk])
    coding.user, coding.coder, coding.assigned = heir, heir.username, True
    coding.save(update_fields=["user", "coder", "assigned"])
    return coding


def release(user: Actor, coding: Coding) -> None:
    """Drop a coding that has no work in it. A coder can drop only what they took on themselves."""
    if coding.assigned or user is None or coding.user_id != user.pk:
        permissions.require(user, coding.clip.study, permissions.LEADS)
    if not Coding.objects.filter(UNTOUCHED, pk=coding.pk).delete()[0]:
        raise Conflict("This coding has been started. Reassign it instead.")


class _Dealer:
    """Gives each coding to the coder with the least video left to code.

    Clips and ties go in a seeded random order: in a regular one, a break in the pattern would show a check.
    """

    def __init__(self, plan: Plan) -> None:
        self.study = plan.study
        self.coders = list(coders_of(self.study).filter(pk__in=plan.coders.all()))
        left = work_in(self.study).filter(status__in=OPEN_STATUSES)
        self.seconds_left = defaultdict(float, left.values_list("coder").annotate(Sum("clip__duration")))
        self.random = Random(self.study.seed)
        self.new: list[Coding] = []

    def deal(self, clips: QuerySet[Clip]) -> None:
        codings = Coding.objects.filter(clip__in=clips, kind__in=OWN_KINDS)
        held: dict[int, dict[str, str]] = defaultdict(dict)
        for clip_id, coder, kind in codings.filter(TAKEN_ON).values_list("clip", "coder", "kind"):
            held[clip_id][coder] = kind
        self.shown = set(Exposure.objects.filter(clip__in=clips).values_list("clip", "user"))
        listed = list(clips.only("duration", "is_check", "unassisted", "study").order_by("pk"))
        for clip in self.random.sample(listed, len(listed)):
            for kind in (Coding.Kind.PRIMARY, Coding.Kind.SECOND)[: 1 + clip.is_check]:
                if kind not in held[clip.pk].values():
                    self._give(clip, kind, held[clip.pk])
        self._store(codings.exclude(TAKEN_ON))

    def _give(self, clip: Clip, kind: str, held: dict[str, str]) -> None:
        free = [user for user in self.coders if user.username not in held]
        fresh = [user for user in free if (clip.pk, user.pk) not in self.shown]
        blind = bool(fresh) and (clip.is_check or clip.unassisted)
        if candidates := fresh if blind or kind == Coding.Kind.SECOND else free:
            user = min(candidates, key=lambda user: (self.seconds_left[user.username], self.random.random()))
            self.seconds_left[user.username] += clip.duration
            held[user.username] = kind
            self.new.append(
                Coding(clip=clip, user=user, coder=user.username, kind=kind, assigned=True, blind=blind)
            )

    def _store(self, left_behind: QuerySet[Coding]) -> None:
        """A coding left behind is kept, because its coder may still have the editor open."""
        given = {coding.clip_id for coding in self.new}
        old = {
            (clip, coder): pk
            for pk, clip, coder in left_behind.values_list("pk", "clip", "coder")
            if clip in given
        }
        Coding.objects.filter(pk__in=old.values()).update(kind=Coding.Kind.SECOND)
        for coding in self.new:
            coding.pk = old.get((coding.clip_id, coding.coder))
        Coding.objects.bulk_update(
            [c for c in self.new if c.pk], ["kind", "assigned", "blind"], batch_size=500
        )
        Coding.objects.bulk_create([c for c in self.new if not c.pk])
