from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job


# A coder is waiting.
@jobs.Task("prepare_playback", "Preparing playback", jobs.MEDIA, priority=4, resumes=True)
def run_prepare_playback(job: Job, progress: Progress) -> None:
    from annotation.playback.ahead import make

    if job.clip:
        make(job.clip, progress)
