"""Making an attached sound file the recording's sound. The frames keep their times."""

import wave
from itertools import chain

from annotation.cameras.attachments import Attachment, folder_for
from annotation.domain.errors import Conflict, UserError
from annotation.domain.progress import Progress
from annotation.media import stored
from annotation.media.files import partial_path
from annotation.media.folder import ClipFolder
from annotation.models import Clip
from annotation.recordings.footage import Footage
from annotation.recordings.options import FootageOptions
from annotation.recordings.sound import change_sound


def _sound_of(folder: ClipFolder) -> stored.Sound:
    from annotation.media.sound_choice import choose_sound

    if sound := choose_sound(folder.original, None)[0]:
        return sound
    raise UserError("The file holds no sound.")


def index(folder: ClipFolder, progress: Progress) -> float:
    """Store the samples by which the offset is found. Returns their length in seconds."""
    from annotation.media.sound import save_sound

    target = folder.root / stored.SOUND
    save_sound(
        folder, _sound_of(folder), stored.SAMPLE_RATE, target, lambda _: progress(0, "Reading the sound")
    )
    return target.stat().st_size / 2 / stored.SAMPLE_RATE


def use(clip: Clip, attachment: Attachment) -> None:
    """From the file as it came, so that no nudge loses any of it."""
    from annotation.media.encoding import SOUND_RATE
    from annotation.media.sound import silence, sound_blocks

    recording = clip.folder.whole
    folder, shift = folder_for(recording, attachment.key), round(attachment.offset * SOUND_RATE)
    length = round(stored.read_clock(recording).edges[-1] * SOUND_RATE)
    blocks = chain(
        silence(shift), sound_blocks(folder.original, SOUND_RATE, _sound_of(folder)), silence(length)
    )
    moved = partial_path(folder.root / "moved.wav")
    try:
        with wave.open(str(moved), "wb") as file:
            file.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
            at = min(0, shift)
            for block in blocks:
                file.writeframesraw(block[max(0, -at) : length - at].tobytes())
                if (at := at + len(block)) >= length:
                    break
        change_sound(clip, Footage([], moved, FootageOptions(sound_track=stored.SOUND_FILE)), overwrite=True)
    finally:
        moved.unlink(missing_ok=True)


def restore(clip: Clip, attachment: Attachment) -> None:
    if not (own := attachment.own_sound):
        raise Conflict("The video has no sound of its own to go back to. Attach another file in its place.")
    channel = "mix" if own.channel is None else str(own.channel + 1)
    options = FootageOptions(sound_track=str(own.track + 1), sound_channel=channel)
    change_sound(clip, Footage([], None, options), overwrite=True)
