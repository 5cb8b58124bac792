from typing import TYPE_CHECKING

from annotation.domain.progress import Progress, part
from annotation.jobs import jobs, runner
from annotation.models import Job

if TYPE_CHECKING:
    from annotation.consent.traces import Thing

RETRY_SECONDS = 60


def _thing_of(job: Job) -> "Thing | None":
    from annotation.consent import bin

    return bin.KINDS[job.arguments["what"]].everything.filter(pk=job.arguments["id"]).first()


def _try_again_later(job: Job) -> None:
    """Once its row is gone, nobody can try again from the bin, yet the database's copies still hold it."""
    if not _thing_of(job):
        jobs.enqueue("erase", user=job.user, delay=RETRY_SECONDS, **job.arguments)


@jobs.Task("erase", "Erasing", jobs.MEDIA, priority=20, quick=True, clean_up=_try_again_later)
def run_erase(job: Job, progress: Progress) -> None:
    from annotation.consent import erasure

    # It is gone already when an attempt was interrupted near its end.
    if thing := _thing_of(job):
        erasure.erase(thing, part(progress, 0, 0.8))
    runner.release_held_back(job)
    erasure.forget_history(part(progress, 0.8, 1))
