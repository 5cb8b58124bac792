"""The files that a recording lies in: a video, its parts or its pictures, and its sound."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress
from annotation.media import links
from annotation.media.folder import ClipFolder
from annotation.recordings.options import FootageOptions
from annotation.recordings.sequences import as_frames, is_picture

NEEDS_RATE = "Numbered pictures do not say how fast they were taken. Give their rate."


class Footage(NamedTuple):
    files: Sequence[Path]
    sound: Path | None = None
    options: FootageOptions = FootageOptions()

    @property
    def why_copied(self) -> str:
        """Why it cannot be left where it is, where that is asked for."""
        if not (self.options.link and self.files):
            return ""
        if len(self.files) > 1:
            return f"its {'pictures' if is_picture(self.files[0]) else 'parts'} must be joined into one file"
        return "it lies in facslab's own data folder" * self.files[0].resolve().is_relative_to(settings.HOME)

    @property
    def is_linked(self) -> bool:
        return self.options.link and not self.why_copied


def assemble(footage: Footage, folder: ClipFolder, progress: Progress) -> list[str]:
    """Give the folder its video, as one file or a link to one. Returns what the user should know."""
    from annotation.media.pictures import pack_pictures

    files, target = footage.files, folder.own_copy
    if footage.is_linked:
        progress(0, "Reading the video")
        links.save(folder.root, links.to(files[0]))
        return []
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
