"""Finding, downloading, reading and retiring a release."""

from pathlib import Path

from django.db import transaction
from django.utils import timezone

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, NotAllowed, NotFound
from annotation.exports import folders
from annotation.jobs import jobs
from annotation.models import Clip, Release, Study


def release_in(user: Actor, study: Study, release_id: int) -> Release:
    permissions.require(user, study, permissions.READERS)
    return permissions.get_or_404(study.releases.all(), "such release", pk=release_id)


def pass_gate(user: Actor, release: Release) -> None:
    permissions.whole_view(user, release.study, Clip.objects.filter(pk__in=release.clips.values("clip")))


def _require_ready(release: Release) -> None:
    if release.state != Release.State.READY:
        said = "has been retired" if release.state == Release.State.RETIRED else "is still being made"
        raise Conflict(f"The release {release} {said}.")


def download(user: Actor, release: Release) -> tuple[Path, str]:
    """The zip file, and the name to save it under."""
    pass_gate(user, release)
    _require_ready(release)
    if codes := release.subjects.filter(allows_sharing=False).values_list("code", flat=True)[:20]:
        raise NotAllowed(f"The release holds subjects who no longer consent to sharing: {', '.join(codes)}.")
    if not release.path.exists():
        raise NotFound("The release's file is missing from the data folder.")
    permissions.record_shown(user, release.clips.exclude(clip=None).values_list("clip", flat=True))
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
