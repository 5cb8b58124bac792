"""The random samples: clips for double coding, and clips that are coded without suggestions."""

from collections import defaultdict
from operator import attrgetter

from django.db.models import QuerySet

from annotation.core import bulk, permissions
from annotation.domain.sampling import Stratum, sample
from annotation.models import Clip, Coding, Eligibility, Plan, Study
from annotation.models.codings import OPEN_STATUSES, TAKEN_ON

_KINDS = (Coding.Kind.PRIMARY, Coding.Kind.SECOND)


def codable(study: Study) -> QuerySet[Clip]:
    return study.clips.filter(subject__allows_coding=True)


def sample_new(plan: Plan) -> None:
    """Give the clips that have had no chance yet their chance to be sampled."""
    study = plan.study
    new = _eligibility(plan, codable(study).filter(eligibility=None))
    strata = _strata(study)
    checks = _sample(study, "is_check", "for_check", plan.check_share, strata, new)
    for pk in checks:
        new[pk].for_unassisted = False
    unassisted = _sample(study, "unassisted", "for_unassisted", plan.unassisted_share, strata, new)
    fields = ("clip_id", "for_check", "for_unassisted")
    bulk.insert(Eligibility, fields, map(attrgetter(*fields), new.values()))
    _blind_open_codings(study.clips.filter(pk__in=bulk.ids(checks | unassisted)))


def forget_unsampled(study: Study) -> None:
    """Give the clips that were not sampled another chance, for when a share has been raised."""
    Eligibility.objects.filter(clip__study=study, clip__is_check=False, clip__unassisted=False).delete()


def _eligibility(plan: Plan, clips: QuerySet[Clip]) -> dict[int, Eligibility]:
    """A clip can be sampled only if those who would code it have seen neither labels nor suggestions."""
    everyone = permissions.coders_of(plan.study)
    ticked = set(everyone.filter(pk__in=plan.coders.all()).values_list("pk", flat=True))
    coders = ticked or set(everyone.values_list("pk", flat=True))
    shown = permissions.who_was_shown(clips)
    work = defaultdict(list)
    taken_on = Coding.objects.filter(TAKEN_ON, clip__in=clips, kind__in=_KINDS)
    for coding in taken_on.values_list(
        "clip_id", "user_id", "kind", "status", "assisted_by", "submitted_at", named=True
    ):
        work[coding.clip_id].append(coding)

    def can_be_blind(clip: int, wanted: int) -> bool:
        held, seen = work[clip], shown[clip]
        primaries = (coding for coding in held if coding.kind == Coding.Kind.PRIMARY)
        if any(c.assisted_by or (c.user_id in seen and not c.submitted_at) for c in primaries):
            return False
        if not ticked and not held:
            # Nobody is assigned, so anyone may be the first to code it.
            return not coders & seen
        free = coders - {coding.user_id for coding in held}
        # A team that is too small is no reason to pass a clip over: the lead can invite someone.
        return len(free - seen) >= min(wanted - len(held), len(free))

    def is_begun(clip: int) -> bool:
        return any(coding.status != Coding.Status.NOT_STARTED for coding in work[clip])

    return {
        pk: Eligibility(
            clip_id=pk, for_check=can_be_blind(pk, 2), for_unassisted=can_be_blind(pk, 1) and not is_begun(pk)
        )
        for pk in clips.values_list("pk", flat=True)
    }


def _strata(study: Study) -> dict[int, Stratum]:
    tags = defaultdict(list)
    for clip, tag in (
        Clip.tags.through.objects.filter(clip__study=study).values_list("clip", "tag").order_by("tag")
    ):
        tags[clip].append(tag)
    return {pk: Stratum(subject, tuple(tags[pk])) for pk, subject in study.clips.values_list("pk", "subject")}


def _sample(
    study: Study, flag: str, part: str, share: float, strata: dict[int, Stratum], new: dict[int, Eligibility]
) -> set[int]:
    before = study.clips.filter(**{f"eligibility__{part}": True}).order_by("pk").values_list("pk", flag)
    earlier = [(strata[pk], chosen) for pk, chosen in before if pk in strata]
    arriving = {pk: strata[pk] for pk, entry in new.items() if getattr(entry, part)}
    sampled = sample(earlier, arriving, share, f"{study.seed} {flag} {len(earlier)}")
    Clip.objects.filter(pk__in=bulk.ids(sampled)).update(**{flag: True})
    return sampled


def _blind_open_codings(clips: QuerySet[Clip]) -> None:
    shown = permissions.who_was_shown(clips)
    under_way = Coding.objects.filter(TAKEN_ON, clip__in=clips, kind__in=_KINDS, status__in=OPEN_STATUSES)
    unaided = under_way.filter(assisted_by="", submitted_at=None).values_list("pk", "clip", "user")
    Coding.objects.filter(pk__in=[pk for pk, clip, user in unaided if user not in shown[clip]]).update(
        blind=True
    )
