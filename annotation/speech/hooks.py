"""What the editor's extension for words and phones is told."""

from typing import Any

from django.urls import reverse

from annotation.blinding import blinding
from annotation.coding.editor_context import Visit
from annotation.core import hooks, permissions
from annotation.models import Study
from annotation.speech import aligning


@hooks.register("editor_extension", "speech")
def extension(visit: Visit) -> dict[str, Any] | None:
    clip = visit.clip
    role = permissions.role_of(visit.user, clip.study_id)
    if role not in permissions.CODERS or not blinding.may_work_on_speech(visit.user, clip.study):
        return None
    page = reverse("clip-speech", args=[clip.study.name, clip.subject.code, clip.name])
    return {"page": page, "may_cut": role in permissions.LEADS}


@hooks.register("language_changed", "speech")
def align_again(study: Study) -> None:
    aligning.align_study(None, study, again=True)
