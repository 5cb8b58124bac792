"""An upload that holds several files end to end: a recording's parts or pictures, and then its sound."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from annotation.domain.errors import UserError
from annotation.media.leftovers import partial_prefix
from annotation.models import Upload
from annotation.recordings import ingest
from annotation.recordings.filing import SOUND_SUFFIXES
from annotation.recordings.footage import NEEDS_RATE, Footage
from annotation.recordings.options import FootageOptions
from annotation.recordings.sequences import is_picture

_BLOCK_BYTES = 2**20


def check(upload: Upload) -> None:
    options = FootageOptions(**upload.options)
    if not upload.files:
        return
    if sum(file["size"] for file in upload.files) != upload.size:
        raise UserError("The sizes of the files do not add up to that of the upload.")
    if is_picture(PurePath(upload.files[0]["name"])) and not options.rate:
        raise UserError(NEEDS_RATE)


@contextmanager
def unpacked(upload: Upload) -> Iterator[Footage]:
    folder, options = ingest.staging(upload.key), FootageOptions(**upload.options)
    if len(upload.files) < 2:
        yield Footage([folder.own_copy], None, options)
        return
    with TemporaryDirectory(prefix=partial_prefix(), dir=folder.root) as scratch:
        # A folder for each, since two names may be one on this disk.
        paths = [Path(scratch, str(number), _safe(file["name"])) for number, file in enumerate(upload.files)]
        with folder.own_copy.open("rb") as whole:
            for path, file in zip(paths, upload.files, strict=True):
                path.parent.mkdir()
                with path.open("wb") as piece:
                    for done in range(0, file["size"], _BLOCK_BYTES):
                        piece.write(whole.read(min(_BLOCK_BYTES, file["size"] - done)))
        sound = paths.pop() if paths[-1].suffix.lower() in SOUND_SUFFIXES else None
        yield Footage(paths, sound, options)


def _safe(name: str) -> str:
    """As the name of one file, on any system."""
    return (
        re.sub(r'[/\\:*?"<>|\x00-\x1f]|^\.', "_", name)
        .encode(errors="replace")[-200:]
        .decode(errors="ignore")
    )
