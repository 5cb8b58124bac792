"""Deleting the files of a recording that nothing needs."""

from collections.abc import Collection
from uuid import UUID

from django.conf import settings
from django.db.models import Count

from annotation.media import stored
from annotation.media.files import remove
from annotation.models import Recording
from annotation.models.clips import folder_of

OLD_PLAYBACK_COPIES = ("proxy.mp4", "proxy-index.npz")


def prune(recording: Recording, leaving: Collection[UUID] = ()) -> None:
    """Keep only what the appearances that are not `leaving` use."""
    staying = set(recording.appearances.values_list("pk", flat=True)) - set(leaving)
    has_video = bool(staying) and not recording.erased_at
    for key in {recording.pk, *staying, *leaving}:
        is_root = key == recording.pk
        stored.prune(
            folder_of(recording.pk, key).track,
            video=is_root and has_video,
            clock=is_root and bool(staying),
            track=has_video and key in staying,
        )
    if leaving or not has_video:
        for key in {recording.pk, *staying, *leaving}:
            remove(folder_of(key, key).cache)


def remove_second_copies() -> None:
    """Version 0.1.0 stored a video once for each subject, and its backups bring those copies back."""
    for recording in Recording.objects.alias(shown=Count("appearances")).filter(shown__gt=1):
        folders = [folder_of(recording.pk, key) for key in recording.appearances.values_list("pk", flat=True)]
        copies = [
            folder.track for folder in folders if folder.appearance and (folder.track / "original").exists()
        ]
        for copy in copies if folders[0].own_copy.exists() else ():
            stored.prune(copy, video=False, clock=False, track=True)


def remove_old_playback_copies() -> None:
    """Version 0.1.0 kept one for good beside each video."""
    for name in OLD_PLAYBACK_COPIES:
        for path in list((settings.HOME / "clips").rglob(name)):
            remove(path)
