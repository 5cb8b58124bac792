from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.backups import backups
from annotation.domain.errors import UserError
from annotation.management.base import FacslabCommand


class Command(FacslabCommand):
    help = "Write the database, clips, models and releases to one zip file. People can go on coding."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", type=Path)

    def handle(self, *, out: Path, **options: Any) -> None:
        if out.is_dir():
            raise UserError(f"{out} is a folder. Name the file to write, such as {out / 'backup.zip'}.")
        with self.progress("Backing up") as progress:
            backups.write(out, progress)
        self.stdout.write(f"Wrote {out} ({out.stat().st_size / 1e6:,.1f} MB).")
        if note := backups.left_out():
            self.stdout.write(note)
