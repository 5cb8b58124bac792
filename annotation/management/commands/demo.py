from typing import Any

from annotation.demo import demo
from annotation.jobs import jobs, runner
from annotation.management.base import FacslabCommand


class Command(FacslabCommand):
    help = "Make a small synthetic study in which to try everything."

    def handle(self, **options: Any) -> None:
        job = demo.start(None)
        assert job.study is not None
        with self.progress(job.title) as progress:
            runner.run_now(job, progress)
        with self.progress("Tracking and training") as progress:
            failed = runner.finish(job.study, progress, jobs.QUEUES)
        for reason in sorted({failure.message for failure in failed}):
            self.stderr.write(reason)
        self.stdout.write(f"The synthetic study “{job.study}” is ready. Open it with: facslab serve")
