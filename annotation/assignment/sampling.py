"""Drawing the clips that are coded twice, and those that are coded without suggestions."""

from collections import defaultdict

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.domain.sampling import Stratum, sample
from annotation.models import Clip, Coding, Draw, Exposure, Plan, Study
from annotation.models.codings import OPEN_STATUSES, OWN_KINDS


def codable(study: Study) -> QuerySet[Clip]:
    return study.clips.filter(subject__allows_coding=True)


def sample_new(plan: Plan) -> None:
    """Put the clips that have not been through the draw through it."""
    study = plan.study
    primary = Coding.objects.filter(clip=OuterRef("pk"), kind=Coding.Kind.PRIMARY)
    started = ~Q(status=Coding.Status.NOT_STARTED)
    # It is too late for a clip whose primary coder has been given suggestions.
    assisted = Exists(primary.exclude(assisted_by="").filter(started | Q(assigned=True)))
    rows = codable(study).filter(draw=None).values_list("pk", assisted, Exists(primary.filter(started)))
    new = {
        pk: Draw(clip_id=pk, for_check=not has_help, for_unassisted=not (has_help or begun))
        for pk, has_help, begun in rows
    }
    lots = _lots(study)
    checks = _draw(study, "is_check", "for_check", plan.check_share, lots, new)
    for pk in checks:
        new[pk].for_unassisted = False
    unassisted = _draw(study, "unassisted", "for_unassisted", plan.unassisted_share, lots, new)
    Draw.objects.bulk_create(new.values())
    _blind_open_codings(checks | unassisted)


def forget_unsampled(study: Study) -> None:
    """Give the clips that were not drawn another chance, for when a share has been raised."""
    Draw.objects.filter(clip__study=study, clip__is_check=False, clip__unassisted=False).delete()


def _lots(study: Study) -> dict[int, Stratum]:
    tags = defaultdict(list)
    for clip, tag in (
        Clip.tags.through.objects.filter(clip__study=study).values_list("clip", "tag").order_by("tag")
    ):
        tags[clip].append(tag)
    return {pk: Stratum(subject, tuple(tags[pk])) for pk, subject in study.clips.values_list("pk", "subject")}


def _draw(
    study: Study, flag: str, part: str, share: float, lots: dict[int, Stratum], new: dict[int, Draw]
) -> set[int]:
    before = study.clips.filter(**{f"draw__{part}": True}).order_by("pk").values_list("pk", flag)
    earlier = [(lots[pk], chosen) for pk, chosen in before if pk in lots]
    arriving = {pk: lots[pk] for pk, entry in new.items() if getattr(entry, part)}
    drawn = sample(earlier, arriving, share, f"{study.seed} {flag} {len(earlier)}")
    Clip.objects.filter(pk__in=drawn).update(**{flag: True})
    return drawn


def _blind_open_codings(clips: set[int]) -> None:
    shown = Exposure.objects.filter(clip=OuterRef("clip"), user=OuterRef("user"))
    under_way = Q(assigned=True) | Q(status=Coding.Status.IN_PROGRESS)
    codings = Coding.objects.filter(under_way, clip__in=clips, kind__in=OWN_KINDS, status__in=OPEN_STATUSES)
    codings.filter(~Exists(shown), assisted_by="", imported=False).update(blind=True)
