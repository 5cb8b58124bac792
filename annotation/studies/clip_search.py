"""Finding a study's clips, and saying how far each has come."""

from collections.abc import Iterable

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.models import Clip, Coding, Study
from annotation.models.codings import DATASET_KINDS, OWN_KINDS

STAGES = ("not coded", "pre-filled", "in progress", "submitted")


def with_stage(user: Actor, study: Study, clips: QuerySet[Clip]) -> QuerySet[Clip]:
    """A coder is told only of their own work, so that the list does not give away which clips are checks."""
    codings = Coding.objects.filter(clip=OuterRef("pk"))
    # A clip with no face and no sound gets suggestions that code nothing.
    suggestions = codings.filter(kind=Coding.Kind.SUGGESTION).exclude(coded_aus=[])
    if permissions.role_of(user, study) in permissions.READERS:
        work, done = codings.filter(kind__in=DATASET_KINDS), codings.standing()
    else:
        work, suggestions = codings.filter(user=user, kind__in=OWN_KINDS), suggestions.none()
        done = work.filter(status=Coding.Status.SUBMITTED)
    return clips.annotate(
        stage=Case(
            When(Exists(done), then=Value("submitted")),
            When(Exists(work.filter(status=Coding.Status.IN_PROGRESS)), then=Value("in progress")),
            When(Exists(suggestions), is_check=False, unassisted=False, then=Value("pre-filled")),
            default=Value("not coded"),
        )
    )


def find_clips(
    user: Actor, study: Study, q: str = "", subject: str = "", tag: str = "", stage: str = ""
) -> QuerySet[Clip]:
    """The matching clips, in the order of their subjects and names."""
    clips = study.clips.order_by("subject__code", "name")
    for word in q.split()[:10]:
        clips = clips.filter(
            Q(name__icontains=word) | Q(subject__code__icontains=word) | Q(transcript__icontains=word)
        )
    if subject:
        clips = clips.filter(subject__code=subject)
    if tag:
        clips = clips.filter(tags__name=tag.lower())
    if stage:
        clips = with_stage(user, study, clips).filter(Q(stage=stage))
    return clips


def described(user: Actor, study: Study, clip_ids: Iterable[int]) -> list[Clip]:
    """One page of results with their stage, subject and tags. Only these few are worth that cost."""
    clips = study.clips.filter(pk__in=list(clip_ids)).order_by("subject__code", "name")
    return list(
        with_stage(user, study, clips)
        .select_related("subject", "recording", "appearance")
        .prefetch_related("tags")
    )
