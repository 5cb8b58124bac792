"""What a coder tells facslab about the face: whose it is, and what it looks like at rest."""

from typing import Any
from uuid import UUID

from django.db.models import F

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.jobs import jobs
from annotation.media.folder import ClipFolder
from annotation.models import Clip, Job
from annotation.models.jobs import ACTIVE_STATES


def choose_face(user: Actor, clip: Clip, box: dict[str, Any] | None) -> Job:
    """Track the person in the box, or the largest face when there is none."""
    from annotation.media.tracking.searching import FaceBox
    from annotation.media.tracking.tracking import boxed_face

    permissions.require(user, clip.study, permissions.CODERS)
    if not clip.study.tracks_faces:
        raise UserError("Faces are not tracked in this study. A lead can turn that on in its settings.")
    if box:
        boxed_face(clip.folder, FaceBox(**box))  # an empty box is refused now, not when the job has run
    clip.appearance.face_box = box and {**box, "frame": clip.first_frame + box["frame"]}
    clip.appearance.save(update_fields=["face_box"])
    return jobs.enqueue("track_face", clip=clip, user=user)


def is_being_tracked_again(clip: Clip) -> bool:
    active = Job.objects.filter(kind="track_face", state__in=ACTIVE_STATES)
    return active.filter(study=clip.study_id, clip__appearance=clip.appearance_id).exists()


def clip_in(folder: ClipFolder) -> Clip:
    """The clip that has this folder, one that is not in the bin if there are two."""
    clips = Clip.everything.filter(appearance=UUID(folder.track.name)).order_by(
        F("binned_at").asc(nulls_first=True)
    )
    return next(clip for clip in clips.filter(first_frame=folder.frames.start) if clip.folder == folder)


def choose_neutral(user: Actor, clip: Clip, frame: int | None) -> None:
    """Make this the neutral frame of the clip's subject, or leave the choice to facslab again."""
    from annotation.media.decoding import check_frame

    permissions.require(user, clip.study, permissions.CODERS)
    if frame is not None:
        check_frame(frame, clip.frame_count)
    subject = clip.subject
    subject.neutral_clip, subject.neutral_frame = (None, None) if frame is None else (clip, frame)
    subject.save(update_fields=["neutral_clip", "neutral_frame"])
    for measured_against_it in subject.clips.all():
        jobs.after("clip_analysed", clip=measured_against_it)
