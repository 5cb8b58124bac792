from typing import Any

from annotation.cameras import attaching
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job


def _discard_file(job: Job) -> None:
    if job.clip:
        attaching.discard(job.clip, job.arguments["key"])


@jobs.Task("attach", "Attaching a camera or sound file", jobs.MEDIA, priority=2, clean_up=_discard_file)
def run_attach(job: Job, progress: Progress) -> dict[str, Any]:
    return {"offset": job.clip and attaching.finish(job.clip, **job.arguments, progress=progress).offset}


@jobs.Task("move_sound", "Moving the sound", jobs.MEDIA, priority=2)
def run_move_sound(job: Job, progress: Progress) -> None:
    if job.clip:
        attaching.move_sound(job.clip)
