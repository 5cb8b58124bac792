from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation.backups import backups
from annotation.management.base import FacslabCommand, only_server
from annotation.models import Clip, Study


class Command(FacslabCommand):
    help = "Fill an empty data folder from a backup, or go back to an automatic copy of the database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace what the database holds")

    def handle(self, *, file: Path, overwrite: bool, **options: Any) -> None:
        with only_server(), self.progress("Restoring") as progress:
            backups.restore(file, overwrite, progress)
        counts = f"studies: {Study.objects.count()}, clips: {Clip.objects.count()}"
        self.stdout.write(f"Restored into {settings.HOME} ({counts}).")
        if note := backups.left_out():
            self.stdout.write(note)
