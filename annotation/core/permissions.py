"""The one gate: who sees which studies, clips and labels."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import Exists, F, Model, OuterRef, Q, QuerySet, Subquery, Value
from django.utils import timezone

from annotation.core import bulk
from annotation.core.prepared import MAX_ID, prepared
from annotation.domain.errors import NotAllowed, NotFound
from annotation.models import Clip, Coding, Exposure, Job, Membership, Role, Study, Subject, aliases
from annotation.models.codings import OPEN_STATUSES, OWN_KINDS, QUEUED_KINDS, CodingQuerySet

Actor = User | None
"""None is whoever runs a command: they can read the data folder, so nothing is kept from them."""

LEADS = (Role.LEAD,)
CODERS = (Role.LEAD, Role.CODER)
READERS = (Role.LEAD, Role.VIEWER)
MEMBERS = tuple(Role)


M = TypeVar("M", bound=Model)


def study_ids(user: User, roles: Iterable[str] = MEMBERS) -> QuerySet:
    return Membership.objects.filter(user=user, role__in=roles, study__binned_at=None).values("study")


def role_of(user: Actor, study: Study | int) -> str | None:
    if user is None:
        return Role.LEAD
    found = _membership(user.pk, study if isinstance(study, int) else study.pk)
    return found[0].role if found else None


@prepared
def _membership(user_id: int, study_id: int) -> QuerySet[Membership]:
    return Membership.objects.filter(user=user_id, study=study_id)


def is_blinded(user: Actor, study: Study | int) -> bool:
    """Whether the study's switches apply to them. `annotation.blinding` says what each one hides."""
    return role_of(user, study) not in READERS


def blinded_study_ids(user_id: int | None) -> QuerySet:
    return Membership.objects.filter(user=user_id or 0).exclude(role__in=READERS).values("study")


def require(user: Actor, study: Study | int, roles: tuple[Role, ...]) -> None:
    if role_of(user, study) not in roles:
        raise NotAllowed(f"Only the study's {' and '.join(f'{role}s' for role in roles)} can do this.")


def get_or_404(visible: QuerySet[M], what: str, **lookup: object) -> M:
    """What is hidden and what does not exist get the same answer."""
    try:
        return visible.filter(**lookup)[:1][0]
    except IndexError:
        raise NotFound(f"There is no {what}.") from None


def visible_studies(user: Actor) -> QuerySet[Study]:
    return Study.objects.filter(pk__in=study_ids(user)) if user else Study.objects.all()


def study_for(user: Actor, name: str, roles: tuple[Role, ...] = MEMBERS) -> Study:
    study = get_or_404(visible_studies(user), f"study “{name}”", name=name)
    if roles != MEMBERS:
        require(user, study, roles)
    return study


def coders_of(study: Study) -> QuerySet[User]:
    members = User.objects.filter(memberships__study=study, memberships__role__in=CODERS)
    return members.order_by("username")


def subject_in(study: Study, code: str) -> Subject:
    named = Q(pk=aliases.subject_id(code) or 0) if aliases.are_shown(study.pk) else Q(code=code)
    return get_or_404(study.subjects.filter(named), f"subject “{code}” in {study}")


def visible_clips(user: Actor) -> QuerySet[Clip]:
    return Clip.objects.filter(study__in=study_ids(user)) if user else Clip.objects.all()


def clip_for(user: Actor, clip_id: int, roles: tuple[Role, ...] = MEMBERS) -> Clip:
    found = user and 0 < clip_id <= MAX_ID and _visible_clip(user.pk, clip_id)
    clip = found[0] if found else get_or_404(visible_clips(user), "such clip", pk=clip_id)
    if roles != MEMBERS:
        require(user, clip.study, roles)
    return clip


@prepared
def _visible_clip(user_id: int, clip_id: int) -> QuerySet[Clip]:
    return visible_clips(User(pk=user_id)).filter(pk=clip_id).select_related("study", "subject")


