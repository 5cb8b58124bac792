from typing import Any

from annotation.cameras import attachments
from annotation.coding.editor_context import Visit
from annotation.core import hooks, permissions


@hooks.register("editor_extension", "camera")
def extension(visit: Visit) -> dict[str, Any] | None:
    if not attachments.read(visit.clip.folder, attachments.CAMERA):
        return None
    return {"may_nudge": permissions.role_of(visit.user, visit.clip.study_id) in permissions.LEADS}
