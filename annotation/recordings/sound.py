"""Changing which sound a stored recording has."""

import shutil

from filelock import FileLock

from annotation.jobs import jobs
from annotation.media import stored
from annotation.media.files import atomic_write, remove
from annotation.media.frame_features import forget_all_but
from annotation.models import Clip, Recording
from annotation.models.clips import folder_of
from annotation.recordings import ingest, preparing
from annotation.recordings.footage import Footage


def change_sound(clip: Clip, footage: Footage, overwrite: bool = False) -> tuple[bool, list[str]]:
    """Give a stored recording the sound that is now asked for. Returns whether that differs, and notes."""
    from annotation.media.preparing import explaining_damage, store_sound
    from annotation.media.sound_choice import choose_sound

    track, channel = footage.options.sound_track, footage.options.sound_channel
    if not (track or channel or footage.sound) or clip.recording.erased_at:
        return False, []
    folder = ingest.with_video(clip).whole
    with explaining_damage():
        facts = stored.read_facts(folder)
        beside = footage.sound or (folder.sound_file if facts.sound.file_digest else None)
        sound, notes = choose_sound(folder.original, beside, track, channel)
        if not sound or (facts.has_sound and sound == facts.sound):
            return False, []
        if not (track or channel) and sound.file_digest in ("", facts.sound.file_digest):
            return False, []  # an earlier choice stands
        appearances = list(clip.recording.appearances.values_list("pk", flat=True))
        if len(appearances) > 1 and facts.has_sound and not overwrite:
            return False, ["Its sound was not changed, because other clips share this video and its sound."]
    with FileLock(folder.root / "preparing.lock"), explaining_damage():
        if sound.file_digest and footage.sound:
            with atomic_write(folder.sound_file) as partial:
                shutil.copyfile(footage.sound, partial)
        notes += store_sound(folder, sound)
        remove(folder.cache)
        for key in appearances:
            forget_all_but(folder_of(clip.recording_id, key), preparing.frame_features(clip.study))
    Recording.objects.filter(pk=clip.recording_id).update(has_sound=True)
    clip.recording.has_sound = True
    jobs.enqueue("prepare_clip", clip=clip)
    return True, ["Its sound was changed.", *notes]
