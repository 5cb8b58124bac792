from typing import Any

from annotation.coding.editor_context import Visit
from annotation.core import hooks, permissions
from annotation.media.crops import read_poses
from annotation.models import Clip
from annotation.partners import joint, spotting


@hooks.register("clip_prepared", "partners")
def look_for_others(clip: Clip) -> None:
    if read_poses(clip.folder) is not None and not spotting.has_looked(clip.folder):
        spotting.look(clip.folder)


@hooks.register("editor_extension", "partner")
def extension(visit: Visit) -> dict[str, Any] | None:
    """The labels come only when they are asked for, since seeing them costs the chance to code them blind."""
    user, clip = visit.user, visit.clip
    has_partner = clip.recording.appearances.exclude(subject=clip.subject_id).exists()
    if not has_partner and len(spotting.read_faces(clip.folder)) < 2:
        return None
    is_blind = permissions.is_blind_on(user, clip)
    return {"has_labels": not is_blind and joint.partner_codings(user, clip).exists()}
