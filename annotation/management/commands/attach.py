from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File

from annotation.cameras import attaching
from annotation.cameras.attachments import KINDS
from annotation.core import permissions
from annotation.jobs import runner
from annotation.management.base import FacslabCommand
from annotation.recordings import preparing
from annotation.trials import wholes


class Command(FacslabCommand):
    help = "Attach a second camera or a sound file to a clip's recording."

    def add_arguments(self, parser: ArgumentParser) -> None:
        for name in ("study", "subject", "clip"):
            parser.add_argument(name)
        parser.add_argument("kind", choices=KINDS)
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--offset",
            type=float,
            help="seconds after the recording that it starts; else found from the sound",
        )

    def handle(
        self, *, study: str, subject: str, clip: str, kind: str, file: Path, offset: float | None, **_: Any
    ) -> None:
        found = wholes.clip_named(permissions.study_for(None, study), subject, clip)
        with self.progress("Attaching") as progress, file.open("rb") as opened:
            result = runner.run_now(attaching.attach(None, found, kind, File(opened), offset), progress)
            preparing.finish_ingest([found], progress)
        self.stdout.write(f"Attached the {KINDS[kind]}, with an offset of {result['offset']:.3f} s.")
