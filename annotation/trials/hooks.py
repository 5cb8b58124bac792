"""Trial logs among the files of an import, and what the editor is told of a trial."""

from typing import Any

from annotation.coding.editor_context import Visit
from annotation.core import hooks, permissions
from annotation.media import stored
from annotation.trials import context, log

hooks.register("import_table", "trials")(log)


@hooks.register("editor_extension", "trial")
def extension(visit: Visit) -> dict[str, Any] | None:
    """A coder goes on in the order of their queue, so they are not told which trial came next."""
    clip = visit.clip
    if not clip.is_excerpt or not stored.exists(clip.folder):
        return None
    folder = context.lead_in(clip)
    starts = (stored.read_clock(folder).starts + folder.start - clip.start).tolist() if folder else []
    is_reader = permissions.role_of(visit.user, clip.study_id) in permissions.READERS
    following = (
        context.next_trial(clip)
        if is_reader and not (visit.coding and visit.editable and visit.coding.assigned)
        else None
    )
    return {"lead_in": starts, "next": following and following.get_absolute_url()}
