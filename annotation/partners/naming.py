"""Saying whose each face is, so that each person in a recording is coded as a subject of their own."""

import uuid
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, UserError
from annotation.domain.names import clean_name
from annotation.jobs import jobs
from annotation.media.crops import read_poses
from annotation.models import Appearance, Clip, Study
from annotation.partners import spotting
from annotation.partners.spotting import SeenFace
from annotation.recordings import ingest
from annotation.recordings.faces import choose_face
from annotation.studies import studies
from annotation.trials import wholes
from annotation.trials.planning import Trial
from annotation.trials.storing import add_trials

_MAX_DISTANCE = 0.4


class NamedFace(NamedTuple):
    """`clips` are the whole clips that follow this face: one, unless a video was added for two subjects."""

    face: SeenFace
    clips: list[Clip]

    @property
    def subject(self) -> str:
        return self.clips[0].subject.code if self.clips else ""


def people_in(clip: Clip) -> list[Clip]:
    """The whole clip of each appearance in the recording, the earliest first."""
    return list(wholes.recordings_of(clip.study).filter(recording=clip.recording_id).order_by("pk"))


def faces_of(clip: Clip) -> list[NamedFace]:
    faces = [NamedFace(face, []) for face in spotting.read_faces(clip.folder)]
    for whole in people_in(clip) if faces else []:
        if place := _place(whole, faces[0].face.frame):
            distance, nearest = min((named.face.distance(*place), n) for n, named in enumerate(faces))
            if distance < _MAX_DISTANCE:
                faces[nearest].clips.append(whole)
    return faces


def _place(whole: Clip, frame: int) -> tuple[float, float] | None:
    """A box speaks first, since the track may still be the one from before it was drawn."""
    box = whole.appearance.face_box
    if box and box["frame"] == frame:
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    poses = read_poses(whole.folder)
    return None if poses is None else (poses[frame, 0], poses[frame, 1])


def look_again(user: Actor, clip: Clip, frame: int | None = None) -> None:
    _require_tracking(user, clip.study)
    spotting.look(ingest.with_video(clip), frame)


def _require_tracking(user: Actor, study: Study) -> None:
    permissions.require(user, study, permissions.LEADS)
    if not study.tracks_faces:
        raise UserError("Faces are not tracked in this study. Turn that on in its settings first.")


@transaction.atomic
def name_faces(user: Actor, clip: Clip, codes: Sequence[str]) -> None:
    """A subject's code for each face from the left, or nothing for one that is not to be coded."""
    _require_tracking(user, clip.study)
    ingest.with_video(clip)
    Study.everything.select_for_update().filter(pk=clip.study_id).values("pk").get()
    faces, people = faces_of(clip), people_in(clip)
    codes = [clean_name(code, "subject") if code.strip() else "" for code in codes]
    _check(faces, codes)
    source = permissions.get_or_404(
        wholes.recordings_of(clip.study), "whole recording of this clip", appearance=clip.appearance_id
    )
    for (face, following), code in zip(faces, codes, strict=True):
        own = [whole for whole in people if whole.subject.code == code]
        if code and not own:
            _add_partner(user, source, code, face)
        for whole in own:
            if whole not in following:
                choose_face(user, whole, face.box)


def _check(faces: Sequence[NamedFace], codes: Sequence[str]) -> None:
    if len(codes) != len(faces):
        raise UserError(f"Give one code for each face, from the left: {len(faces)}, not {len(codes)}.")
    if twice := next((code for code in codes if code and codes.count(code) > 1), None):
        raise UserError(f"Two faces cannot both be subject {twice}.")
    for whole in (whole for named in faces for whole in named.clips):
        if whole.subject.code not in codes:
            raise UserError(
                f"Say which face is subject {whole.subject}. If they are not in this recording, move their "
                "clip to another subject or put it in the bin first."
            )


def _add_partner(user: Actor, source: Clip, code: str, face: SeenFace) -> None:
    subject = studies.subject_called(source.study, code)
    if taken := Clip.with_divided().filter(subject=subject, name=source.name).first():
        raise Conflict(f"There is already a clip {taken} with a different video. Rename one of the two.")
    appearance = Appearance.objects.create(
        key=uuid.uuid4(),
        recording=source.recording,
        subject=subject,
        name=source.appearance.name,
        source_name=source.appearance.source_name,
        face_box=face.box,
    )
    whole = ingest.clip_of(appearance, source.name, key=appearance.key, log_offset=source.log_offset)
    whole.save()
    theirs = Clip.objects.filter(appearance=source.appearance_id, is_excerpt=True).order_by("first_frame")
    if trials := [
        Trial(whole, t.logged_as or t.name, t.first_frame, t.last_frame, t.attributes) for t in theirs
    ]:
        add_trials(user, source.study, trials)
    jobs.enqueue("prepare_clip", clip=whole)
