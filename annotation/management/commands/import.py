from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.formats.account import KINDS, key_of
from annotation.formats.cells import ORIGINS
from annotation.formats.drafts import UNITS
from annotation.formats.source import Choices
from annotation.management.base import FacslabCommand
from annotation.models import Protocol
from annotation.recordings.options import FootageOptions


def _reading(kind: str, text: str) -> tuple[str, str]:
    name, _, reading = text.rpartition("=")
    if not name.strip() or not reading.strip():
        raise UserError(f'Write --{kind} as "NAME=ANSWER".')
    return key_of(kind, name), reading.strip()


class Command(FacslabCommand):
    help = "Add folders of videos, and label files, to a study. The study is made if it is new."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("study", metavar="STUDY")
        add(
            "paths",
            metavar="PATH",
            nargs="+",
            type=Path,
            help="a folder of recordings, a video, or labels",
        )
        add("--aus", default="", help="a new study's AUs, such as 18,20,22")
        add("--protocol", choices=Protocol.values, default="", help="a new study's protocol")
        add("--no-face", action="store_true", help="a new study has no human face to track")
        add("--preview", action="store_true", help="say what was understood, and store nothing")
        add("--link", action="store_true", help="leave the videos where they are, instead of copying them")
        add("--overwrite", action="store_true", help="let changed files replace edits made in facslab")
        add = parser.add_argument_group("for what recordings do not say").add_argument
        add("--names", default="", help="where a path names subject and clip, such as {subject}_{clip}")
        add("--picture-rate", default="", help="pictures a second, for folders of numbered pictures")
        add("--sound-track", default="", help="a track's number, or 'file' for the sound file beside a video")
        add("--sound-channel", default="", help="left, right, mix or a channel's number")
        add = parser.add_argument_group("for what a label file does not say").add_argument
        add("--first-frame", type=int, choices=(0, 1), help="the number of a clip's first frame")
        add("--unit", choices=UNITS, default="", help="the unit of onsets and offsets")
        add("--subject", default="")
        add("--clip", default="")
        add("--coder", default="")
        add("--origin", choices=ORIGINS, default="")
        add("--threshold", type=float, help="a detector's probability from which an AU is present")
        add("--skip-bad-rows", action="store_true", help="leave out the rows that cannot be read")
        about = "Each can be given many times. The NAME * answers all open questions of its kind."
        add = parser.add_argument_group("how to read the parts of a file", about).add_argument
        for kind, meaning in KINDS.items():
            add(f"--{kind}", action="append", default=[], metavar="NAME=ANSWER", help=meaning)
        add("--forget", action="store_true", help="first forget the answers given for earlier files")

    def handle(self, *args: Any, study: str, paths: list[Path], aus: str, **given: Any) -> None:
        from annotation.imports.run import Options, import_paths

        given["readings"] = dict(_reading(kind, text) for kind in KINDS for text in given[kind])
        choices = Choices(**{field.name: given[field.name] for field in fields(Choices)})
        options = Options(
            facs.parse_aus(aus),
            given["protocol"],
            choices,
            given["overwrite"],
            given["preview"],
            given["forget"],
            given["no_face"],
            FootageOptions(**{field.name: given[field.name] for field in fields(FootageOptions)}),
        )
        with self.progress("Importing") as progress:
            import_paths(study, paths, options, self.say, progress)

    def say(self, line: str) -> None:
        with tqdm.external_write_mode():
            self.stdout.write(line)
