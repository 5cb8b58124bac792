from typing import Any

from django.core.management.base import CommandParser

from annotation.core import permissions
from annotation.domain.errors import UserError
from annotation.jobs import runner
from annotation.management.base import FacslabCommand
from annotation.speech import aligning, files, overview


class Command(FacslabCommand):
    help = "Find the words and phonemes of every clip that has sound and lacks them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument(
            "--again", action="store_true", help="also redo alignments that nobody has edited"
        )
        parser.add_argument(
            "--no-recognise",
            action="store_false",
            dest="recognise",
            help="do not guess the words of clips without a transcript, unless the study always does",
        )
        parser.add_argument("--speaker", help="the speaker to take from TextGrids that have several")
        parser.add_argument("--sample-rate", metavar="HZ", help="the rate at which p2fa made the .mlf files")

    def handle(self, *args: Any, **options: Any) -> None:
        study = permissions.study_for(None, options["study"])
        for answer in filter(None, (options["speaker"], options["sample_rate"])):
            if not files.answer_study(None, study, answer):
                self.stdout.write(f"No clip is waiting for the answer “{answer}”.")
        aligning.align_study(None, study, options["again"], options["recognise"])
        with self.progress("Aligning") as progress:
            failed = [job for job in runner.finish(study, progress) if job.kind == "align"]
        if failed:
            raise UserError(failed[0].message)
        counts = ", ".join(f"{count:,} {state}" for state, count in overview.counts(study).items())
        self.stdout.write(f"Clips: {counts or 'none'}.")
        for line in overview.problems(study):
            self.stdout.write(line)
