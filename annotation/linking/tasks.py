from pathlib import Path
from typing import Any

from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.linking import adding, finding
from annotation.models import Job


# Coders are waiting, and the jobs in the queue would only fail.
@jobs.Task("find_videos", "Looking for linked videos", jobs.MEDIA, priority=15, quick=True)
def run_find_videos(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.study
    folder = job.arguments["folder"]
    counts = finding.find_again(job.study, Path(folder) if folder else None, progress)
    return {**counts, "notes": [finding.in_words(counts)]}


@jobs.Task("link_videos", "Linking videos", jobs.MEDIA, priority=10)
def run_link_videos(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.study
    return {"notes": adding.add(job.user, job.study, progress=progress, **job.arguments)}
