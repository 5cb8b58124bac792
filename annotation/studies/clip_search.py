"""Finding a study's clips, and saying how far each has come."""

from collections.abc import Iterable

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When

from annotation.blinding import blinding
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
    if study.hides_suggestions:
        suggestions = suggestions.none()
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
    """The matching clips, in the order of their subjects and names unless that is hidden from the user."""
    hidden = blinding.hidden_from(user, study)
    clips = study.clips.order_by(*blinding.clip_order(hidden.order))
    for word in q.replace("/", " ").split()[:10]:
        clips = clips.filter(blinding.matching(hidden, word))
    if subject:
        clips = clips.filter(blinding.of_subject(hidden, subject))
    if tag and not hidden.tags:
        clips = clips.filter(tags__name=tag.lower())
    if stage:
        clips = with_stage(user, study, clips).filter(Q(stage=stage))
    return clips


def described(user: Actor, study: Study, clip_ids: Iterable[int]) -> list[blinding.ListedClip]:
    """One page of results with their stage, subject and tags. Only these few are worth that cost."""
    hidden = blinding.hidden_from(user, study)
    clips = study.clips.filter(pk__in=list(clip_ids)).order_by(*blinding.clip_order(hidden.order))
    clips = with_stage(user, study, clips).select_related("subject", "recording", "appearance")
    return [blinding.listed(hidden, clip, vars(clip)["stage"]) for clip in clips.prefetch_related("tags")]
