"""Finding, downloading, reading and retiring a release."""

from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, NotAllowed, NotFound
from annotation.exports import folders
from annotation.jobs import jobs
from annotation.models import Appearance, Clip, Release, Study, Subject


def release_in(user: Actor, study: Study, release_id: int) -> Release:
    permissions.require(user, study, permissions.READERS)
    return permissions.get_or_404(study.releases.all(), "such release", pk=release_id)


def pass_gate(user: Actor, release: Release) -> None:
    permissions.whole_view(user, release.study, Clip.objects.filter(pk__in=release.clips.values("clip")))


def people_in(release: Release) -> QuerySet[Subject]:
    """Its subjects, and anyone else whom its videos or pictures can show."""
    held = Q(pk__in=release.held_subjects.values("pk"))
    if release.with_clips or release.with_faces:
        filmed = Appearance.objects.filter(recording__in=release.clips.values("clip__recording"))
        held |= Q(pk__in=filmed.values("subject"))
    return Subject.everything.filter(held)


def not_sharing(release: Release) -> list[str]:
    """The codes of the subjects in it who no longer consent to sharing."""
    return list(people_in(release).filter(allows_sharing=False).values_list("code", flat=True))


def require_usable(release: Release) -> None:
    """For downloading it and for learning from it."""
    if release.state != Release.State.READY:
        said = "has been retired" if release.state == Release.State.RETIRED else "is still being made"
        raise Conflict(f"The release {release} {said}.")
    if codes := ", ".join(not_sharing(release)[:20]):
        raise NotAllowed(f"The release holds subjects who no longer consent to sharing: {codes}.")


def usable_releases(study: Study) -> list[Release]:
    return [one for one in study.releases.filter(state=Release.State.READY) if not not_sharing(one)]


def download(user: Actor, release: Release) -> tuple[Path, str]:
    """The zip file, and the name to save it under."""
    pass_gate(user, release)
    require_usable(release)
    if not release.path.exists():
        raise NotFound("The release's file is missing from the data folder.")
    permissions.show(user, release.clips.exclude(clip=None).values_list("clip", flat=True))
    return release.path, folders.safe_name(f"{release.study}-{release}.zip")


def retire(user: Actor, release: Release, reason: str, erase: bool = False) -> None:
    """It can no longer be downloaded or trained on. Erasing also deletes its file and its frozen labels."""
    permissions.require(user, release.study, permissions.LEADS)
    with transaction.atomic():
        release.refresh_from_db()
        if release.state != Release.State.RETIRED:
            release.state, release.retired_at = Release.State.RETIRED, timezone.now()
            release.retired_because = reason
        release.erased |= erase
        release.save(update_fields=["state", "retired_at", "retired_because", "erased"])
        if release.job:
            jobs.cancel(release.job)
        if erase:
            release.clips.all().delete()
    if erase:
        folders.remove(release.path)
