"""The part of a study that a count or a search is about."""

from typing import NamedTuple

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.models import Study, Subject, Tag


class Scope(NamedTuple):
    study: Study
    subject: Subject | None
    tag: Tag | None


def scope_for(user: Actor, study: Study, subject: str = "", tag: str = "") -> Scope:
    """Refused when it holds labels that this person must not see yet."""
    permissions.require(user, study, permissions.READERS)
    scope = Scope(
        study,
        permissions.subject_in(study, subject) if subject else None,
        permissions.get_or_404(study.tags.all(), f"tag “{tag}” in {study}", name=tag.lower())
        if tag
        else None,
    )
    filters = {name: value for name, value in (("subject", scope.subject), ("tags", scope.tag)) if value}
    permissions.whole_view(user, study, study.clips.filter(**filters) if filters else None)
    return scope