def clip_in(study: Study, subject: str, name: str) -> Clip:
    """Anyone can follow an address with aliases. Whoever is shown them cannot try out real names."""
    clips = study.clips.select_related("subject")
    named = clips.none() if aliases.are_shown(study.pk) else clips.filter(subject__code=subject, name=name)
    if (keys := aliases.clip_keys(name)) and not named.exists():
        named = clips.filter(subject=aliases.subject_id(subject) or 0, key__range=keys)
    return get_or_404(named, f"clip “{subject}/{name}” in {study}")


def _shares_frames(other: Callable[[str], Any]) -> Q:
    """True of a clip or exposure that has a frame in common with the one whose fields `other` gives."""
    return Q(
        appearance=other("appearance_id"),
        first_frame__lt=other("first_frame") + other("frame_count"),
        first_frame__gt=other("first_frame") - F("frame_count"),
    )


def blind_clip_ids(user: User, **only: str) -> QuerySet:
    """The clips that share frames with a blind coding which this person has never submitted."""
    unsubmitted = Coding.objects.filter(
        user=user, blind=True, status__in=OPEN_STATUSES, submitted_at=None, clip__binned_at=None, **only
    )
    near = Clip.everything.filter(appearance__in=unsubmitted.values("clip__appearance"))
    # From the clips' side, which are few for an appearance, while a coder may have thousands of codings.
    blind = Clip.everything.filter(_shares_frames(OuterRef), Exists(unsubmitted.filter(clip=OuterRef("pk"))))
    return near.filter(Exists(blind)).values(clip=F("pk"))


def _own_in_sight(user: User) -> Q:
    """A person's own codings, but for the earlier ones of frames that they are coding again."""
    repeating = Q(clip__in=blind_clip_ids(user, kind=Coding.Kind.REPEAT))
    return Q(user=user) & (Q(kind=Coding.Kind.REPEAT) | Q(kind__in=OWN_KINDS) & ~repeating)


def is_blind_on(user: User, clip: Clip) -> bool:
    return Clip.everything.filter(pk=clip.pk).filter(pk__in=blind_clip_ids(user)).exists()


def visible_codings(user: Actor) -> CodingQuerySet:
    """Everyone sees their own codings, and leads and viewers the others' too.

    A coder sees suggestions only where their own coding was filled with them, and a gold coding once they
    have submitted their practice on it. Someone with an unsubmitted blind coding sees nobody else's
    labels of its frames, in any clip, even a lead.
    """
    codings = Coding.objects.filter(clip__binned_at=None)
    if user is None:
        return codings
    own = Coding.objects.filter(user=user, clip__study__hides_suggestions=False)
    assisted = own.exclude(assisted_by="").values("clip")
    others = Q(clip__study__in=study_ids(user, READERS)) | Q(kind=Coding.Kind.SUGGESTION, clip__in=assisted)
    others |= Q(
        gold=True, clip__in=Coding.objects.filter(user=user, kind=Coding.Kind.PRACTICE).values("clip")
    )
    return codings.filter(clip__study__in=study_ids(user)).filter(
        _own_in_sight(user) | others & ~Q(clip__in=blind_clip_ids(user))
    )


def coding_for(user: Actor, coding_id: int) -> Coding:
    found = user and 0 < coding_id <= MAX_ID and _visible_coding(user.pk, coding_id)
    return found[0] if found else get_or_404(visible_codings(user), "such coding", pk=coding_id)


@prepared
def _visible_coding(user_id: int, coding_id: int) -> QuerySet[Coding]:
    """With all else that an edit must know, since each further query adds a twentieth to its cost."""
    membership = Membership.objects.filter(user=user_id, study=OuterRef("clip__study"))
    found = (
        visible_codings(User(pk=user_id)).filter(pk=coding_id).select_related("clip__study", "clip__subject")
    )
    return found.annotate(
        read_by=Subquery(membership.values("user")), role=Subquery(membership.values("role"))
    )


def role_on(user: Actor, coding: Coding) -> str | None:
    """`role_of` in the coding's study."""
    if user and vars(coding).get("read_by") == user.pk:
        return vars(coding)["role"]
    return role_of(user, coding.clip.study_id)


