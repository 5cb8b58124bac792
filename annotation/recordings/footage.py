"""The files that a recording lies in: a video, its parts or its pictures, and its sound."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress
from annotation.recordings.options import FootageOptions
from annotation.recordings.sequences import as_frames, is_picture

NEEDS_RATE = "Numbered pictures do not say how fast they were taken. Give their rate."


class Footage(NamedTuple):
    files: Sequence[Path]
    sound: Path | None = None
    options: FootageOptions = FootageOptions()


def assemble(footage: Footage, target: Path, progress: Progress) -> list[str]:
    """Write them as one video file. Returns what the user should know."""
    from annotation.media.pictures import pack_pictures

    files = footage.files
    if is_picture(files[0]):
        if not footage.options.rate:
            raise UserError(NEEDS_RATE)
        frames, notes = as_frames(files)
        pack_pictures(frames, footage.options.rate, target, progress)
        return notes
    progress(0, "Copying the video")
    shutil.copyfile(files[0], target)
    with target.open("ab") as whole:
        for path in files[1:]:
            with path.open("rb") as piece:
                shutil.copyfileobj(piece, whole, 2**20)
    return [f"Its {len(files)} parts were joined into one recording."] * (len(files) > 1)
