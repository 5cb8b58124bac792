from annotation.domain.progress import Progress
from annotation.exports import folders
from annotation.jobs import jobs
from annotation.models import Job, Release
from annotation.releases import making


def _unfinished(job: Job) -> Release | None:
    return Release.objects.filter(pk=job.arguments["release"], state=Release.State.BUILDING).first()


def _remove_unfinished(job: Job) -> None:
    """Frees the name for another try."""
    if release := _unfinished(job):
        folders.remove(release.path)
        release.delete()


@jobs.Task("release", "Making a release", jobs.LEARNING, clean_up=_remove_unfinished)
def run_release(job: Job, progress: Progress) -> None:
    if release := _unfinished(job):
        making.build(job.user, release, progress)
