"""The one rule that keeps a frown from counting twice: a clip that has trials is set aside for them."""

from collections.abc import Iterable
from itertools import count
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import NotFound, UserError
from annotation.domain.names import MAX_LENGTH
from annotation.models import Clip, Study
from annotation.recordings import preparing
from annotation.trials import carrying


def recordings_of(study: Study) -> QuerySet[Clip]:
    """The clip of each whole recording, with trials or without."""
    wholes = Clip.with_divided().filter(study=study, is_excerpt=False)
    return wholes.select_related("study", "subject", "appearance", "recording").order_by(
        "subject__code", "name"
    )


def chosen(study: Study, whole: Clip | None) -> list[Clip]:
    """One recording, or else all that have no trials."""
    if found := [whole] if whole else list(recordings_of(study).filter(is_divided=False)):
        return found
    raise UserError("Every recording has trials already. Choose the one that should get more.")


def clip_named(study: Study, subject: str, name: str) -> Clip:
    """As `permissions.clip_in`, but it may have been set aside."""
    clips = Clip.with_divided().filter(study=study).select_related("subject").order_by("is_divided")
    return permissions.get_or_404(
        clips, f"clip “{subject}/{name}” in {study}", subject__code=subject, name=name
    )


def clip_for(user: Actor, clip_id: int, frame: int | None = None) -> Clip:
    """As `permissions.clip_for`, but it may have been set aside. Coders get only its neutral frame."""
    try:
        return permissions.clip_for(user, clip_id)
    except NotFound:
        divided = Clip.with_divided().filter(is_divided=True, study__in=permissions.visible_studies(user))
        clip = permissions.get_or_404(divided, "such clip", pk=clip_id)
        is_neutral = (clip.subject.neutral_clip_id, clip.subject.neutral_frame) == (clip.pk, frame)
        if is_neutral or permissions.role_of(user, clip.study_id) in permissions.READERS:
            return clip
        raise


def clip_for_lead(user: Actor, clip_id: int, study: str | None = None) -> Clip:
    """As `clip_for`, for what only leads may do. `study` is the name in a page's address."""
    clip = clip_for(user, clip_id)
    if study not in (None, clip.study.name):
        raise NotFound("There is no such clip.")
    permissions.require(user, clip.study, permissions.LEADS)
    return clip


def holds(outer: Clip, inner: Clip) -> bool:
    return outer.first_frame <= inner.first_frame and inner.last_frame <= outer.last_frame


def set_aside(clips: Iterable[Clip]) -> None:
    now = timezone.now()
    for clip in clips:
        if not clip.is_divided:
            clip.is_divided, clip.binned_at = True, now
            clip.save(update_fields=["is_divided", "binned_at"])


def settle(appearance: UUID) -> None:
    """After a clip goes into the bin or comes out. A recording is coded whole only while it has no trials."""
    clips = list(Clip.everything.filter(appearance=appearance, erasing=False).order_by("frame_count"))
    trials = [clip for clip in clips if clip.is_excerpt and not clip.binned_at]
    for clip in clips:
        if clip.is_divided and not any(holds(clip, trial) for trial in trials):
            _bring_back(clip)
            trials += [clip] * clip.is_excerpt
    for whole in (clip for clip in clips if trials and not clip.is_excerpt and not clip.is_divided):
        set_aside([whole])
        carrying.carry([(trial, [whole]) for trial in trials])
    if clips:
        preparing.follow_clips(clips[-1])


def _bring_back(clip: Clip) -> None:
    taken = set(clip.subject.clips.values_list("name", flat=True))
    numbered = (f"{clip.name[: MAX_LENGTH - 8]} ({number})" for number in count(2))
    clip.name = next(name for name in numbered if name not in taken) if clip.name in taken else clip.name
    clip.is_divided, clip.binned_at = False, None
    clip.save(update_fields=["name", "is_divided", "binned_at"])
