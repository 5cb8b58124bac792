from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.core import permissions
from annotation.domain.errors import UserError
from annotation.domain.progress import part
from annotation.jobs import runner
from annotation.linking import finding
from annotation.management.base import FacslabCommand
from annotation.media.links import State
from annotation.recordings import linked


class Command(FacslabCommand):
    help = "Check a study's linked videos, and look in a folder for those that are missing or changed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("folder", metavar="FOLDER", nargs="?", type=Path)

    def handle(self, *, study: str, folder: Path | None, **options: Any) -> None:
        found = permissions.study_for(None, study)
        with self.progress("Looking") as progress:
            counts = finding.find_again(found, folder, part(progress, 0, 0.5))
            runner.finish(found, part(progress, 0.5, 1))
        self.stdout.write(finding.in_words(counts))
        lost = [video for video in linked.videos_of(found) if video.state != State.IN_PLACE]
        if lines := [f"  {', '.join(one.names)}  {one.state}: {one.link.path}" for one in lost]:
            raise UserError("\n".join(["These are still lost. Name a folder that holds them.", *lines]))
