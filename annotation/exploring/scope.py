"""The part of a study that a count or a search is about."""

from typing import NamedTuple

from annotation import access
from annotation.access import Actor
from annotation.models import Study, Subject, Tag


class Scope(NamedTuple):
    study: Study
    subject: Subject | None
    tag: Tag | None


def scope_for(user: Actor, study: Study, subject: str = "", tag: str = "") -> Scope:
    """Refused when it holds labels that this person must not see yet."""
    access.require(user, study, access.READERS)
    scope = Scope(
        study,
        access.subject_in(study, subject) if subject else None,
        access.one_of(study.tags.all(), f"tag “{tag}” in {study}", name=tag.lower()) if tag else None,
    )
    filters = {name: value for name, value in (("subject", scope.subject), ("tags", scope.tag)) if value}
    access.whole_view(user, study, study.clips.filter(**filters) if filters else None)
    return scope
