from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core import permissions
from annotation.domain.errors import UserError
from annotation.management.base import FacslabCommand
from annotation.media.files import atomic_write
from annotation.recordings import ingest
from annotation.trials import wholes


class Command(FacslabCommand):
    help = "Save one frame of a clip as a PNG, upright and at full size."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("clip", metavar="SUBJECT/CLIP")
        parser.add_argument("number", metavar="N", type=int, help="the frame, counted from 0")
        parser.add_argument("out", metavar="OUT.png", type=Path)

    def handle(self, *, study: str, clip: str, number: int, out: Path, **options: Any) -> None:
        from annotation.media.frames import read_frame, to_png

        subject, slash, name = clip.partition("/")
        if not slash:
            raise UserError(f"Give the clip with its subject, as in s1/{clip}.")
        found = wholes.clip_named(permissions.study_for(None, study), subject, name)
        picture = read_frame(ingest.with_video(found), number)
        with atomic_write(out) as partial:
            partial.write_bytes(to_png(picture))
