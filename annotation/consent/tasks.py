from annotation.domain.progress import Progress, part
from annotation.jobs import jobs
from annotation.models import Job


@jobs.Task("erase", "Erasing", jobs.MEDIA, priority=20, quick=True)
def run_erase(job: Job, progress: Progress) -> None:
    from annotation.consent import bin, erasure

    # It is gone already when an attempt was interrupted near its end.
    if thing := bin.KINDS[job.arguments["what"]].everything.filter(pk=job.arguments["id"]).first():
        erasure.erase(thing, part(progress, 0, 0.8))
    erasure.forget_history(part(progress, 0.8, 1))
