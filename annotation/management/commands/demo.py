from typing import Any

from django.core.management.base import CommandParser

from annotation.demo import demo
from annotation.jobs import jobs, runner
from annotation.management.base import FacslabCommand
from annotation.models.studies import StudyKind


class Command(FacslabCommand):
    help = "Make a small synthetic study in which to try everything."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--kind", choices=list(demo.SAMPLES), default=StudyKind.SPEECH.value)

    def handle(self, *args: Any, kind: str, **options: Any) -> None:
        job = demo.start(None, kind)
        assert job.study is not None
        with self.progress(job.title) as progress:
            runner.run_now(job, progress)
        with self.progress("Tracking and training") as progress:
            failed = runner.finish(job.study, progress, jobs.QUEUES)
        for reason in sorted({failure.message for failure in failed}):
            self.stderr.write(reason)
        self.stdout.write(f"The synthetic study “{job.study}” is ready. Open it with: facslab serve")
