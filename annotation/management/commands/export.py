from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.core import permissions
from annotation.exports.run import FORMATS, ExportOptions, export
from annotation.exports.selection import SOURCES
from annotation.management.base import FacslabCommand


class Command(FacslabCommand):
    help = "Write a study's labels, results or phonemes to a CSV file or a folder."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("study", metavar="STUDY")
        add("out", metavar="OUT", type=Path)
        add("--format", choices=list(FORMATS), required=True)
        add("--source", choices=list(SOURCES), default=ExportOptions.source)
        add("--mark-speech", action="store_true", help="add the column during_speech")

        add(
            "--combine",
            action="append",
            default=[],
            metavar="6+12",
            help="results: add rows for a combination, or for PSPI",
        )
        add(
            "--by",
            action="append",
            default=[],
            metavar="NAME",
            help="results: pool by subject, clip or an attribute",
        )
        add(
            "--bin", dest="bin_s", type=float, metavar="SECONDS", help="results: cut each clip into time bins"
        )
        add("--wide", action="store_true", help="results: write a row for each subject")

    def handle(self, *args: Any, study: str, out: Path, **given: Any) -> None:
        options = ExportOptions(**{field.name: given[field.name] for field in fields(ExportOptions)})
        with self.progress("Exporting") as progress:
            held = export(None, permissions.study_for(None, study), options, out, progress)
        self.stdout.write(f"Wrote {out}. {held}")