def whole_view(
    user: Actor, study: Study, clips: QuerySet[Clip] | None = None, *, suggestions: bool = False
) -> CodingQuerySet:
    """All codings of these clips, for a report or an export. Refused when blindness would shorten it.

    Nearly every clip has suggestions, so they count only for a caller that will show them.
    """
    require(user, study, READERS)
    codings = Coding.objects.filter(clip__study=study, clip__binned_at=None).exclude(
        kind=Coding.Kind.DISCARDED
    )
    if not suggestions:
        codings = codings.exclude(kind=Coding.Kind.SUGGESTION)
    if clips is not None:
        codings = codings.filter(clip__in=clips)
    if user is not None and blind_clip_ids(user).exists():
        hidden = codings.filter(clip__in=blind_clip_ids(user)).exclude(_own_in_sight(user))
        _refuse_if_any(hidden.exclude(status=Coding.Status.NOT_STARTED).values("clip"))
    return codings


def _refuse_if_any(hidden: QuerySet | set[int]) -> None:
    if names := sorted(Clip.everything.filter(pk__in=hidden).values_list("subject__code", "name")):
        listed = ", ".join("/".join(name) for name in names[:20]) + (" and more" if len(names) > 20 else "")
        raise NotAllowed(f"This would show you labels of frames that you are still coding blind: {listed}.")


def show(user: Actor, clip_ids: Iterable[int]) -> None:
    """The step by which labels, suggestions or probabilities reach a person, other than their own.

    It is refused while they code one of the clips blind, and afterwards they are given none of them blind.
    """
    if user is not None and (clips := set(clip_ids)):
        _refuse_if_any(clips.intersection(blind_clip_ids(user).values_list("clip", flat=True)))
        _record(user, clips)


def show_coding(user: Actor, coding_id: int) -> Coding:
    """A coding whose labels are going to be shown. `coding_for` is for changing one."""
    coding = coding_for(user, coding_id)
    if user and not (coding.user_id == user.pk and coding.kind in QUEUED_KINDS):
        show(user, [coding.clip_id])
    return coding


def record_former_coder(coding: Coding) -> None:
    """Whoever hands on a coding knows labels that are about to be someone else's."""
    if coding.user:
        _record(coding.user, {coding.clip_id})


def _record(user: User, clips: set[int]) -> None:
    known = Exposure.objects.filter(user=user, clip__in=bulk.ids(clips)).values_list("clip", flat=True)
    if new := clips - set(known):
        shown = Clip.everything.filter(pk__in=bulk.ids(new))
        copied = {name: F(name) for name in ("appearance_id", "first_frame", "frame_count")}
        given = {"user_id": Value(user.pk), "at": Value(timezone.now())}
        bulk.insert_missing(Exposure, shown, clip_id=F("pk"), **copied, **given)


def exposures_of(clip: str) -> QuerySet[Exposure]:
    """For a subquery: who was shown labels of any frame of the outer query's clip at the path `clip`."""
    return Exposure.objects.filter(_shares_frames(lambda field: OuterRef(f"{clip}__{field}")))


def has_been_shown(user: User, clip: Clip) -> bool:
    return Exposure.objects.filter(_shares_frames(lambda field: getattr(clip, field)), user=user).exists()


def who_was_shown(clips: QuerySet[Clip]) -> defaultdict[int, set[int]]:
    """`has_been_shown` for many clips: the ids of the users, by clip."""
    overlapping = _shares_frames(lambda field: F(f"appearance__clips__{field}"))
    exposures = Exposure.objects.filter(overlapping, appearance__clips__in=clips)
    shown = defaultdict(set)
    for clip, user in exposures.values_list("appearance__clips", "user"):
        shown[clip].add(user)
    return shown


def visible_jobs(user: User) -> QuerySet[Job]:
    """A job's title and messages name clips and words, so a coder who may not know them sees no job."""
    secret = blinded_study_ids(user.pk).filter(Q(study__hides_names=True) | Q(study__hides_speech=True))
    return Job.objects.filter(Q(study__in=study_ids(user, LEADS)) | Q(user=user) & ~Q(study__in=secret))


def job_for(user: User, job_id: int) -> Job:
    return get_or_404(visible_jobs(user), "such job", pk=job_id)
