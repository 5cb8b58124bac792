from annotation import jobs
from annotation.domain.progress import Progress
from annotation.exporting import folders
from annotation.models import Job, Release
from annotation.releases import making

TITLE = "Making a release"
QUEUE = jobs.LEARNING


def _unfinished(job: Job) -> Release | None:
    return Release.objects.filter(pk=job.arguments["release"], state=Release.State.BUILDING).first()


def run(job: Job, progress: Progress) -> None:
    if release := _unfinished(job):
        making.build(job.user, release, progress)


def clean_up(job: Job) -> None:
    """Frees the name for another try."""
    if release := _unfinished(job):
        folders.remove(release.path)
        release.delete()
