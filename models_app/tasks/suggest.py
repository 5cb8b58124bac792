from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app import prefill, suggesting

TITLE = "Suggesting labels"
# Ahead of further tracking, and not behind training, which can take hours.
QUEUE = jobs.MEDIA
PRIORITY = 2
# Clips that arrive within this many seconds share one job.
DELAY = 2


def run(job: Job, progress: Progress) -> dict[str, object]:
    assert job.study
    clips = suggesting.outdated_by(job.study, suggesting.take_over_waiting(job))
    return {"clips": prefill.prefill(job.study, clips, progress=progress)}
