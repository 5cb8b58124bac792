"""Assigning clips to coders."""

from collections import defaultdict
from collections.abc import Collection
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum

from annotation.assignment import sampling
from annotation.blinding import blinding
from annotation.coding import lifecycle, managing
from annotation.core import bulk, permissions
from annotation.core.permissions import Actor, coders_of
from annotation.domain.errors import UserError
from annotation.models import Clip, Coding, Plan, Study
from annotation.models.codings import OPEN_STATUSES, OWN_KINDS, QUEUED_KINDS, TAKEN_ON
from annotation.models.lab import DEFAULT_SHARE

UNTOUCHED = Q(status=Coding.Status.NOT_STARTED, kind__in=OWN_KINDS)


def coder_called(study: Study, name: str) -> User:
    return permissions.get_or_404(coders_of(study), f"lead or coder “{name}” in {study}", username=name)


def plan_of(study: Study) -> Plan | None:
    return Plan.objects.filter(study=study).first()


def work_in(study: Study, kinds: Collection[str] = OWN_KINDS) -> QuerySet[Coding]:
    return Coding.objects.filter(TAKEN_ON, clip__study=study, clip__binned_at=None, kind__in=kinds)


@transaction.atomic
def share_out(
    user: Actor,
    study: Study,
    coders: Collection[str],
    check_share: float = DEFAULT_SHARE,
    unassisted_share: float = DEFAULT_SHARE,
    afresh: bool = False,
) -> Plan:
    """Assign every clip that nobody has, now and as more arrive. `afresh` first frees unstarted work."""
    permissions.require(user, study, permissions.LEADS)
    if not coders:
        raise UserError("Choose at least one coder.")
    plan = _locked_plan(study)
    _set_shares(plan, check_share, unassisted_share)
    plan.coders.set(coder_called(study, name) for name in coders)
    if afresh:
        managing.drop_unstarted(work_in(study).filter(assigned=True).exclude(kind=Coding.Kind.PRACTICE))
    sampling.sample_new(plan)
    _Assigner(plan).assign(sampling.codable(study))
    return plan


@transaction.atomic
def set_unassisted_share(user: Actor, study: Study, share: float) -> Plan:
    """Sample clips to be coded without suggestions. It assigns none, so it serves someone alone."""
    permissions.require(user, study, permissions.LEADS)
    catch_up(study)
    plan = _locked_plan(study)
    _set_shares(plan, plan.check_share, share)
    sampling.sample_new(plan)
    # Clips that were passed over get another chance, and one of them may have become a check.
    _Assigner(plan).assign(sampling.codable(study).filter(is_check=True))
    return plan


def _locked_plan(study: Study) -> Plan:
    no_samples = {"check_share": 0, "unassisted_share": 0}
    return Plan.objects.select_for_update().get_or_create(no_samples, study=study)[0]


def _set_shares(plan: Plan, check_share: float, unassisted_share: float) -> None:
    if not (0 <= check_share <= 1 and 0 <= unassisted_share <= 1):
        raise UserError("A share must lie between 0 and 100%.")
    if check_share > plan.check_share or unassisted_share > plan.unassisted_share:
        sampling.forget_unsampled(plan.study)
    plan.check_share, plan.unassisted_share = check_share, unassisted_share
    plan.save()


def catch_up(study: Study, clip: Clip | None = None) -> None:
    """Sample and assign the clips that have arrived; with `clip`, only if it is one of them.

    This runs before anyone sees a queue or opens a clip, not inside ingest, so that a batch is sampled
    together and with the tags that it was given on arrival.
    """
    arrived = sampling.codable(study).filter(eligibility=None)
    if plan_of(study) and (arrived.filter(pk=clip.pk) if clip else arrived).exists():
        with transaction.atomic():
            plan = Plan.objects.select_for_update().get(study=study)
            first = min(arrived.values_list("pk", flat=True), default=None)
            if first is not None:
                sampling.sample_new(plan)
                _Assigner(plan).assign(sampling.codable(study).filter(pk__gte=first))


def queue(user: User, study: Study) -> QuerySet[Coding]:
    """What is begun, then practice, then the rest by name or shuffled: no order tells which are checks."""
    catch_up(study)
    own = work_in(study, QUEUED_KINDS).filter(
        user=user, status__in=OPEN_STATUSES, clip__subject__allows_coding=True
    )
    later = Q(status=Coding.Status.NOT_STARTED), ~Q(kind=Coding.Kind.PRACTICE)
    ranked = own.alias(unstarted=later[0], real=later[1])
    return ranked.select_related("clip__subject", "clip__study").order_by(
        "unstarted", "real", *blinding.clip_order(study.shuffles_clips, "clip__")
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
        (led | own).exclude(kind=Coding.Kind.SUGGESTION).select_related("clip__study"),
        "such coding",
        pk=coding_id,
    )


def reassign(user: Actor, coding: Coding, coder: str) -> Coding:
    permissions.require(user, coding.clip.study, permissions.LEADS)
    managing.reassign(user, coding, coder_called(coding.clip.study, coder))
    return coding


class _Assigner:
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

    def assign(self, clips: QuerySet[Clip]) -> None:
        lifecycle.lock_clips(clips.values("pk"))
        settled = Coding.objects.standing().filter(clip=OuterRef("pk"), kind=Coding.Kind.CONSENSUS)
        clips = clips.filter(~Exists(settled))
        codings = Coding.objects.filter(clip__in=clips, kind__in=OWN_KINDS)
        held: dict[int, dict[str, str]] = defaultdict(dict)
        for clip_id, coder, kind in codings.filter(TAKEN_ON).values_list("clip", "coder", "kind"):
            held[clip_id][coder] = kind
        self.shown = permissions.who_was_shown(clips)
        listed = list(clips.only("duration", "is_check", "unassisted", "study").order_by("pk"))
        for clip in self.random.sample(listed, len(listed)):
            for kind in (Coding.Kind.PRIMARY, Coding.Kind.SECOND)[: 1 + clip.is_check]:
                if kind not in held[clip.pk].values():
                    self._give(clip, kind, held[clip.pk])
        self._store(codings.exclude(TAKEN_ON))

    def _give(self, clip: Clip, kind: str, held: dict[str, str]) -> None:
        free = [user for user in self.coders if user.username not in held]
        fresh = [user for user in free if user.pk not in self.shown[clip.pk]]
        blind = bool(fresh) and (clip.is_check or clip.unassisted)
        if candidates := fresh if blind or kind == Coding.Kind.SECOND else free:
            user = min(candidates, key=lambda user: (self.seconds_left[user.username], self.random.random()))
            self.seconds_left[user.username] += clip.duration
            held[user.username] = kind
            self.new.append(
                Coding(clip=clip, user=user, coder=user.username, kind=kind, assigned=True, blind=blind)
            )

    def _store(self, left_behind: QuerySet[Coding]) -> None:
        """A preview is kept, because its coder may still have the editor open."""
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
        added = [c for c in self.new if not c.pk]
        varying = ("clip_id", "user_id", "coder", "kind", "blind")
        bulk.Rows.like(Coding(assigned=True)).insert(**{f: [getattr(c, f) for c in added] for f in varying})
