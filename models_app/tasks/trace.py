from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app import tracing
from models_app.models import TrainedModel

TITLE = "Running a model on a clip"
# Someone is waiting for it, and the other queue may be busy evaluating for minutes.
QUEUE = jobs.MEDIA
PRIORITY = 3


def run(job: Job, progress: Progress) -> None:
    if job.clip:
        tracing.run(TrainedModel.objects.get(pk=job.arguments["model"]), job.clip, progress)
