"""What the editor's extension for words and phones is told."""

from typing import Any

from django.urls import reverse

from annotation import access
from annotation.workbench import Visit


def extension(visit: Visit) -> dict[str, Any] | None:
    clip = visit.clip
    role = access.role_of(visit.user, clip.study_id)
    if role not in access.CODERS:
        return None
    page = reverse("clip-speech", args=[clip.study.name, clip.subject.code, clip.name])
    return {"page": page, "may_cut": role in access.LEADS}
