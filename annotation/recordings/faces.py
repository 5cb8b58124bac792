"""What a coder tells facslab about the face: whose it is, and what it looks like at rest."""

from typing import Any

import numpy as np

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.jobs import jobs
from annotation.media.stored import read_points
from annotation.models import Clip, Job
from annotation.models.jobs import ACTIVE_STATES


def choose_face(user: Actor, clip: Clip, box: dict[str, Any] | None) -> Job:
    """Track the person in the box, or the largest face when there is none."""
    from annotation.media.tracking.searching import FaceBox
    from annotation.media.tracking.storing import boxed_face

    permissions.require(user, clip.study, permissions.CODERS)
    if box:
        boxed_face(clip.folder, FaceBox(**box))  # an empty box is refused now, not when the job has run
    clip.face_box = box
    clip.save(update_fields=["face_box"])
    return jobs.enqueue("track_face", clip=clip, user=user)


def chosen_face_between(clip: Clip, first: int, last: int) -> dict[str, Any] | None:
    """A box around the person whom a coder chose, for a clip that is made of these frames."""
    points = read_points(clip.folder)
    if not clip.face_box or points is None:
        return None
    seen = np.flatnonzero(~np.isnan(points[first : last + 1, 0, 0]))
    if not len(seen):
        return None
    face = points[first + seen[0], :, :2]
    (x, y), (width, height) = face.min(0).tolist(), np.ptp(face, 0).tolist()
    return {"frame": int(seen[0]), "x": x, "y": y, "width": width, "height": height}


def is_being_tracked_again(clip: Clip) -> bool:
    return clip.jobs.filter(kind="track_face", state__in=ACTIVE_STATES).exists()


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
